//! Back-pressure from the memtables: while they are over their budget, no entry is applied.

use tokio::sync::watch;

/// One for all of a node's shards. The flusher measures them, and each state machine waits.
#[derive(Default)]
pub struct MemtableBudget {
    is_exceeded: watch::Sender<bool>,
}

impl MemtableBudget {
    pub fn set_exceeded(&self, is_exceeded: bool) {
        self.is_exceeded.send_if_modified(|was| std::mem::replace(was, is_exceeded) != is_exceeded);
    }

    pub async fn wait_for_space(&self) {
        if *self.is_exceeded.borrow() {
            self.is_exceeded.subscribe().wait_for(|is_exceeded| !is_exceeded).await.ok();
        }
    }
}
