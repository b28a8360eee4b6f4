//! Creating a chat and changing its settings, and how callers see it.

use schemars::JsonSchema;
use serde::Serialize;

use super::decider::ChatDecider;
use super::member::add_member;
use super::message::MessageView;
use super::rows::{ChatChange, ChatName, Head, Settings};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Tables;
use crate::value::{Json, Latest, Span, User};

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
            last_message: MessageView::load(tables, chat, head.last.map(|(at, _)| at))?,
            meta: settings.meta.value,
            retention_seconds: settings.retention.value,
        })
    }
}

pub(crate) fn put(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    members: &[User],
    meta: &Option<Json>,
    retention: Option<Span>,
) -> Result<ChatView, Damage> {
    let is_new = !chat.is_direct() && decider.tables().get(&Settings::key(chat))?.is_none();
    if is_new || meta.is_some() || retention.is_some() {
        let stamp = decider.stamp();
        let meta = Latest::maybe(stamp, meta.clone().map(Some));
        let retention = Latest::maybe(stamp, retention);
        decider.emit(
            chat,
            ChatChange::Settings(Settings { meta, retention, ..Settings::default() }),
        )?;
    }
    for user in members.iter().filter(|_| !chat.is_direct()) {
        add_member(decider, chat, head, user, true)?;
    }
    let head = Head::load(decider.tables(), chat)?;
    ChatView::of(decider.tables(), chat, &head)
}
