//! Members: joining and leaving, reads and receipts, and what each sets for themselves.
//!
//! A read writes one row, however many messages it covers, and a read mark never moves back. Begin
//! with `read.rs`.

mod emit;
mod membership;
mod read;
mod view;

pub(crate) use emit::change_member;
pub(crate) use membership::{add_member, announce_membership, join, leave, leaving, remove_member};
pub use read::Preferences;
pub(crate) use read::{prefer, read};
pub use view::MemberView;
pub(crate) use view::{member, members};
