//! Who may do what: roles, bans and blocks.
//!
//! Membership, a reader's role and a ban bind every send and reaction. The other rights are checked
//! only when a call names `by`; without it the backend is trusted. A thread has no roles or bans of
//! its own, and goes by its parent's. Begin with `check.rs`.

mod ban;
mod check;

pub use ban::BanView;
pub(crate) use ban::{ban, bans, lift_ban};
pub(crate) use check::Rights;
