//! A replica's place in its shard's Raft group.
//!
//! Any replica has a [`Group`]. It answers the other replicas (`inbound.rs`), and helps to start
//! the group or finds that it was removed (`lifecycle.rs`). Only the leader can get a [`Lease`],
//! and from that the group's [`Membership`]. `succession.rs` says when it hands over, and
//! `resize.rs` when the group grows or shrinks. Begin at `handle.rs`, and then `lease.rs`.
//!
//! Invariants:
//!
//! - A group is bootstrapped only when every node of the datacenter holds nothing of the shard.
//! - A replica that starts from nothing joins as a learner, and votes once it has caught up.
//! - A follower that has heard from a leader votes for no other while that leader's lease can last.

pub mod halves;
mod handle;
pub mod inbound;
mod lease;
pub mod lifecycle;
mod membership;
mod resize;
mod round;
mod succession;

pub use handle::Group;
pub use lease::Lease;
pub use membership::Membership;
pub use succession::Member;
