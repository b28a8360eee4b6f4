//! The state that those who append share with the thread that writes.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::{Condvar, Mutex, RwLock};

use super::disk::{Disk, File};
use super::frame::Frame;
use super::lsn::Lsn;

/// Told whether the frames appended before it are on disk.
pub(super) type Callback = Box<dyn FnOnce(io::Result<()>) + Send>;

#[derive(Default)]
pub(super) struct Pending {
    pub bytes: Vec<u8>,
    pub callbacks: Vec<Callback>,
    /// Where the next frame goes.
    pub end: Lsn,
    pub roll: bool,
    pub closing: bool,
    /// After one failed write or sync, the kernel may have dropped the data: nothing more is tried.
    pub failed: bool,
}

impl Pending {
    pub(super) fn push(&mut self, frame: &Frame<'_>) -> Lsn {
        let lsn = self.end;
        frame.put(&mut self.bytes, lsn);
        self.end.0 += frame.size() as u64;
        lsn
    }
}

pub(super) struct Shared {
    pub disk: Arc<dyn Disk>,
    pub pending: Mutex<Pending>,
    pub wake: Condvar,
    pub segments: RwLock<BTreeMap<Lsn, Arc<dyn File>>>,
    pub synced: AtomicU64,
    pub syncs: AtomicU64,
    pub sync_micros: AtomicU64,
}
