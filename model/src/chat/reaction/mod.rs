//! Reactions: a row for each message, user and reaction, of which the later write wins.
//!
//! `apply/attached.rs` keeps the counts beside the message, and `message/show.rs` shows them. A
//! reaction changes no unread count and no inbox order. Begin with `react.rs`.

mod follow_up;
mod react;

pub(crate) use follow_up::{copy_reaction, copy_reactions, drop_reactions, erase_reactions};
pub use react::ReactionName;
pub(crate) use react::{react, reactors};
