//! One chat as it stands for one user: its place in their inbox, and what it adds to their badge.

use schemars::JsonSchema;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::chat::history::History;
use crate::chat::member::MemberView;
use crate::chat::message::{ChangesCursor, MessageView};
use crate::chat::rows::{ChatName, Head, Member, MessageId, MessageRef, Settings};
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::Tables;
use crate::value::{Bounded, Json, Name, Position, Timestamp, User, Weight};

/// The inbox lists the highest key first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct InboxKey {
    pub(super) time: Timestamp,
    pub(super) id: MessageId,
    pub(super) chat: ChatName,
}

/// An [`InboxKey`] that is no thread's. Every release reads these bytes.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct InboxCursor {
    time: Timestamp,
    id: MessageId,
    chat: Name,
}

impl From<InboxCursor> for InboxKey {
    fn from(InboxCursor { time, id, chat }: InboxCursor) -> Self {
        Self { time, id, chat: ChatName::stored(chat) }
    }
}

impl InboxKey {
    pub fn short(&self) -> Option<InboxCursor> {
        let chat = Name::clone(&self.chat);
        (!self.chat.is_thread()).then_some(InboxCursor { time: self.time, id: self.id, chat })
    }
}

impl Bounded for InboxKey {
    fn is_in_bounds(&self) -> bool {
        self.id.is_in_bounds() && self.chat.is_in_bounds()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct InboxRow {
    pub key: InboxKey,
    pub member: MemberView,
    pub last_message: Option<MessageView>,
    /// Of a thread, its parent's.
    pub chat_meta: Option<Json>,
    pub member_count: u64,
    pub version: u64,
    pub cursor: ChangesCursor,
}

impl Weight for InboxRow {
    fn weight(&self) -> usize {
        self.member.weight() + self.last_message.weight() + self.chat_meta.weight()
    }
}

/// A user's unread counts over all their chats.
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
    /// Likewise, the threads that the user follows. They add to nothing else.
    pub threads: u64,
}

impl Badge {
    fn combine(self, other: Self, each: fn(u64, u64) -> u64) -> Self {
        Self {
            unread: each(self.unread, other.unread),
            mentions: each(self.mentions, other.mentions),
            chats: each(self.chats, other.chats),
            threads: each(self.threads, other.threads),
        }
    }
}

impl std::ops::Add for Badge {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }
}

impl std::ops::Sub for Badge {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, u64::saturating_sub)
    }
}

/// What an inbox can be filtered by. Each combination is a list of its own in a heavy user's index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct List {
    pub is_thread: bool,
    pub is_hidden: bool,
    /// It has unread messages, or is marked unread.
    pub is_unread: bool,
    pub is_pinned: bool,
}

impl List {
    pub const COUNT: usize = 16;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(|number| {
            let [is_thread, is_hidden, is_unread, is_pinned] =
                [8, 4, 2, 1].map(|bit| number & bit != 0);
            Self { is_thread, is_hidden, is_unread, is_pinned }
        })
    }

    pub fn number(self) -> u8 {
        let flags = [self.is_thread, self.is_hidden, self.is_unread, self.is_pinned];
        flags.into_iter().fold(0, |number, flag| 2 * number + u8::from(flag))
    }
}

/// A chat that the user has a part in, or had.
pub(crate) struct Listed<'a> {
    pub user: &'a User,
    pub chat: ChatName,
    pub head: Head,
    pub member: Member,
    /// The last message that is not hidden from them, and its `sent_at`.
    last: Option<(MessageRef, Timestamp)>,
}

impl<'a> Listed<'a> {
    pub fn load(tables: &dyn Tables, user: &'a User, chat: ChatName) -> Result<Self, Damage> {
        let head = Head::load(tables, &chat)?;
        Self::with_head(tables, user, chat, head)
    }

    pub fn with_head(
        tables: &dyn Tables,
        user: &'a User,
        chat: ChatName,
        head: Head,
    ) -> Result<Self, Damage> {
        let member = Member::load(tables, &chat, &head, user)?;
        let last = match head.last.filter(|_| member.is_in(&chat, user)) {
            Some((at, _)) if member.state.hides(at) => History::open(tables, &chat, &head)?
                .last_shown(&member.state)?
                .and_then(|(at, message)| Some((at, message.sent?.sent_at))),
            last => last,
        };
        Ok(Self { user, chat, head, member, last })
    }

    pub fn is_in(&self) -> bool {
        self.member.is_in(&self.chat, self.user) && !self.head.is_closed
    }

    /// When it sorts, if it belongs in the user's inbox, hidden or not.
    pub fn place(&self) -> Option<(Timestamp, MessageId)> {
        let joined = self.member.state.joined.value.map(|since| (since, MessageId::NONE));
        self.last.map(|(at, sent_at)| (sent_at, at.id)).or(joined).filter(|_| self.is_in())
    }

    pub fn key(&self) -> InboxKey {
        let (time, id) = self.place().unwrap_or_default();
        InboxKey { time, id, chat: self.chat.clone() }
    }

    /// Its last changes that concern the user: to the chat itself, and to each kind of attachment.
    pub fn changed(&self) -> [Position; 3] {
        let (chat, own) = (self.head.changed, self.member.changed);
        match self.is_in() {
            true => [chat.public.join(own), chat.attached[0], chat.attached[1]],
            false => [own, Position::default(), Position::default()],
        }
    }

    /// Without counting, so as if nothing were unread.
    pub fn list(&self) -> List {
        let state = &self.member.state;
        List {
            is_thread: self.chat.is_thread(),
            is_hidden: state.is_hidden(&self.head),
            is_unread: state.marked_unread.value,
            is_pinned: state.pinned.value,
        }
    }

    /// The list that it is in, and what it adds to the badge.
    pub fn count(&self, tables: &dyn Tables) -> Result<(List, Badge), Damage> {
        let (history, state) = (History::open(tables, &self.chat, &self.head)?, &self.member.state);
        let (mut list, unread) = (self.list(), history.unread(self.user, &self.member)?);
        list.is_unread |= unread > 0;
        let rings = u64::from(list.is_unread && !list.is_hidden && !state.muted.value);
        if list.is_thread {
            return Ok((list, Badge { threads: rings, ..Badge::default() }));
        }
        let mentions =
            if unread == 0 || list.is_hidden { 0 } else { history.mentions(self.user, state)? };
        Ok((list, Badge { unread: rings * unread, mentions, chats: rings, threads: 0 }))
    }

    pub fn row(&self, tables: &dyn Tables, state: &ShardState) -> Result<InboxRow, Damage> {
        let history = History::open(tables, &self.chat, &self.head)?;
        Ok(InboxRow {
            key: self.key(),
            member: MemberView::of(&history, self.user, &self.member)?,
            last_message: MessageView::load(tables, &self.chat, self.last.map(|(at, _)| at))?,
            chat_meta: Settings::load(tables, &self.chat.parent())?.meta.value(),
            member_count: self.head.member_count(&self.chat),
            version: xxh3_64(&self.changed()[0].join(state.untracked()).to_bytes()),
            cursor: ChangesCursor::at(self.head.shown(state)),
        })
    }
}
