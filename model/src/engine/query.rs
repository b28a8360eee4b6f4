//! Questions put to one shard, and the replies to both queries and commands.

use crate::block::BlockView;
use crate::cart::{CartQuery, Claimed, ItemView, Line, RequestView};
use crate::chat::{
    Badge, Changes, ChatName, ChatQuery, ChatView, InboxQuery, InboxRow, MemberView, MessageView,
    Page, Readers,
};
use crate::codec::{Archive, Decode, Encode};
use crate::conflict::Conflict;
use crate::error::{Damage, Error};
use crate::tables::Tables;
use crate::value::{Name, Position, Slot, Timestamp, Topic, Uid, User};
use crate::{block, chat, conflict};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum Query {
    Chat(ChatName, ChatQuery),
    Cart(CartQuery),
    Inbox(InboxQuery),
    Badge(User),
    /// The groups that a user is in.
    Groups(User),
    Conflicts {
        after: Option<Uid>,
        limit: u16,
    },
    Blocks {
        after: Option<Name>,
        limit: u16,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Reply {
    Done,
    Chat(Box<ChatView>),
    Message(MessageView),
    /// A message that this command stored, as opposed to one that it found.
    Sent(MessageView),
    Member(MemberView),
    Members(Listing<MemberView>),
    Page(Page),
    Readers(Readers),
    Changes(Changes),
    Inbox(Listing<InboxRow>),
    Badge(Badge),
    Groups(Vec<ChatName>),
    Conflicts(Listing<Conflict>),
    Blocks(Listing<BlockView>),
    Item(ItemView),
    Items(Listing<ItemView>),
    Request(RequestView),
    /// A request that this command registered, as opposed to one that it found.
    Ordered(RequestView),
    Requests(Listing<RequestView>),
    Claimed(Claimed),
    Cart(Listing<Line>),
}

impl Reply {
    /// The read that a write's reply also answers.
    pub fn echo(&self) -> Option<Query> {
        Some(match self {
            Self::Sent(message) | Self::Message(message) if !message.unsent => {
                Query::Chat(message.chat.clone(), ChatQuery::Message(message.id))
            }
            Self::Member(member) => {
                Query::Chat(member.chat.clone(), ChatQuery::Member(member.user.clone()))
            }
            Self::Chat(chat) => Query::Chat(chat.chat.clone(), ChatQuery::Chat),
            Self::Item(item) => Query::Cart(CartQuery::Item(item.item.clone())),
            Self::Ordered(request) | Self::Request(request) if request.claim.is_none() => {
                Query::Cart(CartQuery::Request(request.id))
            }
            _ => return None,
        })
    }

    /// The cart requests in a write's reply, which it may have changed along with their items.
    pub fn requests(&self) -> &[RequestView] {
        match self {
            Self::Ordered(request) | Self::Request(request) => std::slice::from_ref(request),
            Self::Claimed(claimed) => &claimed.requests,
            _ => &[],
        }
    }
}

/// The first rows of a list, and whether there are more.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Listing<T> {
    pub rows: Vec<T>,
    pub more: bool,
}

impl<T> Listing<T> {
    pub(crate) fn take(
        mut rows: impl Iterator<Item = Result<T, Damage>>,
        limit: u16,
    ) -> Result<Self, Damage> {
        let mut taken = Vec::with_capacity(limit.into());
        for row in rows.by_ref().take(limit.into()) {
            taken.push(row?);
        }
        Ok(Self { rows: taken, more: rows.next().transpose()?.is_some() })
    }

    /// The first `limit` of `rows`, after which there are `more` in any case.
    pub fn cut(mut rows: Vec<T>, more: bool, limit: u16) -> Self {
        let more = more || rows.len() > limit.into();
        rows.truncate(limit.into());
        Self { rows, more }
    }
}

impl Query {
    /// Where the answer lies, and the one topic that it depends on, if there is just one. `None`
    /// if the query has to be put to every shard.
    pub fn subject(&self) -> Option<(Slot, Option<Topic>)> {
        match self {
            Self::Chat(chat, _) => Some((chat.slot(), Some(chat.topic()))),
            Self::Cart(query) => query.subject(),
            // Blocks also end by the clock.
            Self::Blocks { .. } => Some((Slot::FIRST, None)),
            Self::Inbox(_) | Self::Badge(_) | Self::Groups(_) | Self::Conflicts { .. } => None,
        }
    }

    /// What a shard must hold before it can answer: a cursor waits like a token.
    pub fn needs(&self) -> Position {
        match self {
            Self::Chat(_, ChatQuery::Changes { since: Some(cursor), .. }) => cursor.needs(),
            _ => Position::default(),
        }
    }

    pub fn answer(&self, tables: &dyn Tables, now: Timestamp) -> Result<Reply, Error> {
        Ok(match self {
            Self::Chat(chat, query) => query.answer(tables, chat)?,
            Self::Cart(query) => query.answer(tables)?,
            Self::Inbox(query) => Reply::Inbox(query.answer(tables)?),
            Self::Badge(user) => Reply::Badge(chat::badge(tables, user)?),
            Self::Groups(user) => Reply::Groups(chat::groups(tables, user)?),
            Self::Conflicts { after, limit } => {
                Reply::Conflicts(Listing::take(conflict::open(tables, *after), *limit)?)
            }
            Self::Blocks { after, limit } => {
                Reply::Blocks(Listing::take(block::in_force(tables, after.as_ref(), now), *limit)?)
            }
        })
    }
}
