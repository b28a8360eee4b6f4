//! Chats, messages and members as callers see them.

use std::ops::Not;

use schemars::JsonSchema;
use serde::Serialize;

use crate::chat::history::{History, Stored};
use crate::chat::rows::{ChatName, Head, Member, Message, MessageId, Sent, Settings};
use crate::codec::{Archive, Decode, Encode};
use crate::error::Damage;
use crate::tables::Tables;
use crate::value::{Json, Name, Span, Timestamp, User};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Chat")]
pub struct ChatView {
    pub chat: ChatName,
    pub member_count: u64,
    /// Not counting unsent or cleared ones.
    pub message_count: u64,
    pub last_message: Option<MessageView>,
    pub meta: Option<Json>,
    /// Zero keeps messages forever.
    pub retention_seconds: Span,
}

impl ChatView {
    pub(crate) fn of(tables: &dyn Tables, chat: &ChatName, head: &Head) -> Result<Self, Damage> {
        let settings: Settings = tables.load_or_default(&Settings::key(chat))?;
        Ok(Self {
            chat: chat.clone(),
            member_count: head.members + chat.direct_members().count() as u64,
            message_count: head.live,
            last_message: MessageView::last(tables, chat, head)?,
            meta: settings.meta.value,
            retention_seconds: settings.retention.value,
        })
    }
}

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

impl MessageView {
    pub(crate) fn as_sent(chat: &ChatName, id: MessageId, sent: Sent) -> Self {
        let Sent { sender, body, sent_at, key, mentions, silent, .. } = sent;
        let (chat, edited_at, read_by, unsent) = (chat.clone(), None, None, false);
        Self { chat, id, sender, body, sent_at, key, mentions, silent, edited_at, read_by, unsent }
    }

    /// `None` for a row that only an amendment has reached.
    pub(crate) fn of(chat: &ChatName, (at, message): Stored) -> Option<Self> {
        let mut view = Self::as_sent(chat, at.id, message.sent?);
        if let Some(amended) = message.amended {
            view.unsent = amended.unsent.is_some();
            if let Some(edit) = amended.edit {
                (view.body, view.edited_at) = (edit.body, Some(edit.version.time()));
            }
        }
        Some(view)
    }

    pub(crate) fn last(
        tables: &dyn Tables,
        chat: &ChatName,
        head: &Head,
    ) -> Result<Option<Self>, Damage> {
        let Some((at, _)) = head.last else { return Ok(None) };
        let message = tables.load(&Message::key(chat, at))?;
        Ok(message.and_then(|message| Self::of(chat, (at, message))))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Member")]
pub struct MemberView {
    pub chat: ChatName,
    pub user: User,
    /// Others' messages that this user has not read, but for silent and unsent ones.
    pub unread: u64,
    /// The unread messages that name this user.
    pub mentions: u64,
    pub read_up_to: Option<MessageId>,
    /// How far the other members are told that this user has read.
    pub receipt_up_to: Option<MessageId>,
    /// This user's pages leave out messages up to here.
    pub visible_after: Option<MessageId>,
    pub muted: bool,
    /// Left out of the inbox and the badge.
    pub hidden: bool,
    pub marked_unread: bool,
}

impl MemberView {
    pub(crate) fn of(history: &History<'_>, user: &User, member: &Member) -> Result<Self, Damage> {
        let (standing, unread) = (&member.standing, history.unread(user, member)?);
        Ok(Self {
            chat: history.chat.clone(),
            user: user.clone(),
            unread,
            mentions: if unread == 0 { 0 } else { history.mentions(user, member)? },
            read_up_to: standing.read.up_to().some(),
            receipt_up_to: standing.receipt.up_to().some(),
            visible_after: standing.visible_after.value.some(),
            muted: standing.muted.value,
            hidden: standing.is_hidden(history.head),
            marked_unread: standing.marked_unread.value,
        })
    }
}
