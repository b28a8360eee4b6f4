//! Messages: the rules that send and change them, and the queries that show them.
//!
//! One id or idempotency key makes one message, also when both datacenters take it (`twins.rs`).
//! Begin with `send.rs`.

mod amend;
mod changes;
mod cursor;
mod emit;
mod page;
mod pin;
mod readers;
mod send;
mod show;
mod twins;
mod view;

pub use amend::Revision;
pub(crate) use amend::{edit, unsend};
pub(crate) use changes::ChangeFeed;
pub use changes::{ChangeView, Changes};
pub use cursor::{ChangesCursor, ShortCursor};
pub(crate) use emit::unsend_row;
pub(crate) use page::page;
pub use page::{Audience, Bounds, Page, PageQuery};
pub(crate) use pin::{pin, pins};
pub use readers::CountedUsers;
pub(crate) use readers::{readers, recipients};
pub use send::Draft;
pub(crate) use send::{Sending, prepare_send, send};
pub use show::Include;
pub(crate) use show::message;
pub(crate) use twins::reconcile;
pub use view::{Extras, MessageView, ReactionView, ThreadView};
