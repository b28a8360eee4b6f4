//! The types of format 1 that have since changed, each with its conversion.

mod cart;
mod chat;
mod conflict;
mod fact;
mod message;
mod note;
mod state;

pub(super) use cart::{HeldRow, Item, RequestVersions, Restock, Totals};
pub(super) use chat::{Head, Member, Settings};
pub(super) use conflict::Conflict;
pub(super) use fact::Change;
pub(super) use message::Message;
pub(super) use note::{Chore, Note};
pub(super) use state::ShardState;
