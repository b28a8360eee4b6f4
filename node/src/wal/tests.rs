//! What the log does about power cuts, damage and a disk that refuses.

use std::io::ErrorKind;
use std::ops::Range;
use std::sync::{Arc, mpsc};

use fastrand::Rng;

use super::simulated::{Device, Files, SimulatedDisk, State};
use super::{Lsn, Tail, Wal, WalError, frame, mark};

const SEGMENT: u64 = 512;

fn payload(number: usize) -> Vec<u8> {
    vec![number as u8 + 1; 1 + number * 37 % 90]
}

/// The log, and the numbers of the frames in it, which must follow one another.
fn open(disk: &SimulatedDisk) -> Result<(Wal, Range<usize>), WalError> {
    let mut held = None::<Range<usize>>;
    let visit = |_, owner: u64, bytes: &[u8]| {
        let number = owner as usize - 1;
        let held = held.get_or_insert(number..number);
        assert_eq!((number, bytes), (held.end, &payload(number)[..]));
        held.end += 1;
        Ok(())
    };
    let wal = Wal::open(Arc::new(disk.clone()), SEGMENT, Tail::Padded, visit, drop)?;
    Ok((wal, held.unwrap_or_default()))
}

/// Writes these frames, up to three in each sync.
fn write(wal: &Wal, disk: &SimulatedDisk, numbers: Range<usize>) {
    for number in numbers.clone() {
        wal.append(number as u64 + 1, &payload(number));
        if number % 3 == 0 || number + 1 == numbers.end {
            wal.sync_blocking().unwrap();
            disk.0.lock().state.acknowledged = number + 1;
        }
    }
}

/// A log of 30 frames in three segments or more, closed in good order.
fn closed_log() -> Files {
    let disk = SimulatedDisk::default();
    for numbers in [0..10, 10..20, 20..30] {
        write(&open(&disk).unwrap().0, &disk, numbers);
    }
    let mut files = disk.0.lock().state.files();
    files.remove("spare");
    files
}

fn moments(disk: &SimulatedDisk) -> Vec<State> {
    let device = disk.0.lock();
    device.moments.iter().chain([&device.state]).cloned().collect()
}

fn assert_survives_power_cuts(moment: &State, seeds: Range<u64>) {
    for seed in seeds {
        let disk = SimulatedDisk::holding(moment.after_power_cut(&mut Rng::with_seed(seed)));
        let (_, held) = open(&disk).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(held.end >= moment.acknowledged, "seed {seed}: only {held:?} survived");
        assert!(held.start <= 10, "seed {seed}: more than was trimmed is gone");
    }
}

#[test]
fn a_power_cut_at_any_point_loses_nothing_acknowledged() {
    let disk = SimulatedDisk::default();
    write(&open(&disk).unwrap().0, &disk, 0..10);
    let (wal, _) = open(&disk).unwrap();
    write(&wal, &disk, 10..30);
    wal.roll();
    wal.trim_oldest().unwrap();
    write(&wal, &disk, 30..50);
    drop(wal);
    for moment in moments(&disk) {
        assert_survives_power_cuts(&moment, 0..12);
    }
}

#[test]
fn what_was_read_back_after_a_kill_survives_a_later_power_cut() {
    let disk = SimulatedDisk::default();
    write(&open(&disk).unwrap().0, &disk, 0..20);
    for killed in moments(&disk) {
        let disk = SimulatedDisk::resuming(killed);
        let (wal, held) = open(&disk).unwrap();
        disk.0.lock().state.acknowledged = held.end;
        write(&wal, &disk, held.end..held.end + 2);
        drop(wal);
        for (seed, moment) in (0..).zip(moments(&disk)) {
            assert_survives_power_cuts(&moment, seed..seed + 2);
        }
    }
}

#[test]
fn a_torn_tail_is_cut_and_the_log_goes_on() {
    let disk = SimulatedDisk::default();
    let (wal, _) = open(&disk).unwrap();
    write(&wal, &disk, 0..2);
    let last = wal.append(3, &payload(2));
    wal.sync_blocking().unwrap();
    drop(wal);
    let mut files = disk.0.lock().state.files();
    files.get_mut(&Lsn(0).file_name()).unwrap()[last.0 as usize + frame::HEADER + 1..].fill(0);
    files.remove(mark::NAME);

    let disk = SimulatedDisk::holding(files);
    let (wal, held) = open(&disk).unwrap();
    assert_eq!(held, 0..2);
    write(&wal, &disk, 2..5);
    drop(wal);
    assert_eq!(open(&disk).unwrap().1, 0..5);
}

