//! The facts about a chat. Each is a piece of one row.

use schemars::JsonSchema;
use serde::Serialize;

use super::mark::{Mark, MessageRef};
use super::member::MemberState;
use super::message::Message;
use super::settings::Settings;
use crate::codec::{Archive, Decode, Encode};
use crate::value::User;

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum ChatChange {
    Message(MessageRef, Message),
    /// With the event that this is to those who follow the chat, if any.
    Member(User, Box<MemberState>, Option<EventKind>),
    Settings(Settings),
    Cleared(Mark),
}

impl ChatChange {
    pub(crate) fn message(&self) -> Option<MessageRef> {
        match self {
            Self::Message(at, _) => Some(*at),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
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
