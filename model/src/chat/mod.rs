//! Chats: one row per message, exact unread counts, and receipts.
//!
//! Sending writes the message, its journal row, the chat's head and the sender's member row, and
//! nothing for any recipient. What a member has read is a [`Mark`], and their unread count is the
//! head's count less what that member has accounted for.

mod apply;
mod command;
mod event;
mod export;
mod history;
mod member;
mod message;
mod query;
mod recount;
mod removal;
mod rows;

pub use apply::ChatChange;
pub(crate) use apply::apply;
pub use command::ChatCommand;
pub use event::{Event, EventKind};
pub(crate) use export::export;
pub use member::{Badge, InboxKey, InboxQuery, InboxRow, Preferences};
pub(crate) use member::{badge, groups};
pub use message::{
    Audience, Bounds, ChangeView, Changes, ChangesCursor, ChatView, Draft, MemberView, MessageView,
    Page, PageQuery,
};
pub use query::{ChatQuery, Readers};
pub(crate) use recount::recount;
pub(crate) use removal::Erasure;
pub use rows::{ChatName, Mark, MessageId, MessageRef, Reach};
