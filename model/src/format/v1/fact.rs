//! Facts, as format 1 logged them.

use super::cart::CartChange;
use super::chat::{MemberState, Settings};
use super::message::Message;
use crate::block::Block;
use crate::chat::{self, ChatName, Mark, MemberAction, MessageRef};
use crate::codec::{Archive, Decode};
use crate::conflict::Dismissal;
use crate::engine;
use crate::shard::Home;
use crate::value::{Name, Position, Stamp, User};

#[derive(Archive, Decode)]
pub enum Change {
    Nothing,
    Chat(Name, ChatChange),
    Home(Home),
    Block(Block),
    Dismissal(Dismissal),
    Cart(CartChange),
    Watermark(Stamp),
    ExportStart { held: Position, seen_in_exports: Position },
}

#[derive(Archive, Decode)]
pub enum ChatChange {
    Message(MessageRef, Message),
    Member(User, Box<MemberState>, Option<EventKind>),
    Settings(Settings),
    Cleared(Mark),
}

#[derive(Archive, Decode)]
pub enum EventKind {
    Message,
    Edited,
    Unsent,
    Merged,
    Read,
    Joined,
    Left,
    Cleared,
}

impl From<Change> for engine::Change {
    fn from(old: Change) -> Self {
        match old {
            Change::Nothing => Self::Nothing,
            Change::Chat(chat, change) => Self::Chat(ChatName::stored(chat), change.into()),
            Change::Home(home) => Self::Home(home),
            Change::Block(block) => Self::Block(block),
            Change::Dismissal(dismissal) => Self::Dismissal(dismissal),
            Change::Cart(change) => Self::Cart(change.into()),
            Change::Watermark(stamp) => Self::Watermark(stamp),
            Change::ExportStart { held, seen_in_exports } => {
                Self::ExportStart { held, seen_in_exports }
            }
        }
    }
}

impl From<ChatChange> for chat::ChatChange {
    fn from(old: ChatChange) -> Self {
        match old {
            ChatChange::Message(at, piece) => Self::Message(at, piece.into()),
            ChatChange::Member(user, piece, event) => {
                // A member's fact was never logged with another kind.
                let action = match event {
                    Some(EventKind::Read) => Some(MemberAction::Read),
                    Some(EventKind::Joined) => Some(MemberAction::Joined),
                    Some(EventKind::Left) => Some(MemberAction::Left),
                    _ => None,
                };
                Self::Member(user, Box::new((*piece).into()), action)
            }
            ChatChange::Settings(piece) => Self::Settings(piece.into()),
            ChatChange::Cleared(mark) => Self::Cleared(mark),
        }
    }
}
