//! One shard on one node: a [`Replica`], and the parts that it is made of.
//!
//! | part | owns |
//! |---|---|
//! | `stored.rs` | what it has on disk when it starts |
//! | `data.rs` | this replica's tables and log, for reading |
//! | `group/` | its place in the Raft group: bootstrap, the lease, membership |
//! | `leader/` | writes, fresh reads, the feed and the link, while it leads |
//! | `follower.rs` | the reads that it may answer while it does not |
//! | `admin/` | the operator's calls |
//!
//! Each imports only from those listed before it.
//!
//! Invariant: whatever only a leader may do is a method of a `Lease`, or of something that is built
//! from one, and Raft has to name this replica leader for there to be one. A follower has no value
//! to call it on.
//!
//! Begin at [`Replica::call`]. [`read_each`] spreads one call over a node's replicas.

mod admin;
mod caller;
mod data;
mod follower;
mod group;
mod leader;
mod read_each;
mod replica;
mod replicas;
mod stored;

pub use caller::{Caller, Via};
pub use data::ShardData;
pub use read_each::read_each;
pub use replica::Replica;
pub use replicas::Replicas;
pub use stored::Stored;
