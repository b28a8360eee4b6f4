//! Chats: one row per message, exact unread counts, and receipts.
//!
//! Sending writes the message, its journal row, the chat's head and the sender's member row, and
//! nothing for any recipient. What a member has read is a [`Mark`], and their unread count is the
//! head's count less what that member has accounted for.

mod amend;
mod apply;
mod changes;
mod clear;
mod command;
mod erase;
mod event;
mod export;
mod gaps;
mod head;
mod history;
mod inbox;
mod late;
mod mark;
mod member;
mod membership;
mod message;
mod name;
mod page;
mod query;
mod read;
mod recount;
mod send;
mod twins;
mod unread;
mod view;

pub use apply::ChatChange;
pub(crate) use apply::apply;
pub use changes::{ChangeView, Changes, ChangesCursor};
pub use command::ChatCommand;
pub(crate) use erase::Erasure;
pub use event::{Event, EventKind};
pub(crate) use export::export;
pub use inbox::{Badge, InboxKey, InboxQuery, InboxRow};
pub(crate) use inbox::{badge, groups};
pub use mark::{Mark, MessageId, MessageRef, Reach};
pub use name::ChatName;
pub use page::{Audience, Bounds, Page, PageQuery};
pub use query::{ChatQuery, Readers};
pub use read::Preferences;
pub(crate) use recount::recount;
pub use send::Draft;
pub use view::{ChatView, MemberView, MessageView};
