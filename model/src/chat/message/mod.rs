//! Messages: the rules that send and change them, and the queries that show them.
//!
//! One id or idempotency key makes one message, also when both datacenters take it (`twins.rs`).
//! Begin with `send.rs`.

mod amend;
mod changes;
mod emit;
mod page;
mod readers;
mod send;
mod twins;
mod view;

pub(crate) use amend::{edit, unsend};
pub(crate) use changes::changes;
pub use changes::{ChangeView, Changes, ChangesCursor};
pub(crate) use emit::unsend_row;
pub(crate) use page::page;
pub use page::{Audience, Bounds, Page, PageQuery};
pub use readers::Readers;
pub(crate) use readers::readers;
pub use send::Draft;
pub(crate) use send::{Sending, send};
pub(crate) use twins::reconcile;
pub use view::MessageView;
pub(crate) use view::message;
