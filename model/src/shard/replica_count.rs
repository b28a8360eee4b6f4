//! How many replicas the operator has asked for in this datacenter.

use crate::codec::{Archive, Decode, Encode};

/// Every shard keeps a copy. The greater of two is the later, so a change that reached only some
/// shards can be carried to the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct ReplicaCount {
    version: u32,
    count: u8,
}

impl ReplicaCount {
    /// The choice of `count` that supersedes `last`.
    pub fn after(last: Option<Self>, count: u8) -> Self {
        Self { version: last.map_or(0, |last| last.version.saturating_add(1)), count }
    }

    pub fn get(self) -> usize {
        self.count.into()
    }
}
