//! What openraft needs from us: a log, a state machine and a network. Consensus itself is its own.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use kidoku_model::codec::VERSION;
use kidoku_model::{Damage, Entry};
use openraft::type_config::alias;
use openraft::{Config, SnapshotPolicy};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

openraft::declare_raft_types!(pub Types: D = Batch, R = (), NodeId = ReplicaId, Node = Seat);

/// Random, and new whenever a replica starts from nothing, so that one which lost its disk cannot
/// break the promises that it made under its old id.
pub type ReplicaId = u64;
pub type Raft = openraft::Raft<Types, crate::raft::machine::Machine>;
pub type LogId = alias::LogIdOf<Types>;
pub type LogEntry = alias::EntryOf<Types>;
pub type Vote = alias::VoteOf<Types>;
pub type Membership = alias::StoredMembershipOf<Types>;
pub type Metrics = openraft::RaftMetrics<Types>;

/// Faster heartbeats cost idle shards real CPU; these notice a dead leader in about two seconds.
const HEARTBEAT_MILLIS: u64 = 250;
const ELECTION_MILLIS: (u64, u64) = (750, 1_250);
/// How long followers refuse to vote after hearing from a leader.
pub const FOLLOWER_PROMISE: Duration = Duration::from_millis(ELECTION_MILLIS.1);
/// How much of that promise a leader relies on; the rest allows for clocks that drift.
pub const LEASE: Duration = Duration::from_millis(1_000);

pub fn config() -> Arc<Config> {
    Arc::new(Config {
        heartbeat_interval: HEARTBEAT_MILLIS,
        election_timeout_min: ELECTION_MILLIS.0,
        election_timeout_max: ELECTION_MILLIS.1,
        enable_pre_vote: Some(true),
        enable_leader_restore: Some(false),
        // The node's upkeep decides when the log is purged.
        snapshot_policy: SnapshotPolicy::Never,
        max_in_snapshot_log_to_keep: u64::MAX / 2,
        api_channel_size: Some(1_024),
        notification_channel_size: Some(1_024),
        ..Config::default()
    })
}

/// A replica's place in its group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub node: String,
    /// The voter that this learner takes over from once it has caught up. Kept in the
    /// membership, so that a move outlives the leader that began it.
    pub replaces: Option<ReplicaId>,
}

#[derive(Clone, Debug)]
pub struct Batch(pub Entry);

impl Batch {
    pub fn of(entry: &LogEntry) -> Option<&Entry> {
        match &entry.payload {
            openraft::EntryPayload::Normal(Self(batch)) => Some(batch),
            _ => None,
        }
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

impl Serialize for Batch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.as_bytes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Batch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Entry::parse(Bytes::deserialize(deserializer)?).map(Self).map_err(serde::de::Error::custom)
    }
}

/// openraft's types speak only serde, so they are kept as postcard, behind the usual version.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(&(VERSION, value)).expect("these types hold nothing that postcard lacks")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Damage> {
    match bytes.split_first() {
        Some((&version, _)) if version != VERSION => Err(Damage::Version(version)),
        _ => match postcard::from_bytes::<(u8, T)>(bytes) {
            Ok((_, value)) => Ok(value),
            Err(_) => Err(Damage::Malformed(std::any::type_name::<T>())),
        },
    }
}
