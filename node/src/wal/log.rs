//! The log as its users see it: append, wait for a sync, read back, trim.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, RwLock};

use super::disk::Disk;
use super::error::{WalError, damaged, failed};
use super::frame::{self, Frame};
use super::lsn::Lsn;
use super::mark::{self, Mark};
use super::recover::Tail;
use super::shared::{Pending, Shared};
use super::{recover, writer};

pub struct Wal {
    shared: Arc<Shared>,
    writer: Option<JoinHandle<()>>,
}

impl Wal {
    /// Replays every frame through `visit`, with its owner, leaves out a torn tail, and starts
    /// writing. `on_failure` hears of the first write that fails.
    pub fn open(
        disk: Arc<dyn Disk>,
        segment_bytes: u64,
        tail: Tail,
        visit: impl FnMut(Lsn, u64, &[u8]) -> Result<(), String>,
        on_failure: impl FnOnce(WalError) + Send + 'static,
    ) -> Result<Self, WalError> {
        let (segments, end) = recover::recover(&*disk, tail, visit)?;
        let shared = Arc::new(Shared {
            disk,
            pending: Mutex::new(Pending { end, ..Pending::default() }),
            wake: Condvar::new(),
            segments: RwLock::new(segments),
            synced: end.0.into(),
            syncs: 0.into(),
            sync_micros: 0.into(),
        });
        let writer = writer::start(shared.clone(), segment_bytes, end, on_failure)?;
        Ok(Self { shared, writer: Some(writer) })
    }

    /// Whether the folder holds a log.
    pub fn exists(disk: &dyn Disk) -> bool {
        recover::segment_starts(disk).is_ok_and(|starts| !starts.is_empty())
    }

    /// Deletes a log that is not open.
    pub fn delete(disk: &dyn Disk) -> Result<(), WalError> {
        Mark::delete(disk).map_err(failed(disk, mark::NAME))?;
        for name in recover::segment_starts(disk)?.into_iter().map(Lsn::file_name) {
            disk.remove(&name).map_err(failed(disk, &name))?;
        }
        disk.sync().map_err(failed(disk, ""))
    }

    /// Not written until someone asks [`Self::when_synced`]. `owner` is neither zero nor the
    /// highest number, which are the log's own.
    pub fn append(&self, owner: u64, payload: &[u8]) -> Lsn {
        self.shared.pending.lock().push(&Frame { owner, payload })
    }

    pub fn when_synced(&self, callback: impl FnOnce(io::Result<()>) + Send + 'static) {
        let mut pending = self.shared.pending.lock();
        if pending.failed {
            drop(pending);
            return callback(Err(writer::unwritable()));
        }
        pending.callbacks.push(Box::new(callback));
        drop(pending);
        self.shared.wake.notify_one();
    }

    pub async fn sync(&self) -> io::Result<()> {
        let (done, synced) = tokio::sync::oneshot::channel();
        self.when_synced(|result| drop(done.send(result)));
        synced.await.map_err(|_| writer::unwritable())?
    }

    pub(super) fn sync_blocking(&self) -> io::Result<()> {
        let (done, synced) = std::sync::mpsc::sync_channel(1);
        self.when_synced(move |result| drop(done.send(result)));
        synced.recv().map_err(|_| writer::unwritable())?
    }

    /// Frames before this can be read back.
    pub fn synced(&self) -> Lsn {
        Lsn(self.shared.synced.load(Relaxed))
    }

    /// Whether any frame has yet to reach the disk.
    pub fn has_unsynced(&self) -> bool {
        self.shared.pending.lock().end > self.synced()
    }

    /// The payload of the frame at `lsn`; `None` if it has been trimmed.
    pub fn read(&self, lsn: Lsn) -> Result<Option<Vec<u8>>, WalError> {
        let segments = self.shared.segments.read();
        let Some((&start, file)) = segments.range(..=lsn).next_back() else { return Ok(None) };
        let (file, offset) = (file.clone(), lsn.0 - start.0);
        drop(segments);
        let disk = &*self.shared.disk;
        let damaged = || damaged(disk, start, offset, "a frame fails its checksum");
        let mut bytes = vec![0; frame::HEADER];
        file.read(&mut bytes, offset).map_err(failed(disk, &start.file_name()))?;
        let size =
            Frame::claimed_size(&bytes).filter(|size| lsn.0 + *size as u64 <= self.synced().0);
        bytes.resize(size.ok_or_else(damaged)?, 0);
        file.read(&mut bytes, offset).map_err(failed(disk, &start.file_name()))?;
        Frame::parse(&bytes, lsn).ok_or_else(damaged)?;
        bytes.drain(..frame::HEADER);
        Ok(Some(bytes))
    }

    pub fn bytes(&self) -> u64 {
        let first = self.shared.segments.read().keys().next().copied().unwrap_or_default();
        self.synced().0.saturating_sub(first.0)
    }

    /// Where the oldest segment ends, unless it is the one being written.
    pub fn oldest_end(&self) -> Option<Lsn> {
        self.shared.segments.read().keys().nth(1).copied()
    }

    /// Deletes the oldest segment, unless it is the one being written. Blocks.
    pub fn trim_oldest(&self) -> Result<(), WalError> {
        let Some(end) = self.oldest_end() else { return Ok(()) };
        let disk = &*self.shared.disk;
        // The log says where it starts, so that recovery can tell this from a file that was lost.
        self.append(frame::NO_OWNER, &end.0.to_le_bytes());
        self.sync_blocking().map_err(failed(disk, ""))?;
        let Some((start, _)) = self.shared.segments.write().pop_first() else { return Ok(()) };
        let name = start.file_name();
        disk.remove(&name).and_then(|()| disk.sync()).map_err(failed(disk, &name))
    }

    /// Starts a new segment, so that a quiet node's current one can be trimmed too.
    pub fn roll(&self) {
        self.shared.pending.lock().roll = true;
        self.when_synced(drop);
    }

    /// How many syncs there have been, and how long they took together.
    pub fn syncs(&self) -> (u64, Duration) {
        (
            self.shared.syncs.load(Relaxed),
            Duration::from_micros(self.shared.sync_micros.load(Relaxed)),
        )
    }
}

impl Drop for Wal {
    fn drop(&mut self) {
        self.shared.pending.lock().closing = true;
        self.shared.wake.notify_one();
        self.writer.take().map(JoinHandle::join);
    }
}
