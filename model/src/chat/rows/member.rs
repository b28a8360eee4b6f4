//! A user's row in a chat.

use super::head::Head;
use super::mark::{Mark, MessageId, MessageRef};
use super::name::ChatName;
use super::settings::MemberRole;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Latest, Meta, Position, Stamp, Timestamp, User};

/// The replicated half of the row, or the piece of it that a fact adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct MemberState {
    /// Since when they are in the group. A direct chat's members need none.
    pub(crate) joined: Latest<Option<Timestamp>>,
    /// The newest ban, or erasure of this name, that `joined` was written in knowledge of. Joins
    /// and leaves rank by it, and only then by their stamps.
    pub(crate) joined_after: Stamp,
    /// Until when they are banned.
    pub(crate) ban: Latest<Option<Timestamp>>,
    pub(crate) read: Mark,
    pub(crate) receipt: Mark,
    /// What the chat held when they joined it without history.
    pub(crate) before_joining: Mark,
    pub(crate) visible_after: Latest<MessageId>,
    pub(crate) muted: Latest<bool>,
    pub(crate) marked_unread: Latest<bool>,
    pub(crate) pinned: Latest<bool>,
    pub(crate) meta: Meta,
    /// Without one they have the chat's default role.
    pub(crate) role: Latest<Option<MemberRole>>,
    /// The chat's newest stamps when they hid it. Every join writes this.
    pub(crate) hidden: Latest<Option<Position>>,
    /// When they joined without history. What was sent before is hidden, whenever it arrives.
    pub(crate) visible_from: Latest<Stamp>,
    /// The group's deletion, or the erasure, after which the fields from `read` to here began
    /// afresh. A piece from an earlier generation changes none of them.
    pub(crate) generation: Stamp,
    /// What was written up to here belongs to an erased holder of this name.
    pub(crate) erased: Position,
    /// The facts that began a generation or raised `erased`: a device must then page again.
    pub(crate) reset_at: Position,
}

impl MemberState {
    pub(crate) fn merge(&mut self, other: Self) {
        if other.generation > self.generation {
            let Self { joined, joined_after, ban, erased, reset_at, .. } = std::mem::take(self);
            let afresh = Self { generation: other.generation, ..Self::default() };
            *self = Self { joined, joined_after, ban, erased, reset_at, ..afresh };
        }
        if other.generation == self.generation {
            self.read = self.read.merged(&other.read);
            self.receipt = self.receipt.merged(&other.receipt);
            self.before_joining = self.before_joining.merged(&other.before_joining);
            self.visible_after.merge(other.visible_after);
            self.muted.merge(other.muted);
            self.marked_unread.merge(other.marked_unread);
            self.pinned.merge(other.pinned);
            self.meta.merge(other.meta);
            self.role.merge(other.role);
            self.hidden.merge(other.hidden);
            self.visible_from.merge(other.visible_from);
        }
        if (other.joined_after, other.joined.stamp) > (self.joined_after, self.joined.stamp) {
            (self.joined_after, self.joined) = (other.joined_after, other.joined);
        }
        // A ban that has run out is lifted under its own stamp, so that a later one stands.
        if (other.ban.stamp, other.ban.value.is_none()) > (self.ban.stamp, self.ban.value.is_none())
        {
            self.ban = other.ban;
        }
        self.erased = self.erased.join(other.erased);
        self.reset_at = self.reset_at.join(other.reset_at);

        // Each keeps its stamp, so that the merge gives the same in any order.
        self.joined.void_within(self.erased);
        self.muted.void_within(self.erased);
        self.marked_unread.void_within(self.erased);
        self.hidden.void_within(self.erased);
        self.pinned.void_within(self.erased);
        self.meta.void_within(self.erased);
        self.role.void_within(self.erased);
        self.ban.void_within(self.erased);
    }

    /// Whether this piece changes anything that other members see.
    pub(crate) fn is_public(&self) -> bool {
        self.joined.stamp.max(self.role.stamp).max(self.ban.stamp) != Stamp::ZERO
            || self.receipt != Mark::default()
            || self.erased != Position::default()
    }

    /// Whether the present holder of the name has set anything about their view of the chat.
    pub(crate) fn has_preferences(&self) -> bool {
        let flags = [self.muted.stamp, self.marked_unread.stamp, self.pinned.stamp];
        let stamps = flags.into_iter().chain([self.hidden.stamp, self.meta.stamp()]);
        stamps.into_iter().any(|stamp| !self.erased.holds(stamp))
    }

    pub(crate) fn role(&self, head: &Head) -> MemberRole {
        self.role.value.unwrap_or(head.default_role)
    }

    /// When their ban ends, if one is in force. None outlives the group's deletion.
    pub(crate) fn banned_until(&self, head: &Head, now: Timestamp) -> Option<Timestamp> {
        self.ban.value.filter(|until| *until > now && self.ban.stamp > head.disbanded)
    }

    /// The messages sent up to here are hidden from them, whatever their ids.
    pub(crate) fn hidden_through(&self) -> Position {
        self.erased.join(Position::from_fn(|_| self.visible_from.value))
    }

    /// Whether no call made for this member shows the message, or counts it as unread.
    pub(crate) fn hides(&self, at: MessageRef) -> bool {
        at.id <= self.visible_after.value || self.hidden_through().holds(at.stamp)
    }

    pub(crate) fn is_hidden(&self, head: &Head) -> bool {
        self.hidden.value.is_some_and(|seen| seen.includes(head.newest.seen()))
    }

    pub(crate) fn is_reader_of(&self, at: MessageRef) -> bool {
        self.receipt.covers(at)
            && !self.before_joining.covers(at)
            && !self.erased.holds(at.stamp)
            && at.stamp > self.visible_from.value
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
    /// The last facts about this row, but for [untracked](crate::ShardState::untracked) ones.
    pub changed: Position,
}

impl Member {
    pub fn key(chat: &ChatName, user: &User) -> Blob {
        Table::Member.about(chat).last_name(user).done()
    }

    pub fn user_of(key: &[u8]) -> Result<User, Damage> {
        let mut parts = Parts::of(key);
        parts.subject_bytes()?;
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
        Err(Self::not_in(chat, user).into())
    }

    pub fn not_in(chat: &ChatName, user: &User) -> Refusal {
        let detail = format!("{user:?} is not a member of {chat:?}");
        // Nobody joins a direct chat, in either datacenter.
        Refusal { stale: !chat.is_direct(), ..Refusal::new(Code::NotAMember, detail) }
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
