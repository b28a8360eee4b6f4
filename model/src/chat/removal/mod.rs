//! Removing many messages or members at once.
//!
//! Each function here does at most `Policy::step` rows and says where to go on, so that no removal
//! holds up another chat. `engine/chore.rs` keeps that progress. Begin with `clear.rs`.

mod clear;
mod disband;
mod erase;
mod retention;

pub(crate) use clear::clear_step;
pub(crate) use disband::disband_step;
pub(crate) use erase::{Erasure, erase_step};
pub(crate) use retention::enforce_retention;
