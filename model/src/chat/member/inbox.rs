//! One shard's share of a user's chat list and badge.
//!
//! Nothing is kept per recipient, so both are worked out when asked, from the head and the member
//! row of each chat in the user's index.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::view::MemberView;
use crate::chat::history::History;
use crate::chat::message::{ChangesCursor, MessageView};
use crate::chat::rows::{ChatName, Head, Member, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Bounded, Listing, PAGE_BYTES, Timestamp, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct InboxQuery {
    pub user: User,
    pub only_unread: bool,
    pub with_hidden: bool,
    /// The last row of the previous page.
    pub below: Option<InboxKey>,
    pub limit: u16,
}

/// The inbox lists the highest key first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct InboxKey {
    time: Timestamp,
    id: MessageId,
    chat: ChatName,
}

impl Bounded for InboxKey {
    fn is_in_bounds(&self) -> bool {
        self.id <= MessageId::MAX && self.chat.parse::<ChatName>().is_ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct InboxRow {
    pub key: InboxKey,
    pub member: MemberView,
    pub last_message: Option<MessageView>,
    pub cursor: ChangesCursor,
}

impl Weight for InboxRow {
    fn weight(&self) -> usize {
        self.last_message.weight()
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema,
)]
pub struct Badge {
    /// Unread messages, in chats that are not muted.
    pub unread: u64,
    /// Unread mentions, in muted chats too.
    pub mentions: u64,
    /// Chats that are not muted and have unread messages or are marked unread.
    pub chats: u64,
}

impl std::ops::Add for Badge {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            unread: self.unread + other.unread,
            mentions: self.mentions + other.mentions,
            chats: self.chats + other.chats,
        }
    }
}

/// Every chat that the user has a part in, or had, by name.
pub(crate) fn chats_of<'a>(
    tables: &'a dyn Tables,
    user: &User,
    after: Option<&ChatName>,
) -> impl Iterator<Item = Result<ChatName, Damage>> + use<'a> {
    let range = Table::UserChat.key().name(user).after(after, |key, chat| key.last_name(chat));
    tables.rows(range, Order::Ascending).map(|row| {
        let key = row?.0;
        let mut parts = Parts::of(&key);
        parts.name()?;
        Ok(ChatName(parts.last_name()?))
    })
}

/// A chat that belongs in the user's inbox, hidden or not.
struct Listed {
    key: InboxKey,
    head: Head,
    member: Member,
    /// The last message that is not hidden from the member.
    last: Option<MessageRef>,
}

impl Listed {
    fn all<'a>(
        tables: &'a dyn Tables,
        user: &'a User,
    ) -> impl Iterator<Item = Result<Self, Damage>> {
        chats_of(tables, user, None).filter_map(move |chat| {
            chat.and_then(|chat| Self::load(tables, user, chat)).transpose()
        })
    }

    fn load(tables: &dyn Tables, user: &User, chat: ChatName) -> Result<Option<Self>, Damage> {
        let head = Head::load(tables, &chat)?;
        let member = Member::load(tables, &chat, &head, user)?;
        let state = &member.state;
        let last = match head.last {
            Some((at, _)) if state.hides(at) => History::open(tables, &chat, &head)?
                .last_shown(state)?
                .and_then(|(at, message)| Some((at, message.sent?.sent_at))),
            last => last,
        };
        let place = last.map(|(at, sent_at)| (sent_at, at.id));
        let place = place.or(state.joined.value.map(|since| (since, MessageId::NONE)));
        let Some((time, id)) = place.filter(|_| member.is_in(&chat, user)) else { return Ok(None) };
        Ok(Some(Self {
            key: InboxKey { time, id, chat },
            head,
            member,
            last: last.map(|(at, _)| at),
        }))
    }

    fn is_hidden(&self) -> bool {
        self.member.state.is_hidden(&self.head)
    }

    fn view(&self, tables: &dyn Tables, user: &User) -> Result<MemberView, Damage> {
        MemberView::of(&History::open(tables, &self.key.chat, &self.head)?, user, &self.member)
    }
}

impl MemberView {
    fn wants_attention(&self) -> bool {
        self.unread > 0 || self.marked_unread
    }
}

impl InboxQuery {
    pub(crate) fn answer(&self, tables: &dyn Tables) -> Result<Listing<InboxRow>, Damage> {
        let kept = usize::from(self.limit) + 1;
        let mut best: Vec<Listed> = Vec::new();
        let keep_best = |best: &mut Vec<Listed>| {
            best.sort_by(|a, b| Reverse(&a.key).cmp(&Reverse(&b.key)));
            best.truncate(kept);
        };
        for listed in Listed::all(tables, &self.user) {
            let listed = listed?;
            if self.below.as_ref().is_none_or(|below| listed.key < *below)
                && (self.with_hidden || !listed.is_hidden())
                && (!self.only_unread || listed.view(tables, &self.user)?.wants_attention())
            {
                best.push(listed);
            }
            if best.len() == 2 * kept {
                keep_best(&mut best);
            }
        }
        keep_best(&mut best);

        let cursor = ChangesCursor::at(ShardState::load(tables)?.position());
        let rows = best.into_iter().map(|listed| {
            let last_message = MessageView::load(tables, &listed.key.chat, listed.last)?;
            Ok(InboxRow {
                member: listed.view(tables, &self.user)?,
                last_message,
                cursor,
                key: listed.key,
            })
        });
        Listing::take_within(rows, self.limit, PAGE_BYTES, InboxRow::weight)
    }
}

pub(crate) fn badge(tables: &dyn Tables, user: &User) -> Result<Badge, Damage> {
    let mut badge = Badge::default();
    for listed in Listed::all(tables, user) {
        let member = listed?.view(tables, user)?;
        if !member.hidden {
            badge.mentions += member.mentions;
        }
        if !member.hidden && !member.muted {
            badge.unread += member.unread;
            badge.chats += u64::from(member.wants_attention());
        }
    }
    Ok(badge)
}

pub(crate) fn groups(tables: &dyn Tables, user: &User) -> Result<Vec<ChatName>, Damage> {
    let mut groups = Vec::new();
    for chat in chats_of(tables, user, None) {
        let chat = chat?;
        if !chat.is_direct()
            && tables.load_or_default::<Member>(&Member::key(&chat, user))?.is_in(&chat, user)
        {
            groups.push(chat);
        }
    }
    Ok(groups)
}
