//! The operator's calls to a shard: status, failover, moves, backups and verification.
//!
//! Invariant: a call that changes anything goes through the leader's proposer or its membership,
//! like any other change. Only the sessions, which read a view that they hold, run on a follower.
//!
//! Begin at `dispatch.rs`.

mod dispatch;
mod failover;
mod follow;
mod restore;
mod sessions;
mod status;
mod verify;

pub use dispatch::AdminCalls;
