//! A small file that says how far the log has been synced, at least.
//!
//! A segment is filled with zeros in advance, so one whose last frames have turned to zeros looks
//! like one in which they were never written. Only a record kept elsewhere tells the two apart.
//! It is written after the sync that it reports and is never synced itself, so whatever a crash
//! leaves of it is true or fails its checksum.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::disk::{Disk, File};
use super::frame::{Frame, NO_OWNER};
use super::lsn::Lsn;

pub(super) const NAME: &str = "synced";
/// While the log is busy, the mark lags by about this much.
const EVERY: Duration = Duration::from_millis(100);

pub(super) struct Mark {
    file: Arc<dyn File>,
    written: Instant,
}

impl Mark {
    pub fn open(disk: &dyn Disk) -> io::Result<Self> {
        Ok(Self { file: disk.open(NAME)?, written: Instant::now() })
    }

    pub fn is_due(&self) -> bool {
        self.written.elapsed() > EVERY
    }

    pub fn write(&mut self, synced: Lsn) -> io::Result<()> {
        let mut bytes = Vec::new();
        Frame { owner: NO_OWNER, payload: &synced.0.to_le_bytes() }.put(&mut bytes, Lsn(0));
        self.written = Instant::now();
        self.file.write(&bytes, 0)
    }

    /// `None` if the file is missing or torn. Creates nothing.
    pub fn read(disk: &dyn Disk) -> io::Result<Option<Lsn>> {
        if !exists(disk)? {
            return Ok(None);
        }
        let file = disk.open(NAME)?;
        let mut bytes = vec![0; file.size()? as usize];
        file.read(&mut bytes, 0)?;
        let place = Frame::parse(&bytes, Lsn(0)).and_then(|frame| frame.payload.try_into().ok());
        Ok(place.map(|place| Lsn(u64::from_le_bytes(place))))
    }

    pub fn delete(disk: &dyn Disk) -> io::Result<()> {
        if exists(disk)? { disk.remove(NAME) } else { Ok(()) }
    }
}

fn exists(disk: &dyn Disk) -> io::Result<bool> {
    Ok(disk.list()?.iter().any(|name| name == NAME))
}
