//! What a leader has to do, and when. It lives in memory: a new leader rebuilds it from the
//! tables, and `apply` keeps it current from then on, so no queue is a scan of the tree.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::backfill::next_unfilled;
use crate::cart::Schedule;
use crate::chat::{ChatName, ChatTimers, SendForgetting};
use crate::codec::{Archive, Decode, Encode};
use crate::conflict;
use crate::damage::Damage;
use crate::shard::{Policy, Restore, Role, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Timestamp, Uid};

/// What waits in a shard, for a worker or for an operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Backlog {
    /// Cart requests waiting to start, by lane.
    pub queued: [u64; 2],
    pub in_doubt: u64,
    pub conflicts: u64,
}

#[derive(Debug, Default)]
pub struct Agenda {
    chores: BTreeSet<Uid>,
    /// Chores take turns in the order of their ids, and this one had the last.
    pub(super) last_chore: Option<Uid>,
    /// The chores that facts have just left, and that have not had a step.
    pub(super) follow_ups: Vec<Uid>,
    /// The derived table that is being filled.
    pub(crate) unfilled: Option<u8>,
    pub(crate) chats: ChatTimers,
    pub(crate) cleared_sends: SendForgetting,
    pub(crate) carts: Schedule,
    /// How many are open.
    pub(super) conflicts: u64,
    /// Everything waits for the rest of the backup.
    pub(crate) is_restoring: bool,
    /// While the clocks do not settle what time it is, nothing is deleted by age.
    pub is_time_unsettled: bool,
    /// The rows that the last batch touched, and the bytes that it logged. The next is likely to
    /// need as much room.
    pub(super) last_batch: (usize, usize),
}

impl Agenda {
    pub fn rebuild(tables: &dyn Tables) -> Result<Self, Damage> {
        let (carts, unfilled) = (Schedule::rebuild(tables)?, next_unfilled(tables)?);
        let mut agenda = Self { carts, unfilled, ..Self::default() };
        agenda.is_restoring = Restore::is_under_way(tables)?;
        for row in tables.rows(Table::Chore.key().all(), Order::Ascending) {
            agenda.chores.insert(Parts::of(&row?.0).uid()?);
        }
        for row in tables.rows(Table::Retained.key().all(), Order::Ascending) {
            let chat = ChatName::of_key(&row?.0)?;
            agenda.chats.retention.set_no_later(&chat, Timestamp::default());
        }
        agenda.conflicts =
            conflict::open(tables, None).map(|open| open.map(|_| 1)).sum::<Result<_, _>>()?;
        Ok(agenda)
    }

    pub fn backlog(&self, state: &ShardState) -> Backlog {
        let (counts, homes) = (&self.carts.counts, &state.homes);
        Backlog {
            queued: counts.queued(homes),
            in_doubt: counts.in_doubt(homes),
            conflicts: self.conflicts,
        }
    }

    /// When [`tick`](crate::tick) next has work.
    pub fn due(&self, state: &ShardState, policy: &Policy) -> Timestamp {
        if state.link.wants_reseed || self.is_restoring {
            return Timestamp::NEVER;
        }
        let carts =
            if state.role(policy) == Role::Decides { self.carts.due() } else { Timestamp::NEVER };
        let by_age = self.chats.due().min(self.cleared_sends.due);
        let by_age = if self.is_time_unsettled { Timestamp::NEVER } else { by_age };
        if self.chores.is_empty() && self.unfilled.is_none() {
            carts.min(by_age)
        } else {
            Timestamp::default()
        }
    }

    pub(super) fn track_chore(&mut self, id: Uid, unfinished: bool) {
        if unfinished {
            self.chores.insert(id);
        } else {
            self.chores.remove(&id);
        }
    }

    /// At most `count`, starting with the one whose turn it is.
    pub(super) fn next_chores(&self, count: usize) -> Vec<Uid> {
        let after = self.last_chore.map_or(Bound::Unbounded, Bound::Excluded);
        let in_turn = self.chores.range((after, Bound::Unbounded)).chain(&self.chores);
        in_turn.take(count.min(self.chores.len())).copied().collect()
    }
}
