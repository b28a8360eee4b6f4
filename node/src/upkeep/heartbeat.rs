//! Has all the node's leaders send their heartbeats at once. They then share packets and wake-ups,
//! which on timers of their own would be most of what an idle shard costs.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::raft::config::HEARTBEAT;
use crate::shard::Replicas;

/// Runs until dropped.
pub async fn run(replicas: Arc<Replicas>) {
    loop {
        let next = Instant::now() + HEARTBEAT;
        let leaders = replicas.all().filter(|replica| replica.group.is_elected());
        let beats = leaders.map(async |replica| replica.group.send_heartbeat().await);
        // A replica that is stuck holds up no other's heartbeat, now or in the next round.
        timeout_at(next, join_all(beats)).await.ok();
        sleep_until(next).await;
    }
}
