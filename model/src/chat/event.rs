//! Facts as push workers and live screens hear of them: without bodies.

use schemars::JsonSchema;
use serde::Serialize;

use super::rows::{ChatChange, ChatName, Mark, MemberAction, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Stamp, User};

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

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub chat: ChatName,
    #[serde(skip)]
    pub stamp: Stamp,
    /// The message; for `read`, how far the user has read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<MessageId>,
    /// Who sent, read, joined or left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<User>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<MessageId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<User>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub silent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<bool>,
}

impl Event {
    pub(crate) fn of(chat: ChatName, stamp: Stamp, change: ChatChange) -> Option<Self> {
        let bare = |kind, id| Self {
            kind,
            chat,
            stamp,
            id,
            user: None,
            into: None,
            mentions: Vec::new(),
            silent: false,
            receipt: None,
        };
        match change {
            ChatChange::Settings(_) => None,
            ChatChange::Cleared(_) => Some(bare(EventKind::Cleared, None)),
            ChatChange::Member(user, piece, action) => {
                let kind = match action? {
                    MemberAction::Read => EventKind::Read,
                    MemberAction::Joined => EventKind::Joined,
                    MemberAction::Left => EventKind::Left,
                };
                let read = (kind == EventKind::Read).then_some(piece);
                let id = read.as_ref().and_then(|piece| piece.read.up_to().some());
                let receipt = read.map(|piece| piece.receipt != Mark::default());
                Some(Self { user: Some(user), receipt, ..bare(kind, id) })
            }
            ChatChange::Message(at, piece) => {
                let into = piece.retired().map(|retired| retired.into.id);
                let kind = match (into, piece.is_unsent()) {
                    (Some(_), _) => EventKind::Merged,
                    (None, true) => EventKind::Unsent,
                    (None, false) => EventKind::Edited,
                };
                let Some(sent) = piece.sent else {
                    return Some(Self { into, ..bare(kind, Some(at.id)) });
                };
                let (user, mentions, silent) = (Some(sent.sender), sent.mentions, sent.silent);
                let event =
                    Self { user, mentions, silent, ..bare(EventKind::Message, Some(at.id)) };
                (!sent.imported).then_some(event)
            }
        }
    }
}
