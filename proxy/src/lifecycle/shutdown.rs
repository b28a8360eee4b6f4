//! How the parts of a proxy learn that it is stopping, and hold it up until they are done.

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Clone, Default)]
pub struct Shutdown {
    /// Cancelled when the proxy begins to drain: streams end, and waiting calls answer.
    pub stopping: CancellationToken,
    /// What has to finish before the proxy exits: backend calls, a drill, and the capture file.
    pub work: TaskTracker,
}
