//! Rebuilding a replica: the leader streams raw rows, which become a new tree as they arrive.
//!
//! A transfer outlives its connection. The sender keeps its view of the tables and the receiver its
//! unfinished tree, and each new stream goes on after the last key that arrived. Since the view is
//! the same, the result is that of one unbroken transfer.
//!
//! `wire.rs` has what the two ends say, and `rows.rs` what a snapshot holds.

mod receive;
mod rows;
mod send;
mod wire;

pub use receive::{Receiving, refuse};
pub use rows::Rows;
pub use send::Outgoing;
pub use wire::{Failed, Header};
