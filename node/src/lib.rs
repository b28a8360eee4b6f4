//! A storage node: one WAL, and for each shard an LSM tree and a Raft replica.
//!
//! The model says what a command means; this crate makes the outcome durable and replicated. Begin
//! at `shard/leader/proposer.rs`, which every write goes through:
//!
//! ```text
//! call ─▶ proposer ─ entry ─▶ raft::log ─▶ wal ─ commit ─▶ raft::machine ─▶ store
//! ```
//!
//! Each layer imports only from those listed before it:
//!
//! | layer | holds |
//! |---|---|
//! | `uptime`, `fitness`, `census` | the clock for leases; how fit each node is to lead, and which should |
//! | `wal`, `raft_types` | the write-ahead log; the types that openraft is given |
//! | `store` | one shard's rows |
//! | `raft` | openraft's log, state machine and network |
//! | `host` | what the node's replicas share |
//! | `shard` | one replica: its group, its leader, the operator's calls |
//! | `upkeep` | flushing, compacting, trimming the WAL; watching the disk and the routes; placing replicas |
//! | `server` | the [`Node`]: starting, taking calls, stopping |
//! | `witness` | the [`Witness`], a process of its own, which shares only `files` and `halt` with a node |
//!
//! Invariants:
//!
//! - A write is acknowledged only once a majority has synced it, so stopping saves nothing.
//! - A node that finds its storage damaged or failing halts, rather than serve from it.

mod census;
mod files;
mod fitness;
mod halt;
mod host;
mod queries;
mod raft;
mod raft_types;
mod server;
mod settings;
mod shard;
mod store;
mod upkeep;
mod uptime;
mod wal;
mod witness;

pub use files::OpenError;
pub use server::{Folder, Node};
pub use settings::{Settings, VERSION};
pub use witness::{Witness, WitnessFolder, WitnessSettings};
