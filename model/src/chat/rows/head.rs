//! A chat's head: its counters, and the bounds that keep scans short.

use std::ops::Range;

use super::mark::{Mark, MessageId, MessageRef, Reach};
use super::name::ChatName;
use super::settings::MemberRole;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::ShardState;
use crate::tables::{Blob, Table, Tables};
use crate::value::{ByOrigin, Origin, Position, Span, Stamp, Timestamp, User};

/// Derived from the chat's other rows, but for `cleared` and `cleared_at`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Head {
    /// Each origin's highest id and stamp, counting messages that are gone or only spoken of.
    pub newest: Mark,
    /// No message has a lower id, and no journal row a lower stamp. Scans start here, and so
    /// never cross what was cleared.
    pub floor: Mark,
    /// The stamp of the last message that is listed as late.
    pub late: Position,
    /// The stamp of the last message that came in id order.
    pub in_order: Position,
    /// All that any member has read.
    pub marked: Mark,
    /// Each cleared reach that no other includes: merging them would clear what nobody did.
    pub cleared: ByOrigin<Vec<Reach>>,
    pub cleared_at: Position,
    /// Rows that pages show.
    pub live: u64,
    /// Live rows that are not silent.
    pub counted: u64,
    /// Counted rows that mention someone.
    pub mentioning: u64,
    /// Rows that pages skip.
    pub dead: u64,
    pub members: u64,
    /// The numbers of the corrections that are still kept.
    pub corrections: Range<u64>,
    /// The live row with the highest id, and its `sent_at`.
    pub last: Option<(MessageRef, Timestamp)>,
    /// Some id is not its message's stamp, so two messages might share an id.
    pub chosen_ids: bool,
    /// Whether the chat has a row of gaps.
    pub gapped: bool,
    /// Whether it has ever had a row in the index of twins.
    pub twinned: bool,
    /// Whether any of its messages has ever had something [`Attached`](super::Attached).
    pub has_attached: bool,
    /// Whether it has ever had a message that mentions everyone.
    pub has_mention_all: bool,
    pub changed: Changed,
    /// The heavy members whose inbox index every batch here brings up to date.
    pub heavy: Vec<User>,
    /// The rest are copies of its settings.
    pub retention: Span,
    pub default_role: MemberRole,
    pub disbanded: Stamp,
    pub is_closed: bool,
}

/// The last facts that changed a chat, but for [untracked](crate::ShardState::untracked) ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Changed {
    /// In any way, also in private and in its threads.
    pub any: Position,
    /// In a way that concerns every member: a message, the settings, the membership or a receipt.
    pub public: Position,
    /// By [`Attachment`](super::Attachment).
    pub attached: [Position; 2],
}

impl Head {
    pub fn key(chat: &ChatName) -> Blob {
        Table::Head.about(chat).done()
    }

    pub fn load(tables: &dyn Tables, chat: &ChatName) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(chat))
    }

    /// The head of a chat that a caller named. A direct chat always exists, as does a message's thread.
    pub fn find(tables: &dyn Tables, chat: &ChatName) -> Result<Self, Error> {
        match tables.load(&Self::key(chat))? {
            Some(head) => Ok(head),
            None if !chat.is_group() => Ok(Self::default()),
            None => {
                let detail = format!("there is no group {chat:?}; a PUT creates it");
                Err(Refusal::missing(Code::ChatNotFound, detail).into())
            }
        }
    }

    /// The position that an answer about this chat draws on, which leaves out other chats' writes.
    pub fn shown(&self, state: &ShardState) -> Position {
        self.changed.any.join(state.untracked())
    }

    pub fn member_count(&self, chat: &ChatName) -> u64 {
        self.members + chat.direct_members().count() as u64
    }

    /// The mark of a read to the end. A group that was deleted may start its ids over, so there the
    /// ids that it once had are left out.
    pub fn everything(&self) -> Mark {
        if self.disbanded == Stamp::ZERO {
            return self.newest;
        }
        self.newest.clipped(self.last_id())
    }

    /// The highest id that pages show.
    pub fn last_id(&self) -> MessageId {
        self.last.map_or(MessageId::NONE, |(at, _)| at.id)
    }

    /// The clears that give another copy of the chat this head's `cleared` and `cleared_at`.
    pub fn clears(&self) -> Vec<(Stamp, Mark)> {
        let mut clears = Vec::new();
        for origin in Origin::BOTH {
            for reach in &self.cleared[origin] {
                let mut mark = Mark::default();
                mark[origin] = *reach;
                clears.push((Stamp::ZERO, mark));
            }
            if self.cleared_at[origin] != Stamp::ZERO {
                clears.push((self.cleared_at[origin], Mark::default()));
            }
        }
        clears
    }

    pub fn is_cleared(&self, at: MessageRef) -> bool {
        self.cleared[at.origin()].iter().any(|reach| reach.covers(at))
    }

    /// Returns whether `reach` may cover anything that was not cleared before.
    pub fn clear(&mut self, origin: Origin, reach: Reach) -> bool {
        let cleared = &mut self.cleared[origin];
        if reach == Reach::default() || cleared.iter().any(|other| other.includes(reach)) {
            return false;
        }
        cleared.retain(|other| !reach.includes(*other));
        cleared.push(reach);
        cleared.sort();
        true
    }
}
