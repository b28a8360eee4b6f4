//! What a leader has to do, and when. It lives in memory: a new leader rebuilds it from the
//! tables, and `apply` keeps it current from then on, so no queue is a scan of the tree.

use std::collections::{BTreeMap, VecDeque};

use super::decider::Policy;
use crate::cart::Schedule;
use crate::chat::ChatName;
use crate::error::Damage;
use crate::shard::{Role, ShardState};
use crate::tables::key::{Parts, Table};
use crate::tables::{Order, Tables};
use crate::value::{Timestamp, Uid};

#[derive(Debug, Default)]
pub struct Agenda {
    chores: VecDeque<Uid>,
    /// When to look at each chat for messages past its retention.
    pub(crate) retention: Timers<ChatName>,
    pub(crate) carts: Schedule,
}

impl Agenda {
    pub fn rebuild(tables: &dyn Tables) -> Result<Self, Damage> {
        let mut agenda = Self { carts: Schedule::rebuild(tables)?, ..Self::default() };
        for row in tables.rows(Table::Chore.key().all(), Order::Ascending) {
            agenda.chores.push_back(Parts::of(&row?.0).uid()?);
        }
        for row in tables.rows(Table::Retained.key().all(), Order::Ascending) {
            let chat = ChatName(Parts::of(&row?.0).subject()?);
            agenda.retention.set_no_later(&chat, Timestamp::default());
        }
        Ok(agenda)
    }

    /// When [`Decider::tick`](crate::Decider::tick) next has work.
    pub fn due(&self, state: &ShardState, policy: &Policy) -> Timestamp {
        if state.link.wants_reseed {
            return Timestamp::NEVER;
        }
        let carts =
            if state.role(policy) == Role::Decides { self.carts.due() } else { Timestamp::NEVER };
        if self.chores.is_empty() { carts.min(self.retention.due()) } else { Timestamp::default() }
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

/// At most one time for each key. Keys with the same time come up in the order that they were set.
#[derive(Debug)]
pub(crate) struct Timers<K> {
    by_key: BTreeMap<K, (Timestamp, u64)>,
    by_time: BTreeMap<(Timestamp, u64), K>,
    sets: u64,
}

impl<K> Default for Timers<K> {
    fn default() -> Self {
        Self { by_key: BTreeMap::new(), by_time: BTreeMap::new(), sets: 0 }
    }
}

impl<K: Ord + Clone> Timers<K> {
    pub fn time_of(&self, key: &K) -> Option<Timestamp> {
        self.by_key.get(key).map(|(time, _)| *time)
    }

    pub fn set_no_later(&mut self, key: &K, time: Timestamp) {
        if self.time_of(key).is_none_or(|set| time < set) {
            self.set(key, time);
        }
    }

    pub fn set(&mut self, key: &K, time: Timestamp) {
        self.cancel(key);
        self.sets += 1;
        self.by_key.insert(key.clone(), (time, self.sets));
        self.by_time.insert((time, self.sets), key.clone());
    }

    pub fn cancel(&mut self, key: &K) {
        self.by_key.remove(key).and_then(|place| self.by_time.remove(&place));
    }

    pub fn due(&self) -> Timestamp {
        self.by_time.first_key_value().map_or(Timestamp::NEVER, |((time, _), _)| *time)
    }

    pub fn pop(&mut self, now: Timestamp) -> Option<K> {
        let key = self.by_time.first_entry().filter(|first| first.key().0 <= now)?.remove();
        self.by_key.remove(&key);
        Some(key)
    }
}
