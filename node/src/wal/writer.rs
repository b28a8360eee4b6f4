//! The thread that writes and syncs the log, and the one that keeps a blank segment ready for it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::disk::{Disk, File};
use super::error::{WalError, failed};
use super::frame::{Frame, HEADER, NO_OWNER};
use super::lsn::Lsn;
use super::mark::{self, Mark};
use super::shared::{Callback, Shared};

const SPARE: &str = "spare";
/// After this much quiet an empty frame is written. Damage to the last real write is then
/// followed by proof that it was synced, and so cannot pass for a torn tail.
const SEAL_AFTER: Duration = Duration::from_millis(20);
const ZEROS_PER_SYNC: u64 = 256 << 10;

pub(super) fn unwritable() -> io::Error {
    io::Error::other("the WAL cannot be written")
}

pub(super) fn start(
    shared: Arc<Shared>,
    segment_bytes: u64,
    end: Lsn,
    on_failure: impl FnOnce(WalError) + Send + 'static,
) -> Result<JoinHandle<()>, WalError> {
    let file = install(&shared, blank(&*shared.disk, segment_bytes), end)?;
    let disk = shared.disk.clone();
    // A segment that a restart ended may be mostly zeros.
    if let Some((start, ended)) = shared.segments.read().range(..end).next_back() {
        let size = end.0 - start.0 + Frame::CONTINUED.size() as u64;
        ended.truncate(size).map_err(failed(&*disk, &start.file_name()))?;
    }
    let mark = Mark::open(&*disk).map_err(failed(&*disk, mark::NAME))?;
    let mut writer = Writer {
        shared,
        segment_bytes,
        file,
        size: segment_bytes,
        start: end,
        end,
        spare: None,
        mark,
    };
    let thread = thread::Builder::new().name("wal".to_owned()).spawn(move || {
        if let Err((error, callbacks)) = writer.run() {
            on_failure(error);
            let mut pending = writer.shared.pending.lock();
            pending.failed = true;
            let later = std::mem::take(&mut pending.callbacks);
            drop(pending);
            callbacks.into_iter().chain(later).for_each(|callback| callback(Err(unwritable())));
        }
        writer.spare.map(JoinHandle::join);
    });
    thread.map_err(failed(&*disk, ""))
}

/// Syncing a write over zeros that are already on disk touches no metadata, and so takes half as
/// long as syncing a growing file. They are written in pieces so as not to hold up the log's syncs.
fn blank(disk: &dyn Disk, bytes: u64) -> io::Result<Arc<dyn File>> {
    let file = disk.open(SPARE)?;
    file.truncate(0)?;
    let zeros = vec![0; ZEROS_PER_SYNC.min(bytes) as usize];
    for offset in (0..bytes).step_by(zeros.len()) {
        file.write(&zeros, offset)?;
        file.sync()?;
    }
    Ok(file)
}

/// Makes the blank file the segment that begins at `start`.
fn install(
    shared: &Shared,
    blank: io::Result<Arc<dyn File>>,
    start: Lsn,
) -> Result<Arc<dyn File>, WalError> {
    let (disk, name) = (&*shared.disk, start.file_name());
    let file = blank.map_err(failed(disk, SPARE))?;
    disk.rename(SPARE, &name).and_then(|()| disk.sync()).map_err(failed(disk, &name))?;
    let previous =
        shared.segments.read().range(..start).next_back().map(|(at, f)| (*at, f.clone()));
    if let Some((at, previous)) = previous {
        let mut mark = Vec::new();
        Frame::CONTINUED.put(&mut mark, start);
        let marked = previous.write(&mark, start.0 - at.0).and_then(|()| previous.sync());
        marked.map_err(failed(disk, &at.file_name()))?;
    }
    shared.segments.write().insert(start, file.clone());
    Ok(file)
}

struct Writer {
    shared: Arc<Shared>,
    segment_bytes: u64,
    file: Arc<dyn File>,
    /// Of `file`, at least.
    size: u64,
    start: Lsn,
    end: Lsn,
    spare: Option<JoinHandle<io::Result<Arc<dyn File>>>>,
    mark: Mark,
}

impl Writer {
    fn run(&mut self) -> Result<(), (WalError, Vec<Callback>)> {
        let (mut bytes, mut callbacks, mut sealed) = (Vec::new(), Vec::new(), true);
        loop {
            let mut pending = self.shared.pending.lock();
            while pending.callbacks.is_empty() {
                if sealed && pending.closing {
                    return Ok(());
                } else if sealed {
                    self.shared.wake.wait(&mut pending);
                } else if pending.closing
                    || self.shared.wake.wait_for(&mut pending, SEAL_AFTER).timed_out()
                {
                    pending.push(&Frame { owner: NO_OWNER, payload: &[] });
                    break;
                }
            }
            std::mem::swap(&mut bytes, &mut pending.bytes);
            std::mem::swap(&mut callbacks, &mut pending.callbacks);
            let roll = std::mem::take(&mut pending.roll);
            drop(pending);

            let before = self.end;
            if let Err(error) = self.write(&bytes, roll) {
                return Err((error, callbacks));
            }
            sealed = callbacks.is_empty();
            bytes.clear();
            callbacks.drain(..).for_each(|callback| callback(Ok(())));
            // Short of this write, since damage to a mere seal loses nothing.
            if (sealed || self.mark.is_due())
                && let Err(cause) = self.mark.write(before)
            {
                return Err((failed(&*self.shared.disk, mark::NAME)(cause), callbacks));
            }
        }
    }

    fn write(&mut self, bytes: &[u8], roll: bool) -> Result<(), WalError> {
        let filled = self.end.0 - self.start.0 + (bytes.len() + HEADER) as u64;
        if self.spare.is_none() && (roll || filled > self.segment_bytes / 4) {
            let (disk, size) = (self.shared.disk.clone(), self.segment_bytes);
            self.spare = Some(thread::spawn(move || blank(&*disk, size)));
        }
        // A segment whose successor is not ready yet grows: slower, but no write waits for zeros.
        let is_due = self.end > self.start && (roll || filled > self.segment_bytes);
        let must = roll || filled > 2 * self.segment_bytes;
        if let Some(spare) = self.spare.take_if(|spare| is_due && (must || spare.is_finished())) {
            let blank = spare.join().unwrap_or_else(|_| Err(unwritable()));
            self.file = install(&self.shared, blank, self.end)?;
            (self.start, self.size) = (self.end, self.segment_bytes);
        }
        if bytes.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        let written = self.write_and_sync(bytes);
        written.map_err(|cause| failed(&*self.shared.disk, &self.start.file_name())(cause))?;
        self.end.0 += bytes.len() as u64;
        self.shared.synced.store(self.end.0, Relaxed);
        self.shared.syncs.fetch_add(1, Relaxed);
        self.shared.sync_micros.fetch_add(began.elapsed().as_micros() as u64, Relaxed);
        Ok(())
    }

    fn write_and_sync(&mut self, bytes: &[u8]) -> io::Result<()> {
        let offset = self.end.0 - self.start.0;
        let needed = offset + (bytes.len() + HEADER) as u64;
        if needed > self.size {
            // Durably and first, or a power cut could leave what looks like a file cut short.
            self.size = needed + self.segment_bytes;
            self.file.truncate(self.size)?;
            self.file.sync()?;
        }
        self.file.write(bytes, offset)?;
        self.file.sync()
    }
}
