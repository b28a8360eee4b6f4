//! The node's background work: three loops, each of which goes over all the shards.
//!
//! `flush.rs` turns memtables into table files, `compact.rs` merges those, and `trim.rs` deletes
//! WAL segments. Begin with whichever you need; they do not talk to each other.
//!
//! Invariants:
//!
//! - A replica's log is purged no further than its last flush, which is where a restart resumes.
//! - A loop returns only with damage, and the node then halts.

mod blocking;
pub mod compact;
pub mod flush;
pub mod trim;
