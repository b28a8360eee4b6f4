//! The node's background work, as loops that serve all its shards.
//!
//! `flush.rs` turns memtables into table files, `compact.rs` merges those, `rewrite.rs` rids them
//! of removed text, and `trim.rs` deletes WAL segments. `health.rs` watches the routes and the
//! disk, which `disk_pace.rs` compares with others, and `placement/` watches the other nodes. Begin
//! with whichever you need; the loops do not talk to each other.
//!
//! `heartbeat.rs` has the leaders send their heartbeats together.
//!
//! Invariants:
//!
//! - A replica's log is purged no further than its last flush, which is where a restart resumes.
//! - No shard waits for the rewrite of another, nor does one that is stalled hold on to the WAL.
//! - A loop returns only with damage, and the node then halts.

mod blocking;
pub mod compact;
mod disk_pace;
pub mod flush;
pub mod health;
pub mod heartbeat;
pub mod placement;
mod rest;
pub mod rewrite;
pub mod trim;
