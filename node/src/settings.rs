//! What a node is told when it starts.

use std::path::PathBuf;
use std::time::Duration;

use kidoku_model::Policy;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    /// Written into the data folder, so that it is never opened for another cluster.
    pub cluster: String,
    pub folder: PathBuf,
    pub shards: u16,
    /// How many replicas a new group is founded with.
    pub replicas: usize,
    /// How long a node may be down before its replicas are rebuilt on others.
    pub replace_after: Duration,
    pub policy: Policy,
    pub max_skew: Duration,
    /// The most WAL to keep for an absent peer or for events.
    pub wal_keep: u64,
    /// How far back a stream of events can resume, within `wal_keep`.
    pub events_keep: Duration,
    pub wal_segment: u64,
    /// For the unflushed rows of all shards together.
    pub memtable_bytes: u64,
    pub block_cache_bytes: u64,
}
