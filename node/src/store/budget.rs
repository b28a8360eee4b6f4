//! Back-pressure: while a budget is exceeded, the state machines that share it apply no entry.

use tokio::sync::{Notify, watch};

/// A node has one for its memtables, and each shard one for its flushes that await compaction.
#[derive(Default)]
pub struct Budget {
    is_exceeded: watch::Sender<bool>,
    used: Notify,
}

impl Budget {
    pub fn set_exceeded(&self, is_exceeded: bool) {
        self.is_exceeded.send_if_modified(|was| std::mem::replace(was, is_exceeded) != is_exceeded);
    }

    pub fn is_exceeded(&self) -> bool {
        *self.is_exceeded.borrow()
    }

    /// Says that more of it may be in use.
    pub fn note_use(&self) {
        self.used.notify_one();
    }

    /// Returns at once if a use was noted since it last returned. Only one task may wait here.
    pub async fn wait_for_use(&self) {
        self.used.notified().await;
    }

    pub async fn wait_for_space(&self) {
        if self.is_exceeded() {
            self.is_exceeded.subscribe().wait_for(|is_exceeded| !is_exceeded).await.ok();
        }
    }
}
