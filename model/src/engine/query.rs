//! Questions put to one shard, and which subject answers each.

use super::carts::answer_cart;
use super::chats::answer_chat;
use super::erasure::unfinished_erasures;
use super::reply::Reply;
use crate::cart::CartQuery;
use crate::chat::{ChatName, ChatQuery, InboxQuery};
use crate::codec::{Archive, Decode, Encode};
use crate::error::Error;
use crate::tables::Tables;
use crate::value::{
    Listing, Name, PAGE_BYTES, Position, Slot, Timestamp, Topic, Uid, User, Weight,
};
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
    /// The first of the erasures that may not have reached every shard.
    Erasures,
    Blocks {
        after: Option<Name>,
        limit: u16,
    },
    /// The blocks that changed after the change with this number. Each replica has its own numbers.
    BlockChanges(Option<u64>),
}

impl Query {
    /// The query that a write's reply also answers, so that a cache can keep it.
    pub fn answered_by(reply: &Reply) -> Option<Self> {
        Some(match reply {
            Reply::Sent(message) | Reply::Message(message) if !message.unsent => {
                Self::Chat(message.chat.clone(), ChatQuery::Message(message.id))
            }
            Reply::Member(member) => {
                Self::Chat(member.chat.clone(), ChatQuery::Member(member.user.clone()))
            }
            Reply::Chat(chat) => Self::Chat(chat.chat.clone(), ChatQuery::Chat),
            Reply::Item(item) => Self::Cart(CartQuery::Item(item.item.clone())),
            Reply::Ordered(request) | Reply::Request(request) if request.claim.is_none() => {
                Self::Cart(CartQuery::Request(request.id))
            }
            _ => return None,
        })
    }

    /// Where the answer lies, and the one topic that it depends on, if there is just one. `None`
    /// if the query has to be put to every shard.
    pub fn subject(&self) -> Option<(Slot, Option<Topic>)> {
        match self {
            Self::Chat(chat, _) => Some((chat.slot(), Some(chat.topic()))),
            Self::Cart(query) => query.subject(),
            // Blocks also end by the clock.
            Self::Blocks { .. } | Self::BlockChanges(_) | Self::Erasures => {
                Some((Slot::FIRST, None))
            }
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
            Self::Chat(chat, query) => answer_chat(tables, chat, query)?,
            Self::Cart(query) => answer_cart(tables, query)?,
            Self::Inbox(query) => Reply::Inbox(query.answer(tables)?),
            Self::Badge(user) => Reply::Badge(chat::badge(tables, user)?),
            Self::Groups(user) => Reply::Groups(chat::groups(tables, user)?),
            Self::Conflicts { after, limit } => {
                let open = conflict::open(tables, *after);
                Reply::Conflicts(Listing::take_within(open, *limit, PAGE_BYTES, Weight::weight)?)
            }
            Self::BlockChanges(since) => Reply::BlockChanges(block::changes(tables, *since)?),
            Self::Erasures => Reply::Erasures(unfinished_erasures(tables)?),
            Self::Blocks { after, limit } => {
                Reply::Blocks(Listing::take(block::in_force(tables, after.as_ref(), now), *limit)?)
            }
        })
    }
}
