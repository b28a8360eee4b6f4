//! A proxy in front of a simulated shard, on a paused clock, so that a seed replays any race.

mod cart_home;
mod claims;
mod consistency;
mod erasure;
mod harness;
mod hedging;
mod shard;
