//! A backup file comes back whole, or is refused.

use kidoku_model::cart::Status;
use kidoku_model::export::{BackupError, BackupReader, BackupWriter};
use kidoku_model::{Records, sites};

use crate::formats::sale;
use crate::site::Site;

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

#[test]
fn restore_brings_back_the_rows_with_unfinished_requests_in_doubt() {
    let (source, mut restored) = (sale(), Site::alone(2));
    restored.import(&read(&parts(&source.export()).concat()).unwrap());
    assert_eq!(restored.digests(), source.digests());
    restored.batch(sites::finish_restore).unwrap();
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
