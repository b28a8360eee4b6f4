//! What openraft needs from us: a log, a state machine and a network. Consensus itself is its own.
//!
//! Invariants:
//!
//! - A vote or an entry is reported as saved only once the WAL has synced it.
//! - Every replica that applies the same entries has the same rows.
//! - A message is addressed to a replica's id, so a node that lost its disk never answers for the
//!   replica that it had.
//!
//! Begin at `log.rs` and `machine.rs`. Only the calling side of the network is here: answering
//! needs a running replica, and is in `shard/group/inbound.rs`.

pub mod applied_log;
pub mod bulk;
pub mod config;
pub mod fork;
#[cfg(test)]
mod golden;
pub mod history;
pub mod log;
pub mod machine;
pub mod network;
pub mod promise;
pub mod snapshot;
#[cfg(test)]
mod suite;
pub mod wire;
