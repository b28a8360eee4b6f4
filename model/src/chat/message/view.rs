//! Messages as callers see them.

use std::ops::Not;

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::history::MessageRow;
use crate::chat::rows::{ChatName, Collision, Message, MessageId, MessageRef, Sent};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Tables;
use crate::value::{Json, Name, Timestamp, User, Weight};

/// A message in a chat, or a reply in a thread.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Message")]
pub struct MessageView {
    /// The chat that it is in.
    pub chat: ChatName,
    /// It orders the messages of its chat or thread.
    pub id: MessageId,
    /// Who sent it.
    pub sender: User,
    /// Null if it was sent without one, or unsent.
    pub body: Option<Json>,
    /// When it was sent, or the time that its sender gave.
    pub sent_at: Timestamp,
    /// The `Idempotency-Key` that it was sent with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Name>,
    /// The users that it names; absent if none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<User>,
    /// It counts as unread for nobody.
    #[serde(skip_serializing_if = "Not::not")]
    pub silent: bool,
    /// When it was last edited; absent if never.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Timestamp>,
    /// The users, sender aside, whose receipts cover it; with `include=read_by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_by: Option<u64>,
    /// With `include=unsent`: it was removed, and only marks its place.
    #[serde(skip_serializing_if = "Not::not")]
    pub unsent: bool,
    #[serde(flatten)]
    pub extras: Option<Box<Extras>>,
}

/// What few messages have, kept apart so that the others do not carry it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
pub struct Extras {
    /// Of a reply in a thread, the message that the thread is under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<MessageId>,
    /// It mentions every member but its sender.
    #[serde(skip_serializing_if = "Not::not")]
    pub mention_all: bool,
    /// When Kidoku unsends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// In byte order; with `include=reactions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reactions: Option<Vec<ReactionView>>,
    /// With `include=thread`, if it has replies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<ThreadView>,
}

/// One kind of reaction to a message.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Reaction")]
pub struct ReactionView {
    /// Its name, such as an emoji.
    pub reaction: Name,
    /// How many users have it on the message.
    pub count: u64,
    /// With `for`, whether that user is one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mine: Option<bool>,
}

/// A summary of the replies to a message.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Thread")]
pub struct ThreadView {
    /// Not counting unsent replies.
    pub count: u64,
    /// The newest reply; null if none is left.
    pub last_id: Option<MessageId>,
    /// With `for`, if that user follows the thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<u64>,
}

impl Weight for MessageView {
    fn weight(&self) -> usize {
        let reactions = self.extras.iter().flat_map(|extras| &extras.reactions).flatten();
        let reactions = reactions.map(|it| size_of_val(it) + it.reaction.len());
        self.body.weight() + self.mentions.weight() + reactions.sum::<usize>()
    }
}

impl MessageView {
    pub(crate) fn as_sent(chat: &ChatName, id: MessageId, sent: Sent) -> Self {
        let Sent { sender, body, sent_at, key, mentions, mention_all, silent, expires_at, .. } =
            sent;
        let extras = Extras { root: chat.root_id(), mention_all, expires_at, ..Extras::default() };
        let extras = (extras != Extras::default()).then(|| Box::new(extras));
        let (chat, edited_at, read_by, unsent) = (chat.clone(), None, None, false);
        Self {
            chat,
            id,
            sender,
            body,
            sent_at,
            key,
            mentions,
            silent,
            edited_at,
            read_by,
            unsent,
            extras,
        }
    }

    /// `None` for a row that only an amendment has reached.
    pub(crate) fn of(chat: &ChatName, (at, message): MessageRow) -> Option<Self> {
        let mut view = Self::as_sent(chat, at.id, message.sent?);
        if let Some(amended) = message.amended {
            view.unsent = amended.unsent.is_some();
            if let Some(edit) = amended.edit {
                (view.body, view.edited_at) = (edit.body, Some(edit.version.time()));
                view.mentions = edit.mentions.unwrap_or(view.mentions);
            }
        }
        Some(view)
    }

    pub(crate) fn load(
        tables: &dyn Tables,
        chat: &ChatName,
        at: Option<MessageRef>,
    ) -> Result<Option<Self>, Damage> {
        let Some(at) = at else { return Ok(None) };
        let message = tables.load(&Message::key(chat, at))?;
        Ok(message.and_then(|message| Self::of(chat, (at, message))))
    }
}

impl From<Collision> for MessageView {
    fn from(lost: Collision) -> Self {
        let Collision { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, .. } =
            lost;
        let extras =
            chat.root_id().map(|root| Box::new(Extras { root: Some(root), ..Extras::default() }));
        let (read_by, unsent) = (None, false);
        Self {
            chat,
            id,
            sender,
            body,
            sent_at,
            key,
            mentions,
            silent,
            edited_at,
            read_by,
            unsent,
            extras,
        }
    }
}
