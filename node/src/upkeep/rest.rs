//! The pause between two visits to every shard, which is longer on a node whose tables stand still.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::shard::{Replica, Replicas};

const ROUND: Duration = Duration::from_millis(500);
/// By then, whatever a change made due has been seen to.
const STILL_AFTER: Duration = Duration::from_secs(5);
/// Work also falls due with no change: files grow old, and readers let go of what they held.
const LONGEST: Duration = Duration::from_secs(10);

pub struct Rest<'a> {
    replicas: &'a Replicas,
    progress: u64,
    changed: Instant,
}

impl<'a> Rest<'a> {
    pub fn new(replicas: &'a Replicas) -> Self {
        Self { replicas, progress: 0, changed: Instant::now() }
    }

    /// Ends within a round of any write, flush or compaction.
    pub async fn take(&mut self) {
        let began = Instant::now();
        loop {
            sleep(ROUND).await;
            let progress = self.replicas.all().map(|replica| progress(&replica)).sum();
            if std::mem::replace(&mut self.progress, progress) != progress {
                self.changed = Instant::now();
            }
            if self.changed.elapsed() < STILL_AFTER || began.elapsed() >= LONGEST {
                return;
            }
        }
    }
}

/// Rises with every entry that is applied, and every change to the tree's files.
fn progress(replica: &Replica) -> u64 {
    replica.data.view().index() + replica.data.store().tree().now()
}
