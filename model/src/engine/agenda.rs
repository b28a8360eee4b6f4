//! What a leader has to do, and when. It lives in memory: a new leader rebuilds it from the
//! tables, and `apply` keeps it current from then on, so no queue is a scan of the tree.

use std::collections::VecDeque;

use super::backfill::next_unfilled;
use crate::cart::Schedule;
use crate::chat::{ChatName, SendForgetting};
use crate::damage::Damage;
use crate::shard::{Policy, Restore, Role, ShardState, Timers};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Timestamp, Uid};

#[derive(Debug, Default)]
pub struct Agenda {
    chores: VecDeque<Uid>,
    /// The derived table that is being filled.
    pub(crate) unfilled: Option<u8>,
    /// When to look at each chat for messages past its retention.
    pub(crate) retention: Timers<ChatName>,
    pub(crate) cleared_sends: SendForgetting,
    pub(crate) carts: Schedule,
    /// Everything waits for the rest of the backup.
    pub(crate) is_restoring: bool,
    /// While the clocks do not settle what time it is, nothing is deleted by age.
    pub is_time_unsettled: bool,
}

impl Agenda {
    pub fn rebuild(tables: &dyn Tables) -> Result<Self, Damage> {
        let (carts, unfilled) = (Schedule::rebuild(tables)?, next_unfilled(tables)?);
        let mut agenda = Self { carts, unfilled, ..Self::default() };
        agenda.is_restoring = Restore::is_under_way(tables)?;
        for row in tables.rows(Table::Chore.key().all(), Order::Ascending) {
            agenda.chores.push_back(Parts::of(&row?.0).uid()?);
        }
        for row in tables.rows(Table::Retained.key().all(), Order::Ascending) {
            let chat = ChatName(Parts::of(&row?.0).subject()?);
            agenda.retention.set_no_later(&chat, Timestamp::default());
        }
        Ok(agenda)
    }

    /// When [`tick`](crate::tick) next has work.
    pub fn due(&self, state: &ShardState, policy: &Policy) -> Timestamp {
        if state.link.wants_reseed || self.is_restoring {
            return Timestamp::NEVER;
        }
        let carts =
            if state.role(policy) == Role::Decides { self.carts.due() } else { Timestamp::NEVER };
        let by_age = self.retention.due().min(self.cleared_sends.due);
        let by_age = if self.is_time_unsettled { Timestamp::NEVER } else { by_age };
        if self.chores.is_empty() && self.unfilled.is_none() {
            carts.min(by_age)
        } else {
            Timestamp::default()
        }
    }

    /// Chores take turns: one that has made a step goes to the back.
    pub(crate) fn track_chore(&mut self, id: Uid, unfinished: bool) {
        self.chores.retain(|chore| *chore != id);
        self.chores.extend(unfinished.then_some(id));
    }

    pub(crate) fn next_chore(&self) -> Option<Uid> {
        self.chores.front().copied()
    }
}
