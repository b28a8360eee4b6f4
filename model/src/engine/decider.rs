//! A batch while its leader decides it.
//!
//! Each fact is applied to an overlay as soon as it is decided, so the next command in the batch
//! sees it. The rules themselves are free functions, which are handed a [`Decider`].

use super::agenda::{Agenda, Backlog};
use super::entry::{Entry, Kind, Record, Records};
use super::fact::{Change, Fact};
use super::ledger::Ledger;
use super::note::Note;
use crate::cart::{CartChange, CartDecider, CartNote, Schedule};
use crate::chat::{ChatChange, ChatDecider, ChatName, ChatNote, ChatTimers};
use crate::damage::Damage;
use crate::shard::{Context, Effects, Policy, Role, ShardState, SyncState};
use crate::tables::Tables;
use crate::value::{Position, Stamp, Timestamp};

pub struct Decider<'a> {
    ledger: Ledger<'a>,
    policy: &'a Policy,
    now: Timestamp,
    pub(super) is_caught_up: bool,
    /// What the batch's log entry will hold.
    records: Records,
    before: Position,
}

impl<'a> Decider<'a> {
    pub fn open(
        tables: &'a dyn Tables,
        agenda: &'a mut Agenda,
        policy: &'a Policy,
        now: Timestamp,
    ) -> Result<Self, Damage> {
        agenda.carts.set_time(now);
        let mut ledger = Ledger::open(tables)?;
        let (rows, bytes) = std::mem::take(&mut agenda.last_batch);
        ledger.batch.overlay.reserve(rows);
        ledger.agenda = Some(agenda);
        let before = ledger.batch.state.position();
        Ok(Self {
            ledger,
            policy,
            now,
            before,
            is_caught_up: true,
            records: Records::with_capacity(bytes),
        })
    }

    /// Logs and applies a fact of this datacenter, under the next stamp.
    pub(crate) fn emit(&mut self, change: Change) -> Result<(), Damage> {
        let stamp = self.stamp();
        self.records.push(Kind::Own, stamp, &change);
        self.ledger.apply(Kind::Own, Fact { stamp, change })
    }

    /// Logs and applies a fact that was decided elsewhere. `record` is its encoded form.
    pub(crate) fn adopt(
        &mut self,
        kind: Kind,
        record: Record<'_>,
        fact: Fact,
    ) -> Result<(), Damage> {
        self.records.copy(kind, record);
        self.ledger.apply(kind, fact)
    }

    pub(crate) fn note(&mut self, note: Note) -> Result<(), Damage> {
        self.records.push(Kind::Note, Stamp::ZERO, &note);
        self.ledger.note(note)
    }

    pub(super) fn agenda(&mut self) -> &mut Agenda {
        self.ledger.agenda.as_mut().expect("a decider is opened with an agenda")
    }

    /// Whether the clocks disagree, so that a stamp made now may be far off.
    pub(crate) fn is_time_unsettled(&mut self) -> bool {
        self.agenda().is_time_unsettled
    }

    pub fn backlog(&mut self) -> Backlog {
        let state = *self.state();
        self.agenda().backlog(&state)
    }

    pub fn state(&self) -> &ShardState {
        &self.ledger.batch.state
    }

    pub fn role(&self) -> Role {
        self.state().role(self.policy)
    }

    /// How many facts the batch holds so far; [`Touched`](crate::Touched) counts alike.
    pub fn facts(&self) -> u32 {
        self.ledger.batch.facts
    }

    pub(super) fn rows_touched(&self) -> usize {
        self.ledger.batch.overlay.touched()
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes()
    }

    /// The entry to propose and what replaying it will do, unless nothing was written.
    pub fn close(mut self) -> Result<Option<(Entry, Effects)>, Damage> {
        if self.records.is_empty() {
            return Ok(None);
        }
        self.ledger.update_outdated()?;
        self.agenda().last_batch = (self.rows_touched(), self.bytes());
        Ok(Some((Entry::new(self.before, self.state().held, &self.records), self.ledger.close()?)))
    }
}

impl Context for Decider<'_> {
    fn tables(&self) -> &dyn Tables {
        self.ledger.batch.tables()
    }

    fn state(&self) -> &ShardState {
        Decider::state(self)
    }

    fn policy(&self) -> &Policy {
        self.policy
    }

    fn now(&self) -> Timestamp {
        self.now
    }

    fn is_caught_up(&self) -> bool {
        self.is_caught_up
    }
}

impl ChatDecider for Decider<'_> {
    fn emit(&mut self, chat: &ChatName, change: ChatChange) -> Result<(), Damage> {
        Decider::emit(self, Change::Chat(chat.clone(), change))
    }

    fn note(&mut self, note: ChatNote) -> Result<(), Damage> {
        Decider::note(self, Note::Chat(note))
    }

    fn timers(&mut self) -> &mut ChatTimers {
        &mut self.agenda().chats
    }
}

impl CartDecider for Decider<'_> {
    fn emit(&mut self, change: CartChange) -> Result<(), Damage> {
        let (sync, keeps_undo) = (self.state().sync, self.policy.failover_after.is_some());
        // Followers have no policy to go by.
        if sync.keeps_undo != keeps_undo {
            Decider::note(self, Note::Sync(SyncState { keeps_undo, ..sync }))?;
        }
        Decider::emit(self, Change::Cart(change))
    }

    fn note(&mut self, note: CartNote) -> Result<(), Damage> {
        Decider::note(self, Note::Cart(note))
    }

    fn schedule(&mut self) -> &mut Schedule {
        &mut self.agenda().carts
    }

    fn batch_bytes(&self) -> usize {
        self.bytes()
    }
}
