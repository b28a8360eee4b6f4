//! A snapshot's stream: a [`Header`], a [`Welcome`] in reply, chunks, and at last Raft's response.

use std::error::Error;
use std::time::Duration;

use openraft::type_config::alias::SnapshotMetaOf;
use serde::{Deserialize, Serialize};

use crate::raft_types::{ReplicaId, Types, Vote};

/// How long each end waits for the other. Meanwhile the sender cannot delete old table files.
pub(super) const RESUME_WITHIN: Duration = Duration::from_secs(120);

pub type Failed = Box<dyn Error + Send + Sync>;
/// Keys and values. An empty chunk ends the snapshot.
pub(super) type Chunk = Vec<(Vec<u8>, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub shard: u16,
    pub to: ReplicaId,
    pub vote: Vote,
    pub meta: SnapshotMetaOf<Types>,
    /// Random, and the same on every stream of one transfer.
    pub transfer: u64,
    pub is_resumed: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Welcome {
    /// The last key that has arrived, which is empty at first.
    SendAfter(Vec<u8>),
    /// The replica is not there, or no longer has the part that was sent.
    Refused,
}
