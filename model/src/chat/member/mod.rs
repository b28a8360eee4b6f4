//! Members: joining and leaving, reads and receipts, and each user's inbox.
//!
//! A read writes one row, however many messages it covers, and a read mark never moves back. Begin
//! with `read.rs`.

mod emit;
mod inbox;
mod membership;
mod read;
mod view;

pub(crate) use emit::change_member;
pub use inbox::{Badge, InboxKey, InboxQuery, InboxRow};
pub(crate) use inbox::{badge, chats_of, groups};
pub(crate) use membership::{add_member, join, leave, remove_member};
pub use read::Preferences;
pub(crate) use read::{prefer, read};
pub use view::MemberView;
pub(crate) use view::{member, members};
