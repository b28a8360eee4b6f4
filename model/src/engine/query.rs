//! Questions put to one shard, and which subject answers each.

use super::carts::answer_cart;
use super::chats::answer_chat;
use super::erasure::unfinished_erasures;
use super::reply::Reply;
use crate::cart::CartQuery;
use crate::chat::{
    ChatName, ChatQuery, InboxQuery, MemberView, MessageView, SentQuery, UserChangesQuery,
};
use crate::codec::{Archive, Decode, Encode};
use crate::error::Error;
use crate::shard::ShardState;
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
    UserChanges(Box<UserChangesQuery>),
    Sent(SentQuery),
    Chats {
        after: Option<ChatName>,
        limit: u16,
    },
    /// The groups that a user is in, and the threads that they follow.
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
            // A caller names a thread by its root's id alone, so no later query would match.
            Reply::Sent(MessageView { chat, .. })
            | Reply::Message(MessageView { chat, .. })
            | Reply::Member(MemberView { chat, .. })
                if chat.is_thread() =>
            {
                return None;
            }
            Reply::Sent(message) | Reply::Message(message) if !message.unsent => {
                Self::Chat(message.chat.clone(), ChatQuery::message(message.id))
            }
            Reply::Member(member) => {
                Self::Chat(member.chat.clone(), ChatQuery::Member(member.user.clone()))
            }
            Reply::Chat(chat) => Self::Chat(chat.chat.clone(), ChatQuery::Chat),
            Reply::Item(item) => Self::Cart(CartQuery::Item(item.item.clone())),
            Reply::Registered(request) | Reply::Request(request) if request.claim.is_none() => {
                Self::Cart(CartQuery::Request(request.id))
            }
            _ => return None,
        })
    }

    /// Where the answer lies, and the one topic that it depends on, if there is just one. `None`
    /// if the query has to be put to every shard.
    pub fn subject(&self) -> Option<(Slot, Option<Topic>)> {
        match self {
            // Bans also end by the clock.
            Self::Chat(chat, ChatQuery::Bans { .. }) => Some((chat.slot(), None)),
            Self::Chat(chat, _) => Some((chat.slot(), Some(chat.topic()))),
            Self::Cart(query) => query.subject(),
            // Blocks also end by the clock.
            Self::Blocks { .. } | Self::BlockChanges(_) | Self::Erasures => {
                Some((Slot::FIRST, None))
            }
            Self::Inbox(_) | Self::Badge(_) | Self::Groups(_) | Self::Conflicts { .. } => None,
            Self::UserChanges(_) | Self::Sent(_) | Self::Chats { .. } => None,
        }
    }

    /// Whether its answer may show a cart write, and so has to wait until that is confirmed.
    pub fn shows_carts(&self) -> bool {
        matches!(self, Self::Cart(_) | Self::Conflicts { .. })
    }

    /// What a shard must hold before it can answer: a cursor waits like a token.
    pub fn needs(&self) -> Position {
        match self {
            Self::Chat(_, ChatQuery::Changes { since: Some(cursor), .. }) => cursor.needs(),
            Self::UserChanges(query) => query.needs(),
            _ => Position::default(),
        }
    }

    /// The reply, and the position that it draws on. For one about a chat or a user that is the last
    /// change to those chats, so that a token made of it waits for no stranger's write.
    pub fn answer(
        &self,
        tables: &dyn Tables,
        state: &ShardState,
        now: Timestamp,
    ) -> Result<(Reply, Position), Error> {
        let reply = match self {
            Self::Chat(chat, query) => return answer_chat(tables, state, (chat, query), now),
            Self::Inbox(query) => {
                return Ok(query
                    .answer(tables, state)
                    .map(|(page, at)| (Reply::Inbox(page), at))?);
            }
            Self::Badge(user) => {
                return Ok(chat::badge(tables, state, user)
                    .map(|(badge, at)| (Reply::Badge(badge), at))?);
            }
            Self::UserChanges(query) => {
                let (changes, shown) = query.answer(tables, state)?;
                return Ok((Reply::UserChanges(Box::new(changes)), shown));
            }
            Self::Sent(query) => {
                return Ok(query
                    .answer(tables, state)
                    .map(|(page, at)| (Reply::SentMessages(page), at))?);
            }
            Self::Chats { after, limit } => {
                Reply::Chats(chat::chats(tables, after.as_ref(), *limit)?)
            }
            Self::Cart(query) => {
                return Ok((answer_cart(tables, state, query, now)?, state.carts_shown()));
            }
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
        };
        Ok((reply, state.position()))
    }
}
