//! The types that openraft is given, and how they are stored. Both the store and `raft` keep them.

use std::fmt;

use bytes::Bytes;
use kidoku_model::{Damage, Entry};
use openraft::type_config::alias;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::uptime::UptimeRuntime;

openraft::declare_raft_types!(
    pub Types: D = Batch, R = (), NodeId = ReplicaId, Node = RaftNode, AsyncRuntime = UptimeRuntime
);

/// Random, and new whenever a replica starts from nothing, so that one which lost its disk cannot
/// break the promises that it made under its old id.
pub type ReplicaId = u64;

/// Ids stay exact in any reader of JSON.
const ID_BITS: u32 = 53;

pub fn new_replica_id() -> ReplicaId {
    fastrand::u64(1..1 << ID_BITS)
}

/// The id of a node's first replica of the right half `number`, from that of its replica of the shard
/// that was split. Every member can work out every other's, so the half has a group from the start.
pub fn forked_replica_id(parent: ReplicaId, number: u16) -> ReplicaId {
    (xxh3_64_with_seed(&number.to_le_bytes(), parent) >> (u64::BITS - ID_BITS)).max(1)
}

pub type LogId = alias::LogIdOf<Types>;
pub type LogEntry = alias::EntryOf<Types>;
pub type Vote = alias::VoteOf<Types>;
pub type StoredMembership = alias::StoredMembershipOf<Types>;
pub type Metrics = openraft::RaftMetrics<Types>;

/// What a group's membership records about each replica.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RaftNode {
    pub node: String,
    /// The voter that this learner takes over from once it has caught up. Kept in the
    /// membership, so that a move outlives the leader that began it.
    pub replaces: Option<ReplicaId>,
}

/// The payload of an ordinary log entry: all that the leader decided in one round.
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

/// Of the votes, log entries and memberships that a node stores.
const VERSION: u8 = 1;

/// openraft's types speak only serde, so they are kept as postcard, behind a version.
/// `raft/golden.rs` pins their bytes, so that a new openraft cannot change them unnoticed.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(&(VERSION, value)).expect("these types hold nothing that postcard lacks")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Damage> {
    match bytes.split_first() {
        Some((&version, _)) if version != VERSION => {
            Err(Damage::Version { found: version, reads: VERSION })
        }
        _ => match postcard::from_bytes::<(u8, T)>(bytes) {
            Ok((_, value)) => Ok(value),
            Err(_) => Err(Damage::Malformed(std::any::type_name::<T>())),
        },
    }
}
