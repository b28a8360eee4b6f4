//! Messages as callers see them.

use std::ops::Not;

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::history::{History, MessageRow};
use crate::chat::rows::{ChatName, Collision, Message, MessageId, MessageRef, Sent};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::tables::Tables;
use crate::value::{Json, Name, Timestamp, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Message")]
pub struct MessageView {
    pub chat: ChatName,
    pub id: MessageId,
    pub sender: User,
    /// Null if it was sent without one, or unsent.
    pub body: Option<Json>,
    pub sent_at: Timestamp,
    /// The `Idempotency-Key` that it was sent with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Name>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<User>,
    /// It counts as unread for nobody.
    #[serde(skip_serializing_if = "Not::not")]
    pub silent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Timestamp>,
    /// The users, sender aside, whose receipts cover it; with `include=read_by`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_by: Option<u64>,
    #[serde(skip_serializing_if = "Not::not")]
    pub unsent: bool,
}

impl Weight for MessageView {
    fn weight(&self) -> usize {
        self.body.weight() + self.mentions.weight()
    }
}

impl MessageView {
    pub(crate) fn as_sent(chat: &ChatName, id: MessageId, sent: Sent) -> Self {
        let Sent { sender, body, sent_at, key, mentions, silent, .. } = sent;
        let (chat, edited_at, read_by, unsent) = (chat.clone(), None, None, false);
        Self { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, read_by, unsent }
    }

    /// `None` for a row that only an amendment has reached.
    pub(crate) fn of(chat: &ChatName, (at, message): MessageRow) -> Option<Self> {
        let mut view = Self::as_sent(chat, at.id, message.sent?);
        if let Some(amended) = message.amended {
            view.unsent = amended.unsent.is_some();
            if let Some(edit) = amended.edit {
                (view.body, view.edited_at) = (edit.body, Some(edit.version.time()));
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

/// The live message that an id names.
pub(crate) fn message(history: &History<'_>, id: MessageId) -> Result<MessageView, Error> {
    let view = MessageView::of(history.chat, history.find(id)?);
    Ok(view.ok_or(Damage::Malformed("live message"))?)
}

impl From<Collision> for MessageView {
    fn from(lost: Collision) -> Self {
        let Collision { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, .. } =
            lost;
        let (read_by, unsent) = (None, false);
        Self { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, read_by, unsent }
    }
}
