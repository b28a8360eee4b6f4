//! The witness: a process in a third site, which keeps one small record for each shard.
//!
//! What a call does to a record is in `kidoku_model::sites::sync`. `keeper.rs` holds each reply until
//! its record is on disk, `folder.rs` is that disk, and `server.rs` takes the calls.
//!
//! A witness reads no wall clock, and so has no vote on the time.

mod folder;
mod keeper;
mod server;

pub use folder::{WitnessFolder, WitnessSettings};
pub use server::Witness;
