//! A backup file comes back whole, or is refused.

use kidoku_model::cart::Status;
use kidoku_model::codec::Stored;
use kidoku_model::export::{BackupError, BackupReader, BackupWriter};
use kidoku_model::sites::{self, RestoreStep};
use kidoku_model::{Change, Code, Command, Error, Fact, Home, Records, Restore, Span, Stamp};

use crate::formats::{sale, shop, story};
use crate::site::{START, Site};

/// The header, then each frame.
fn parts(chunks: &[Records]) -> Vec<Vec<u8>> {
    let mut writer = BackupWriter::default();
    let frames = chunks.iter().map(Some).chain([None]).map(|facts| writer.frame(facts));
    [BackupWriter::header()].into_iter().chain(frames).collect()
}

fn read(file: &[u8]) -> Result<Vec<Records>, BackupError> {
    let mut reader = BackupReader::open(file)?;
    std::iter::from_fn(|| reader.frame().transpose()).collect()
}

const BACKUP: u64 = 7;

fn step(site: &mut Site, backup: u64, step: RestoreStep) -> Result<bool, Code> {
    let taken = site.batch(|decider| sites::restore(decider, backup, &step));
    Error::split(taken).unwrap().map_err(|refusal| refusal.code)
}

fn begin_with(site: &mut Site, frames: &[Records]) {
    let imports = frames.iter().cloned().map(RestoreStep::Import);
    for next in [RestoreStep::Check, RestoreStep::Begin].into_iter().chain(imports) {
        assert_eq!(step(site, BACKUP, next), Ok(false));
    }
}

#[test]
fn interrupted_restore_decides_nothing_and_is_finished_by_the_same_backup_only() {
    let (source, mut site) = (sale(), Site::alone(2));
    let frames = source.export();
    begin_with(&mut site, &frames[..frames.len() - 1]);
    site.restart();
    site.now = site.now + Span::seconds(86_400);
    let logged = site.log.len();
    site.batch(kidoku_model::tick).unwrap();
    assert!(Restore::is_under_way(&site.tables).unwrap() && site.log.len() == logged);
    assert_eq!(step(&mut site, BACKUP + 1, RestoreStep::Check), Err(Code::Conflict));

    begin_with(&mut site, &frames);
    assert_eq!(site.digests(), source.digests());
    assert_eq!(step(&mut site, BACKUP, RestoreStep::Finish), Ok(false));
    assert!(!Restore::is_under_way(&site.tables).unwrap());
    site.assert_recount_is_clean();
}

#[test]
fn steps_of_a_restore_change_no_shard_that_is_in_use() {
    let (mut live, mut restored, frame) = (sale(), Site::alone(2), story().export().remove(0));
    begin_with(&mut restored, &[]);
    step(&mut restored, BACKUP, RestoreStep::Finish).unwrap();
    let logged = (live.log.len(), restored.log.len());
    for late in [RestoreStep::Check, RestoreStep::Import(frame), RestoreStep::Finish] {
        assert_eq!(step(&mut live, BACKUP, late.clone()), Err(Code::Conflict));
        assert_eq!(step(&mut restored, BACKUP, late), Ok(true));
    }
    assert_eq!((live.log.len(), restored.log.len()), logged);
}

#[test]
fn shard_that_has_erased_a_user_takes_no_restore() {
    let mut site = Site::alone(2);
    site.run(&Command::Erase("ann".parse().unwrap())).unwrap();
    assert_eq!(step(&mut site, BACKUP, RestoreStep::Check), Err(Code::Conflict));
}

/// Stamps are found by their bytes, so that one in a field which is added later is tried too.
#[test]
fn frame_with_the_last_stamp_anywhere_is_refused() {
    let in_use = Stamp::at(START).0..Stamp::at(START + Span::seconds(60)).0;
    let (mut site, mut tried) = (Site::alone(2), 0);
    begin_with(&mut site, &[]);
    for frame in [story().export(), sale().export(), shop().export()].concat() {
        let bytes = frame.encode();
        for (at, window) in bytes.windows(8).enumerate() {
            if in_use.contains(&u64::from_le_bytes(window.try_into().unwrap())) {
                let edited = [&bytes[..at], &Stamp::MAX.0.to_le_bytes(), &bytes[at + 8..]].concat();
                let edited = Records::decode(&edited).unwrap();
                let file = parts(std::slice::from_ref(&edited)).concat();
                assert!(matches!(read(&file), Err(BackupError::NoHeadroom(_))), "{edited:?}");
                assert_eq!(
                    step(&mut site, BACKUP, RestoreStep::Import(edited)),
                    Err(Code::InvalidRequest)
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 30 && site.state().clock == Stamp::ZERO);
}

#[test]
fn frame_with_the_last_epoch_is_refused() {
    let mut source = Site::alone(2);
    source.apply([Fact {
        stamp: Stamp::ZERO,
        change: Change::Home(Home { epoch: u32::MAX, ..Home::default() }),
    }]);
    assert!(read(&parts(&source.export()).concat()).unwrap_err().to_string().contains("epoch"));
}

#[test]
fn restore_brings_back_the_rows_with_unfinished_requests_in_doubt() {
    let (source, mut restored) = (sale(), Site::alone(2));
    begin_with(&mut restored, &read(&parts(&source.export()).concat()).unwrap());
    assert_eq!(restored.digests(), source.digests());
    step(&mut restored, BACKUP, RestoreStep::Finish).unwrap();
    restored.assert_recount_is_clean();
    assert_eq!(restored.item("shoe"), source.item("shoe"));
    assert_eq!(restored.requests("seat").last().unwrap().status, Status::InDoubt);
}

#[test]
fn file_cut_short_anywhere_is_refused() {
    let file = parts(&sale().export()).concat();
    for length in 0..file.len() {
        assert!(matches!(read(&file[..length]), Err(BackupError::Truncated(_))), "at {length}");
    }
}

#[test]
fn flipped_bit_anywhere_is_refused() {
    let file = parts(&sale().export()).concat();
    for index in 0..file.len() {
        let mut flipped = file.clone();
        flipped[index] ^= 1 << (index % 8);
        assert!(read(&flipped).is_err(), "at {index}");
    }
}

#[test]
fn frame_that_is_moved_lost_or_repeated_is_refused() {
    let parts = parts(&sale().export());
    assert!(parts.len() > 3);
    for index in 1..parts.len() - 1 {
        let [mut moved, mut lost, mut repeated] = [(); 3].map(|()| parts.clone());
        moved.swap(index, index + 1);
        lost.remove(index);
        repeated.insert(index, parts[index].clone());
        for file in [moved, lost, repeated] {
            assert!(matches!(read(&file.concat()), Err(BackupError::Damaged(_))), "at {index}");
        }
    }
}

#[test]
fn trailing_bytes_and_foreign_files_are_refused() {
    let file = parts(&sale().export()).concat();
    assert!(matches!(read(&[&file[..], b"\n"].concat()), Err(BackupError::Damaged(_))));
    assert!(matches!(read(b"this is some other file"), Err(BackupError::Foreign)));
}
