//! The node's background work, as loops that serve all its shards.
//!
//! `flush.rs` turns memtables into table files, `compact.rs` merges those, and `trim.rs` deletes
//! WAL segments. `health.rs` watches the disk and the routes. Begin with whichever you need; they
//! do not talk to each other.
//!
//! Invariants:
//!
//! - A replica's log is purged no further than its last flush, which is where a restart resumes.
//! - A loop returns only with damage, and the node then halts.

mod blocking;
pub mod compact;
pub mod flush;
pub mod health;
pub mod trim;
