//! Large transfers to another node, which all shards take turns at.
//!
//! If every shard sent at once over a thin line, each transfer would crawl, time out and start
//! over, and heartbeats would queue behind them all. So they have a stream of their own, only a
//! few are under way together, and the time limit of each starts when its turn comes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kidoku_net::{Callers, Endpoint, Purpose};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// An append of more bytes than this is large.
pub const LARGE_APPEND: usize = 16 << 10;
const APPEND_BYTES_AT_ONCE: usize = 8 << 20;
/// Enough for [`APPEND_BYTES_AT_ONCE`] at little over a megabit a second. A node that has died is
/// noticed far sooner, by its connection.
pub const LARGE_APPEND_TIMEOUT: Duration = Duration::from_secs(60);
const SNAPSHOTS_AT_ONCE: usize = 2;
/// What waits for its turn keeps old rows or log alive. Giving up wastes nothing, as nothing was
/// sent, and Raft asks again.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Bulk {
    pub callers: Callers,
    by_node: Mutex<HashMap<String, Arc<Turns>>>,
}

impl Bulk {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { callers: Callers::new(endpoint, Purpose::RaftCalls), by_node: Mutex::default() }
    }

    pub fn turns(&self, node: &str) -> Arc<Turns> {
        self.by_node.lock().entry(node.to_owned()).or_default().clone()
    }
}

/// The turns at the line to one node. Each lasts until its permit is dropped.
pub struct Turns {
    append_bytes: Semaphore,
    snapshots: Semaphore,
}

#[derive(Debug, thiserror::Error)]
#[error("the line is busy with other shards")]
pub struct Busy;

impl Default for Turns {
    fn default() -> Self {
        Self {
            append_bytes: Semaphore::new(APPEND_BYTES_AT_ONCE),
            snapshots: Semaphore::new(SNAPSHOTS_AT_ONCE),
        }
    }
}

impl Turns {
    pub async fn for_append(&self, bytes: usize) -> Result<SemaphorePermit<'_>, Busy> {
        take(&self.append_bytes, bytes.min(APPEND_BYTES_AT_ONCE) as u32).await
    }

    pub async fn for_snapshot(&self) -> Result<SemaphorePermit<'_>, Busy> {
        take(&self.snapshots, 1).await
    }
}

async fn take(from: &Semaphore, permits: u32) -> Result<SemaphorePermit<'_>, Busy> {
    timeout(LONGEST_WAIT, from.acquire_many(permits)).await.ok().and_then(Result::ok).ok_or(Busy)
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn what_64_shards_send_at_once_crosses_a_thin_line_before_it_times_out() {
        let (turns, append, bytes_a_second) = (Turns::default(), 512 << 10, 2_000_000 / 8);
        let sent: Vec<_> = (0..64).map_while(|_| turns.for_append(append).now_or_never()).collect();
        assert_eq!(sent.len(), 16);
        assert!(sent.len() * append / bytes_a_second < LARGE_APPEND_TIMEOUT.as_secs() as usize);
        drop(sent);
        assert!(turns.for_append(usize::MAX).await.is_ok(), "an entry of any size gets a turn");

        let sent: Vec<_> = (0..64).map_while(|_| turns.for_snapshot().now_or_never()).collect();
        assert_eq!(sent.len(), SNAPSHOTS_AT_ONCE);
    }
}
