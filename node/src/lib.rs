//! A storage node: one WAL, and for each shard an LSM tree and a Raft replica.
//!
//! ```text
//! call ─▶ shard::proposer ─ entry ─▶ raft::log ─▶ wal ─ commit ─▶ raft::machine ─▶ tables
//! ```

mod halt;
mod host;
mod raft;
mod raft_types;
mod server;
mod shard;
mod store;
mod upkeep;
mod wal;

use std::path::PathBuf;

use kidoku_model::{Policy, Timestamp};

pub use server::Node;
pub use server::folder::OpenError;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    /// Written into the data folder, so that it is never opened for another cluster.
    pub cluster: String,
    pub folder: PathBuf,
    pub shards: u16,
    pub replicas: usize,
    pub policy: Policy,
    /// The most WAL to keep for an absent peer or for events.
    pub wal_keep: u64,
    pub wal_segment: u64,
    /// For the unflushed rows of all shards together.
    pub memtable_bytes: u64,
    pub block_cache_bytes: u64,
}

fn now() -> Timestamp {
    Timestamp(kidoku_net::clock::micros())
}
