//! Removing many messages or members at once.
//!
//! Each function here does at most `Policy::step` rows and says where to go on, so that no removal
//! holds up another chat. `engine/chore.rs` keeps that progress. Begin with `clear.rs`.

mod clear;
mod disband;
mod erase;
mod expiry;
mod forget;
mod retention;

pub(crate) use clear::{clear_step, clear_step_as};
pub(crate) use disband::{disband_step, note_disbanding};
pub(crate) use erase::{Erasure, erase_arrival, erase_step};
pub(crate) use expiry::enforce_expiry;
pub(crate) use forget::SendForgetting;
pub(crate) use retention::enforce_retention;
