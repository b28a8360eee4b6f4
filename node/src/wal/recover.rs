//! Reads the log back after a stop or a crash, telling a torn last write from damage.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::disk::{Disk, File};
use super::error::{WalError, damaged, failed};
use super::frame::{Frame, NO_OWNER, begins_write, is_cut_short, was_synced};
use super::lsn::Lsn;
use super::mark::{self, Mark};

pub(super) type Segments = BTreeMap<Lsn, Arc<dyn File>>;

/// How the last segment is known to end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    /// With room after its last frame.
    Padded,
    /// Anywhere: format 1 grew a full segment by writing past its end.
    Unknown,
}

pub(super) fn segment_starts(disk: &dyn Disk) -> Result<Vec<Lsn>, WalError> {
    let names = disk.list().map_err(failed(disk, ""))?;
    let mut starts: Vec<_> = names.iter().filter_map(|name| Lsn::of_file(name)).collect();
    starts.sort();
    Ok(starts)
}

/// Returns the segments, and the end of the last whole frame.
pub(super) fn recover(
    disk: &dyn Disk,
    tail: Tail,
    mut visit: impl FnMut(Lsn, u64, &[u8]) -> Result<(), String>,
) -> Result<(Segments, Lsn), WalError> {
    let starts = segment_starts(disk)?;
    let (mut segments, mut end, mut bytes) = (Segments::new(), Lsn(0), Vec::new());
    let mut trimmed = Lsn(0);
    let synced = Mark::read(disk).map_err(failed(disk, mark::NAME))?.unwrap_or_default();
    for (index, &start) in starts.iter().enumerate() {
        let name = start.file_name();
        let file = disk.open(&name).map_err(failed(disk, &name))?;
        bytes.resize(file.size().map_err(failed(disk, &name))? as usize, 0);
        file.read(&mut bytes, 0).map_err(failed(disk, &name))?;

        // A segment is synced before the next is named, so that name says where this one ends.
        let next = starts.get(index + 1).copied();
        let (mut rest, mut last_write) = (&bytes[..], 0);
        end = start;
        while next.is_none_or(|next| end < next)
            && let Some(frame) = Frame::parse(rest, end)
        {
            if frame.owner == Frame::CONTINUED.owner {
                return Err(missing(disk, end));
            }
            if frame.owner != NO_OWNER {
                visit(end, frame.owner, frame.payload)
                    .map_err(|why| damaged(disk, start, end.0 - start.0, why))?;
            } else if let Ok(place) = frame.payload.try_into() {
                trimmed = Lsn(u64::from_le_bytes(place));
            }
            if begins_write(rest) {
                last_write = bytes.len() - rest.len();
            }
            rest = &rest[frame.size()..];
            end.0 += frame.size() as u64;
        }
        if next.is_none() && tail == Tail::Padded && is_cut_short(rest) {
            return Err(damaged(disk, start, end.0 - start.0, "the file has been cut short"));
        }
        if next.map_or_else(|| end < synced || was_synced(rest, end), |next| next != end) {
            let why = "a frame that had been synced fails its checksum";
            return Err(damaged(disk, start, end.0 - start.0, why));
        }
        if next.is_none() {
            // The last write may be only in the page cache, and counts from now on. If its fsync
            // failed, Linux marked those pages clean: another fsync alone would skip them.
            file.write(&bytes[last_write..bytes.len() - rest.len()], last_write as u64)
                .and_then(|()| file.sync())
                .map_err(failed(disk, &name))?;
        }
        segments.insert(start, file);
    }
    if starts.first().is_some_and(|first| *first > trimmed) {
        return Err(missing(disk, trimmed));
    }
    Ok((segments, end))
}

fn missing(disk: &dyn Disk, segment: Lsn) -> WalError {
    damaged(disk, segment, 0, "the file is missing")
}
