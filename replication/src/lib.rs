//! The link between datacenters: one for each shard, run by its leader.
//!
//! Each side dials the other and ships its own facts, so there are two sessions. What to send and
//! what to accept is decided by the rules in [`kidoku_model::sites`]; this crate carries them out
//! over QUIC, on a [`Shard`] that the node provides.
//!
//! Invariants:
//!
//! - Only applied facts are shipped, and the receiver confirms only what its own group committed.
//! - A session keeps nothing that matters: each new one starts from the two sides' greetings.
//!   Only a reseed's export outlives it, to save sending the same rows again.
//! - A caller who waits on a link that is down fails at once, unless a leader is handing over.
//!
//! Begin at `ship.rs` and `receive.rs`, the two ends of a session. `link.rs` holds what they share,
//! and the ways for a caller to wait on the other datacenter.

mod link;
mod log_pin;
mod receive;
mod reseed;
mod sessions;
mod shard;
mod ship;
mod wire;

pub use link::{Link, LinkDown, Peer};
pub use receive::Incoming;
pub use shard::Shard;
pub use ship::Shipper;
