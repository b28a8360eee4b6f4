//! Facts as push workers and live screens hear of them: without bodies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::history::History;
use super::rows::{
    ChatChange, ChatName, Head, Mark, MemberAction, MemberState, Message, MessageId, MessageRef,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Tables;
use crate::value::{Name, Position, Stamp, User};

/// What happened in a chat.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Message,
    Edited,
    Unsent,
    Merged,
    Read,
    Joined,
    Left,
    Cleared,
    ChatUpdated,
    MemberUpdated,
    Reacted,
    Unreacted,
    Pinned,
    Unpinned,
    Banned,
    Unbanned,
    /// Wraps any event of a thread.
    #[schemars(skip)]
    Thread,
}

/// Something that happened in a chat or a thread. It never holds a message's body.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "ThreadActivity")]
pub struct Event {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// Where it happened.
    pub chat: ChatName,
    #[serde(skip)]
    pub stamp: Stamp,
    /// The message; for `read`, how far the user has read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<MessageId>,
    /// Who sent, read, reacted, joined or left, or whom the change is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<User>,
    /// For `merged`: the message that `id` gave way to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<MessageId>,
    /// For `message` and `edited`: the users that it names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<User>,
    /// For `message`: it mentions everyone but its sender.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mention_all: bool,
    /// For `message`: it never counts as unread.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub silent: bool,
    /// For `read`: whether others may see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<bool>,
    /// For `reacted` and `unreacted`: its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reaction: Option<Name>,
    /// For `cleared`: what went lies at or below this id, and nothing that stays does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_to: Option<MessageId>,
}

/// An event as a stream carries it.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Wrapped<'a> {
    /// `event` happened in the thread under the message `root`.
    Thread {
        #[serde(rename = "type")]
        #[schemars(with = "String", extend("const" = "thread"))]
        kind: EventKind,
        /// The chat that the thread is in.
        chat: &'a ChatName,
        /// The message that the thread is under.
        root: MessageId,
        /// What happened there.
        event: &'a Event,
    },
    /// Something happened in a chat itself.
    #[schemars(title = "ChatEvent")]
    Chat(&'a Event),
}

impl Event {
    /// `tables` may be newer than the fact.
    pub(crate) fn of(
        tables: &dyn Tables,
        chat: ChatName,
        stamp: Stamp,
        change: ChatChange,
    ) -> Result<Option<Self>, Damage> {
        let (id, user, into, mentions, mention_all, silent, receipt, reaction, up_to) =
            Default::default();
        let kind = EventKind::Cleared;
        let bare = Self {
            kind,
            chat,
            stamp,
            id,
            user,
            into,
            mentions,
            mention_all,
            silent,
            receipt,
            reaction,
            up_to,
        };
        Ok(match change {
            ChatChange::Settings(piece) if piece.refilled_at != Position::default() => Some(bare),
            ChatChange::Settings(piece) => (piece.set_at() != Stamp::ZERO)
                .then_some(Self { kind: EventKind::ChatUpdated, ..bare }),
            ChatChange::Cleared(mark) => {
                let head = Head::load(tables, &bare.chat)?;
                let any_stays =
                    History::open(tables, &bare.chat, &head)?.holds_up_to(mark.up_to())?;
                Some(Self { up_to: mark.up_to().some().filter(|_| !any_stays), ..bare })
            }
            ChatChange::Member(user, piece, action) => {
                action.map(|action| bare.of_member(user, &piece, action))
            }
            ChatChange::Message(at, piece) => bare.of_message(at, piece),
            ChatChange::Moved(_) => None,
            ChatChange::Reaction(it) if it.is_on.stamp == Stamp::ZERO => None,
            ChatChange::Reaction(it) => {
                let kind = if it.is_on.value { EventKind::Reacted } else { EventKind::Unreacted };
                Some(Self {
                    kind,
                    id: Some(it.at.id),
                    user: Some(it.user),
                    reaction: Some(it.name),
                    ..bare
                })
            }
        })
    }

    fn of_member(self, user: User, piece: &MemberState, action: MemberAction) -> Self {
        let kind = match action {
            MemberAction::Read => EventKind::Read,
            MemberAction::Joined => EventKind::Joined,
            MemberAction::Left => EventKind::Left,
            MemberAction::Updated => EventKind::MemberUpdated,
            MemberAction::Banned => EventKind::Banned,
            MemberAction::Unbanned => EventKind::Unbanned,
        };
        let read = (kind == EventKind::Read).then_some(piece);
        let id = read.and_then(|piece| piece.read.up_to().some());
        let receipt = read.map(|piece| piece.receipt != Mark::default());
        Self { kind, id, user: Some(user), receipt, ..self }
    }

    fn of_message(self, at: MessageRef, piece: Message) -> Option<Self> {
        let (id, into) = (Some(at.id), piece.retired().map(|retired| retired.into.id));
        let mentions = piece.mentions().to_vec();
        let kind = match &piece.sent {
            // A reply that is copied to another thread was announced when it was sent.
            Some(sent) if sent.imported || at.stamp != self.stamp => return None,
            Some(sent) => {
                let (user, mention_all, silent) =
                    (Some(sent.sender.clone()), sent.mention_all, sent.silent);
                return Some(Self {
                    kind: EventKind::Message,
                    id,
                    user,
                    mentions,
                    mention_all,
                    silent,
                    ..self
                });
            }
            None if into.is_some() => EventKind::Merged,
            None if piece.is_unsent() => EventKind::Unsent,
            None if piece.edit().is_some() => EventKind::Edited,
            None if piece.pinned().value => EventKind::Pinned,
            None => EventKind::Unpinned,
        };
        Some(Self { kind, id, into, mentions, ..self })
    }

    /// The type under which a stream carries it.
    pub fn outer_kind(&self) -> EventKind {
        if self.chat.is_thread() { EventKind::Thread } else { self.kind }
    }

    pub fn wrapped(&self) -> Wrapped<'_> {
        match self.chat.root_id() {
            Some(root) => {
                Wrapped::Thread { kind: EventKind::Thread, chat: &self.chat, root, event: self }
            }
            None => Wrapped::Chat(self),
        }
    }

    /// A read without a receipt, or a change to a member's own row, is for that user's devices alone.
    pub fn is_private(&self) -> bool {
        self.receipt == Some(false) || self.kind == EventKind::MemberUpdated
    }
}