#[test]
fn a_flipped_bit_is_refused_by_name_or_harms_nothing() {
    let (files, mut refused) = (closed_log(), 0_usize);
    for (name, bytes) in &files {
        for at in 0..bytes.len() {
            let mut files = files.clone();
            files.get_mut(name).unwrap()[at] ^= 1 << (at % 8);
            match open(&SimulatedDisk::holding(files)) {
                Ok((_, held)) => assert_eq!(held, 0..30, "byte {at} of {name}"),
                Err(error) => {
                    assert!(error.to_string().contains(name), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused >= (0..30).map(|number| frame::HEADER + payload(number).len()).sum());
}

#[test]
fn a_missing_segment_is_refused_by_name_even_the_oldest_or_newest() {
    let disk = SimulatedDisk::holding(closed_log());
    open(&disk).unwrap().0.trim_oldest().unwrap();
    let trimmed = disk.0.lock().state.files();
    for files in [closed_log(), trimmed] {
        for name in files.keys().filter(|name| name.ends_with(".wal")) {
            let mut files = files.clone();
            files.remove(name);
            let error = open(&SimulatedDisk::holding(files)).err().expect(name).to_string();
            assert!(error.contains(name) && error.contains("missing"), "{error}");
        }
    }
}

#[test]
fn a_segment_cut_anywhere_is_refused_by_name_or_has_lost_nothing() {
    let files = closed_log();
    for (name, bytes) in &files {
        for size in 0..bytes.len() {
            let mut files = files.clone();
            files.get_mut(name).unwrap().truncate(size);
            match open(&SimulatedDisk::holding(files)) {
                Ok((_, held)) => assert_eq!(held, 0..30, "{name} cut to {size}"),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        }
    }
}

#[test]
fn a_segment_zeroed_from_anywhere_on_is_refused_by_name_or_has_lost_nothing() {
    let files = closed_log();
    for (name, bytes) in &files {
        for from in 0..bytes.len() {
            let mut files = files.clone();
            files.get_mut(name).unwrap()[from..].fill(0);
            match open(&SimulatedDisk::holding(files)) {
                Ok((_, held)) => assert_eq!(held, 0..30, "{name} zeroed from {from}"),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        }
    }
}

#[test]
fn a_power_cut_while_a_segment_grows_is_not_taken_for_damage() {
    let disk = SimulatedDisk::default();
    let (wal, _) = open(&disk).unwrap();
    for number in 0..30 {
        wal.append(number as u64 + 1, &payload(number));
    }
    wal.sync_blocking().unwrap();
    assert!(wal.bytes() > 2 * SEGMENT);
    drop(wal);
    for moment in moments(&disk) {
        assert_survives_power_cuts(&moment, 0..12);
    }
}

#[test]
fn a_log_of_format_1_may_end_with_its_last_frame() {
    let disk = SimulatedDisk::default();
    let (wal, _) = open(&disk).unwrap();
    write(&wal, &disk, 0..2);
    let end = wal.synced().0 as usize;
    drop(wal);
    let mut files = disk.0.lock().state.files();
    files.get_mut(&Lsn(0).file_name()).unwrap().truncate(end);
    files.remove(mark::NAME);

    let disk = SimulatedDisk::holding(files);
    Wal::open(Arc::new(disk.clone()), SEGMENT, Tail::Unknown, |_, _, _| Ok(()), drop).unwrap();
    assert_eq!(open(&disk).unwrap().1, 0..2);
}

#[test]
fn frames_whose_fsync_failed_are_written_again_before_they_count() {
    let disk = SimulatedDisk::default();
    let (wal, _) = open(&disk).unwrap();
    disk.0.lock().sync_error = Some(ErrorKind::Other);
    wal.append(1, &payload(0));
    assert!(wal.sync_blocking().is_err());
    drop(wal);

    let disk = SimulatedDisk::resuming(disk.0.lock().state.clone());
    let (wal, held) = open(&disk).unwrap();
    assert_eq!(held, 0..1);
    write(&wal, &disk, 1..3);
    drop(wal);
    assert_survives_power_cuts(&disk.0.lock().state, 0..12);
}

/// What the log reports when the disk breaks, having checked that it stays broken.
fn failure_after(break_disk: fn(&mut Device)) -> String {
    let (disk, (failed, failure)) = (SimulatedDisk::default(), mpsc::sync_channel(1));
    let on_failure = move |error| failed.send(error).unwrap();
    let wal =
        Wal::open(Arc::new(disk.clone()), SEGMENT, Tail::Padded, |_, _, _| Ok(()), on_failure)
            .unwrap();
    break_disk(&mut disk.0.lock());
    wal.append(1, b"refused");
    assert!(wal.sync_blocking().is_err());

    disk.0.lock().write_error = None;
    disk.0.lock().sync_error = None;
    wal.append(1, b"after the disk has recovered");
    assert!(wal.sync_blocking().is_err());
    failure.recv().unwrap().to_string()
}

#[test]
fn a_failed_fsync_names_the_file_and_is_never_retried() {
    let cause = failure_after(|device| device.sync_error = Some(ErrorKind::Other));
    assert!(cause.contains(&Lsn(0).file_name()), "{cause}");
}

#[test]
fn a_full_disk_is_named_as_the_cause() {
    let cause = failure_after(|device| device.write_error = Some(ErrorKind::StorageFull));
    assert_eq!(cause, format!("wal/{}: no storage space", Lsn(0).file_name()));
}
