//! Creating a chat and changing its settings, and how callers see it.

use schemars::JsonSchema;
use serde::Serialize;

use super::decider::ChatDecider;
use super::member::add_member;
use super::message::MessageView;
use super::rows::{ChatChange, ChatName, Head, Mark, Member, MemberRole, Settings};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::precondition::ETag;
use crate::tables::{Order, Table, Tables};
use crate::value::{Json, Latest, Listing, PAGE_BYTES, Span, User, Weight, is_probe};

/// A group or a direct chat.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Chat")]
pub struct ChatView {
    /// Its name.
    pub chat: ChatName,
    /// How many members it has.
    pub member_count: u64,
    /// Not counting unsent or cleared ones.
    pub message_count: u64,
    /// Its newest message; null if it has none.
    pub last_message: Option<MessageView>,
    /// Your own data, such as a title.
    pub meta: Option<Json>,
    /// Zero keeps messages forever.
    pub retention_seconds: Span,
    /// The role of every member who has none of their own.
    pub default_role: MemberRole,
}

impl Weight for ChatView {
    fn weight(&self) -> usize {
        self.meta.weight() + self.last_message.weight()
    }
}

/// What is not given stays as it is.
#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct PutChat {
    /// Added, but for those who are banned.
    pub members: Vec<User>,
    pub meta: Option<Json>,
    pub retention: Option<Span>,
    pub default_role: Option<MemberRole>,
}

impl ChatView {
    /// It follows the chat's settings, and not its members or messages.
    pub fn tag(&self) -> ETag {
        // Every field is named, so that a new one has to be put on one side.
        let Self {
            meta,
            retention_seconds,
            default_role,
            chat: _,
            member_count: _,
            message_count: _,
            last_message: _,
        } = self;
        ETag::of(&(meta, retention_seconds, default_role))
    }

    pub(crate) fn of(tables: &dyn Tables, chat: &ChatName, head: &Head) -> Result<Self, Damage> {
        let settings = Settings::load(tables, chat)?;
        Ok(Self {
            chat: chat.clone(),
            member_count: head.member_count(chat),
            message_count: head.live,
            last_message: MessageView::load(tables, chat, head.last.map(|(at, _)| at))?,
            meta: settings.meta.value(),
            retention_seconds: settings.retention.value,
            default_role: settings.default_role.value,
        })
    }
}

pub(crate) fn put(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    put: &PutChat,
) -> Result<ChatView, Damage> {
    let is_new = !chat.is_direct() && decider.tables().get(&Settings::key(chat))?.is_none();
    let stamp = decider.stamp();
    let piece = Settings {
        meta: Latest::maybe(stamp, put.meta.clone().map(Some)).into(),
        retention: Latest::maybe(stamp, put.retention),
        default_role: Latest::maybe(stamp, put.default_role),
        ..Settings::default()
    };
    if is_new || piece != Settings::default() {
        decider.emit(chat, ChatChange::Settings(piece))?;
    }
    for user in put.members.iter().filter(|_| !chat.is_direct()) {
        let held = Member::load(decider.tables(), chat, head, user)?.state;
        if held.banned_until(head, decider.now()).is_none() {
            add_member(decider, chat, head, user, true)?;
        }
    }
    ChatView::of(decider.tables(), chat, &Head::load(decider.tables(), chat)?)
}

pub(crate) fn patch(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    meta: Option<&Json>,
) -> Result<ChatView, Error> {
    if let Some(patch) = meta {
        let meta = Settings::load(decider.tables(), chat)?.meta.patch(decider.stamp(), patch)?;
        decider.emit(chat, ChatChange::Settings(Settings { meta, ..Settings::default() }))?;
    }
    Ok(ChatView::of(decider.tables(), chat, &Head::load(decider.tables(), chat)?)?)
}

/// Every group, and every direct chat that has had a message, in the order of [`ChatName::place`].
pub(crate) fn chats(
    tables: &dyn Tables,
    after: Option<&ChatName>,
    limit: u16,
) -> Result<Listing<ChatView>, Damage> {
    let mut range = Table::Head.key().all();
    range.start = after.map_or(range.start, |chat| Table::Head.about(chat).successor());
    let views = tables.decoded::<Head>(range, Order::Ascending).map(|row| {
        let (key, head) = row?;
        let chat = ChatName::of_key(&key)?;
        let is_listed = chat.is_group() || (chat.is_direct() && head.newest != Mark::default());
        (is_listed && !is_probe(&chat)).then(|| ChatView::of(tables, &chat, &head)).transpose()
    });
    Listing::take_within(views.filter_map(Result::transpose), limit, PAGE_BYTES, Weight::weight)
}
