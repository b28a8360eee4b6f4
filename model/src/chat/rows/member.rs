//! A user's row in a chat.

use super::head::Head;
use super::mark::{Mark, MessageId, MessageRef};
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Latest, Position, Timestamp, User};

/// The replicated half of the row, or the piece of it that a fact adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct MemberState {
    /// Since when they are in the group. A direct chat's members need none.
    pub(crate) joined: Latest<Option<Timestamp>>,
    pub(crate) read: Mark,
    pub(crate) receipt: Mark,
    /// What the chat held when they joined it without history.
    pub(crate) before_joining: Mark,
    pub(crate) visible_after: Latest<MessageId>,
    pub(crate) muted: Latest<bool>,
    pub(crate) marked_unread: Latest<bool>,
    /// The chat's newest stamps when they hid it.
    pub(crate) hidden: Latest<Option<Position>>,
}

impl MemberState {
    pub(crate) fn merge(&mut self, other: Self) {
        self.joined.merge(other.joined);
        self.read = self.read.merged(&other.read);
        self.receipt = self.receipt.merged(&other.receipt);
        self.before_joining = self.before_joining.merged(&other.before_joining);
        self.visible_after.merge(other.visible_after);
        self.muted.merge(other.muted);
        self.marked_unread.merge(other.marked_unread);
        self.hidden.merge(other.hidden);
    }

    pub(crate) fn is_hidden(&self, head: &Head) -> bool {
        self.hidden.value.is_some_and(|seen| seen.includes(head.newest.seen()))
    }

    pub(crate) fn is_reader_of(&self, at: MessageRef) -> bool {
        self.receipt.covers(at) && !self.before_joining.covers(at)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Member {
    pub state: MemberState,
    /// The counted messages that are their own or covered, but for later corrections.
    pub accounted: i64,
    /// The number of the first correction that `accounted` lacks.
    pub corrected: u64,
    /// Their rows that are not unsent, so that an erasure can pass by a chat without a scan.
    pub authored: i64,
}

impl Member {
    pub fn key(chat: &ChatName, user: &User) -> Blob {
        Table::Member.about(chat).last_name(user).done()
    }

    pub fn user_of(key: &[u8]) -> Result<User, Damage> {
        let mut parts = Parts::of(key);
        parts.subject()?;
        parts.last_name().map(User)
    }

    /// A row for someone who has none: no correction so far concerns them.
    pub fn new(head: &Head) -> Self {
        Self { corrected: head.corrections.end, ..Self::default() }
    }

    pub fn load(
        tables: &dyn Tables,
        chat: &ChatName,
        head: &Head,
        user: &User,
    ) -> Result<Self, Damage> {
        Ok(tables.load(&Self::key(chat, user))?.unwrap_or_else(|| Self::new(head)))
    }

    /// The row of a user who has to be in the chat.
    pub fn find(
        tables: &dyn Tables,
        chat: &ChatName,
        head: &Head,
        user: &User,
    ) -> Result<Self, Error> {
        let member = Self::load(tables, chat, head, user)?;
        if member.is_in(chat, user) {
            return Ok(member);
        }
        let detail = format!("{user:?} is not a member of {chat:?}");
        // Nobody joins a direct chat, in either datacenter.
        Err(Refusal { stale: !chat.is_direct(), ..Refusal::new(Code::NotAMember, detail) }.into())
    }

    pub fn is_in(&self, chat: &ChatName, user: &User) -> bool {
        self.state.joined.value.is_some() || chat.names(user)
    }

    /// Everyone with a row, whether or not they have left, by name.
    pub fn all<'a>(
        tables: &'a dyn Tables,
        chat: &ChatName,
        after: Option<&User>,
    ) -> impl Iterator<Item = Result<(User, Self), Damage>> + use<'a> {
        let range = Table::Member.about(chat).after(after, |key, user| key.last_name(user));
        tables.decoded(range, Order::Ascending).map(|row| {
            let (key, member) = row?;
            Ok((Self::user_of(&key)?, member))
        })
    }
}
