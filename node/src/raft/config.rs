//! Raft's timing, and the leader's lease that follows from it.

use std::sync::Arc;
use std::time::Duration;

use openraft::{Config, SnapshotPolicy};

/// Faster heartbeats cost idle shards real CPU; these notice a dead leader in about two seconds.
pub const HEARTBEAT: Duration = Duration::from_millis(250);
const ELECTION_MILLIS: (u64, u64) = (750, 1_250);
/// How long followers refuse to vote after hearing from a leader.
pub const FOLLOWER_PROMISE: Duration = Duration::from_millis(ELECTION_MILLIS.1);
/// How much of that promise a leader relies on; the rest allows for clocks that drift.
pub const LEASE: Duration = Duration::from_millis(1_000);
/// A leader that has heard from no majority for this long has surely been replaced.
pub const STEP_DOWN_AFTER: Duration = Duration::from_secs(3);

pub fn config() -> Arc<Config> {
    Arc::new(Config {
        heartbeat_interval: HEARTBEAT.as_millis() as u64,
        // `upkeep/heartbeat.rs` asks for them instead. Elections keep their own timers.
        enable_heartbeat: false,
        election_timeout_min: ELECTION_MILLIS.0,
        election_timeout_max: ELECTION_MILLIS.1,
        enable_pre_vote: Some(true),
        enable_leader_restore: Some(false),
        // A follower that was put back to an old copy is sent what it lacks. Replacing it instead
        // would take a majority of the others, and leave the shard stuck if there is none.
        allow_log_reversion: Some(true),
        // The node's upkeep decides when the log is purged.
        snapshot_policy: SnapshotPolicy::Never,
        max_in_snapshot_log_to_keep: u64::MAX / 2,
        api_channel_size: Some(1_024),
        notification_channel_size: Some(1_024),
        ..Config::default()
    })
}
