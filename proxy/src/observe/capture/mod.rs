//! `proxy.capture`: records calls about chats and carts, for `kidoku-bench replay`.
//!
//! A request only copies its parts into a bounded queue. A thread of the capture's own strips them
//! of text and writes them. When that falls behind, calls are left out, and the file says how many.

mod file;
mod record;
mod scrub;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use http::request::Parts;
use tokio_util::task::TaskTracker;

use crate::http::HttpReply;
use crate::lifecycle::StartError;
use file::CaptureFile;
use record::CapturedCall;

pub use file::CaptureSettings;
pub use scrub::is_traffic;

const QUEUED_CALLS: usize = 16_384;
const QUEUED_BYTES: usize = 32 << 20;
/// The writer looks in at this interval, so that no request pays for waking it.
const WRITE_EVERY: Duration = Duration::from_millis(20);

pub struct Capture {
    queue: SyncSender<CapturedCall>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    dropped: AtomicU64,
    is_closed: AtomicBool,
}

impl Capture {
    /// The writer counts as `work`, and finishes once that is closed.
    pub fn start(settings: &CaptureSettings, work: &TaskTracker) -> Result<Self, StartError> {
        let failed = |cause| StartError::Capture { file: settings.file.clone(), cause };
        let file = CaptureFile::open(settings).map_err(failed)?;
        let ((queue, calls), backlog) = (sync_channel(QUEUED_CALLS), Arc::<Backlog>::default());
        let (theirs, working, name) = (backlog.clone(), work.token(), settings.file.clone());
        let writer = move || {
            if let Err(cause) = theirs.write(file, &calls, working.task_tracker()) {
                tracing::warn!("stopped capturing to {}: {cause}", name.display());
            }
            theirs.is_closed.store(true, Relaxed);
        };
        std::thread::Builder::new().name("capture".into()).spawn(writer).map_err(failed)?;
        Ok(Self { queue, backlog })
    }

    /// `route` is the pattern that the path matched.
    #[cold]
    pub fn record(
        &self,
        route: &'static str,
        head: &Parts,
        body: &[u8],
        reply: &HttpReply,
        took: Duration,
    ) {
        let backlog = &self.backlog;
        if backlog.is_closed.load(Relaxed) || !is_traffic(route) {
            return;
        }
        let call = CapturedCall::new(route, head, body, reply, took);
        let size = call.size();
        let has_room = backlog.bytes.fetch_add(size, Relaxed) + size <= QUEUED_BYTES;
        if !has_room || self.queue.try_send(call).is_err() {
            backlog.bytes.fetch_sub(size, Relaxed);
            backlog.dropped.fetch_add(1, Relaxed);
        }
    }
}

impl Backlog {
    fn write(
        &self,
        mut file: CaptureFile,
        calls: &Receiver<CapturedCall>,
        work: &TaskTracker,
    ) -> std::io::Result<()> {
        loop {
            let (is_last, mut lines, mut size) = (work.is_closed(), String::new(), 0);
            for call in calls.try_iter().take(QUEUED_CALLS) {
                size += call.size();
                lines += &format!("{}\n", call.describe());
            }
            if let dropped @ 1.. = self.dropped.swap(0, Relaxed) {
                lines += &format!("{{\"dropped\":{dropped}}}\n");
            }
            file.append(&lines)?;
            self.bytes.fetch_sub(size, Relaxed);
            if is_last {
                return Ok(());
            }
            std::thread::sleep(WRITE_EVERY);
        }
    }
}
