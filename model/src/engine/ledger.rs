//! `apply`: the one path from records to rows, for leaders, followers, recovery, the other
//! datacenter and a restore alike.

use super::agenda::Agenda;
use super::backfill::{fill, next_unfilled};
use super::entry::{Entry, Kind};
use super::fact::{Change, Fact};
use super::note::{Chore, Note};
use crate::cart::{ForgottenRange, RowId, Schedule};
use crate::chat::{Erased, FollowUp, OutdatedEntries};
use crate::codec::Stored;
use crate::conflict::About;
use crate::damage::Damage;
use crate::shard::{
    Batch, ConflictUpdate, Effects, Filled, Home, LinkState, Restore, SyncMode, SyncState,
    tail_after, void_key,
};
use crate::tables::{Order, Table, Tables};
use crate::value::{Position, Stamp, Topic, Uid};
use crate::{block, cart, chat, conflict};

pub struct Ledger<'a> {
    pub(super) batch: Batch<'a>,
    /// Only a leader keeps one.
    pub(super) agenda: Option<&'a mut Agenda>,
    outdated: OutdatedEntries,
}

impl<'a> Ledger<'a> {
    pub fn open(tables: &'a dyn Tables) -> Result<Self, Damage> {
        Ok(Self { batch: Batch::open(tables)?, agenda: None, outdated: OutdatedEntries::default() })
    }

    pub fn replay(&mut self, entry: &Entry) -> Result<(), Damage> {
        for record in entry.records() {
            let record = record?;
            match record.kind {
                Kind::Note => self.note(Note::decode(record.body)?)?,
                kind => self.apply(kind, record.fact()?)?,
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, kind: Kind, Fact { stamp, change }: Fact) -> Result<(), Damage> {
        let (batch, agenda) = (&mut self.batch, self.agenda.as_deref_mut());
        batch.facts += 1;
        batch.state.clock = batch.state.clock.max(stamp);
        if kind == Kind::Own {
            let held = &mut batch.state.held[stamp.origin()];
            held.stamp = stamp;
            held.count += 1;
        }
        let is_about_carts = match &change {
            Change::Cart(change) => RowId::of(change).is_some(),
            other => matches!(other, Change::Home(_)),
        };
        if is_about_carts && kind != Kind::Imported {
            batch.state.carts_at = batch.state.carts_at.join(Position::of(stamp));
        }
        match change {
            Change::Nothing | Change::ExportStart { .. } | Change::Granted(_) => {}
            Change::Chat(chat, change) => {
                let (timers, is_logged) =
                    (agenda.map(|agenda| &mut agenda.chats), kind != Kind::Imported);
                let aftermath = chat::apply(
                    batch,
                    timers,
                    &mut self.outdated,
                    &chat,
                    (stamp, is_logged),
                    change,
                )?;
                self.update_conflicts(aftermath.conflicts, About::Chat)?;
                self.add_follow_ups(aftermath.follow_ups);
            }
            Change::Cart(change) => {
                match kind {
                    Kind::Own => cart::log_own(batch, stamp, &change)?,
                    _ => cart::log_foreign(batch, &change),
                }
                let conflicts = cart::apply(batch, agenda.map(|agenda| &mut agenda.carts), change)?;
                self.update_conflicts(conflicts, About::Cart)?;
            }
            Change::Watermark(through) => self.forget(ForgottenRange::up_to(through))?,
            Change::Forgotten(range) => self.forget(range)?,
            Change::Swept(swept) => block::sweep(batch, &swept, stamp)?,
            Change::Home(home) => self.merge_home(home),
            Change::Lost(lost) => {
                batch.state.lost = batch.state.lost.merged(lost);
                batch.touched.everything = true;
            }
            Change::Erased(user, piece) => chat::merge_erased(batch, &user, piece)?,
            Change::Block(block) => block::apply(batch, block)?,
            Change::Dismissal(dismissal) => {
                conflict::dismiss(batch, agenda.map(|agenda| &mut agenda.conflicts), dismissal)?;
            }
        }
        Ok(())
    }

    fn merge_home(&mut self, home: Home) {
        let (forced, state) = (self.batch.state.homes.last_forced, &mut self.batch.state);
        if home > state.homes.current {
            state.sync.enter(SyncMode::Waits);
        }
        self.batch.touched.everything |= state.homes.merge(home);
        if state.homes.last_forced != forced {
            // The old home was last heard of over the link, or in the backup that is being restored.
            let heard =
                [state.held[home.datacenter.other()].stamp, state.link.seen_in_exports.latest()];
            let last = heard.into_iter().filter(|stamp| *stamp != Stamp::ZERO).min();
            let audit = Chore::AuditOrders(last.unwrap_or_default(), Vec::new());
            self.set_chore(audit.id(), Some(audit));
        }
    }

    fn add_follow_ups(&mut self, follow_ups: Vec<FollowUp>) {
        follow_ups.into_iter().for_each(|it| self.follow_up_with(Chore::FollowUp(it)));
    }

    fn follow_up_with(&mut self, chore: Chore) {
        let id = chore.id();
        self.set_chore(id, Some(chore));
        if let Some(agenda) = &mut self.agenda {
            agenda.follow_ups.push(id);
        }
    }

    fn set_chore(&mut self, id: Uid, chore: Option<Chore>) {
        if let Some(agenda) = &mut self.agenda {
            agenda.track_chore(id, chore.is_some());
        }
        self.batch.overlay.set(Table::Chore.key().uid(id).done(), chore.as_ref());
    }

    fn forget(&mut self, range: ForgottenRange) -> Result<(), Damage> {
        let schedule = self.agenda.as_deref_mut().map(|agenda| &mut agenda.carts);
        let conflicts = cart::forget(&mut self.batch, schedule, range)?;
        self.update_conflicts(conflicts, About::Cart)
    }

    fn update_conflicts<K>(
        &mut self,
        updates: Vec<ConflictUpdate<K>>,
        about: fn(K) -> About,
    ) -> Result<(), Damage> {
        let count = self.agenda.as_deref_mut().map(|agenda| &mut agenda.conflicts);
        conflict::update(&mut self.batch, count, updates, about)
    }

    pub(super) fn note(&mut self, note: Note) -> Result<(), Damage> {
        let state = &mut self.batch.state;
        match note {
            Note::Holds(origin, tally) => {
                state.held[origin] = tally;
                state.clock = state.clock.max(tally.stamp);
            }
            Note::Clock(stamp) => state.clock = state.clock.max(stamp),
            Note::Replicas(count) => state.replicas = Some(count),
            Note::Backfill { table, rows } => {
                let follow_ups = fill(&mut self.batch, table, rows as usize)?;
                self.add_follow_ups(follow_ups);
                if let Some(agenda) = &mut self.agenda {
                    agenda.unfilled = next_unfilled(self.batch.tables())?;
                }
            }
            Note::Restore(restore) => {
                if let Some(agenda) = &mut self.agenda {
                    agenda.is_restoring = restore.is_unfinished();
                }
                self.batch.touched.everything = true;
                self.batch.overlay.put(Restore::key(), &restore);
            }
            Note::Erasing(user, call) => {
                self.batch.overlay.set(Table::Erasing.key().last_name(&user).done(), call.as_ref());
                self.batch.touch(Topic::ERASURES);
            }
            Note::ForgetSends(after, through) => {
                chat::forget_sends(&mut self.batch, after, through)?
            }
            Note::Reseed(progress) => {
                self.batch.overlay.set(Table::Reseed.key().done(), progress.as_ref());
            }
            Note::Link(link) => self.set_link(link)?,
            Note::Sync(sync) => self.set_sync(sync)?,
            Note::Yield { to, cut, through } => self.yield_to(to, cut, through)?,
            Note::Split(half) => {
                (state.lineage.half, state.lineage.split_at) = (Some(half), state.clock);
                self.batch.overlay.put(Filled::key(Table::InboxEntry), &Filled::Nothing);
                self.batch.touched.everything = true;
            }
            Note::WantShards(count) => state.lineage.wanted = count,
            Note::Chore(id, chore) => self.set_chore(id, chore),
            Note::Cart(note) => {
                let schedule = self.agenda.as_deref_mut().map(|agenda| &mut agenda.carts);
                cart::apply_note(&mut self.batch, schedule, note)?;
            }
            Note::Chat(note) => chat::apply_note(&mut self.batch, note)?,
        }
        Ok(())
    }

    /// Also deletes the frames from a snapshot that the peer has now confirmed.
    fn set_link(&mut self, link: LinkState) -> Result<(), Damage> {
        let settled = self.batch.state.settled();
        let was = std::mem::replace(&mut self.batch.state.link, link);
        cart::trim_undo(&mut self.batch, settled)?;
        self.batch.touched.everything |=
            (was.wants_reseed, was.events_from) != (link.wants_reseed, link.events_from);
        let shipped = tail_after(was.confirmed.stamp).start..tail_after(link.confirmed.stamp).start;
        let rows: Vec<_> = self.batch.tables().rows(shipped, Order::Ascending).collect();
        for row in rows {
            self.batch.overlay.delete(row?.0);
        }
        Ok(())
    }

    fn set_sync(&mut self, sync: SyncState) -> Result<(), Damage> {
        let settled = self.batch.state.settled();
        self.batch.state.sync = sync;
        cart::trim_undo(&mut self.batch, settled)
    }

    fn yield_to(&mut self, to: Option<Home>, cut: Stamp, through: Stamp) -> Result<(), Damage> {
        let (sync, cut) = (self.batch.state.sync, cut.max(self.batch.state.settled()));
        if sync.keeps_undo && sync.last_written > cut {
            let undone = cart::undo(&mut self.batch, cut)?;
            self.update_conflicts(undone.conflicts, About::Cart)?;
            self.batch.overlay.put(void_key(through), &cut);
            self.batch.touched.everything = true;
            for user in undone.users {
                if Erased::load(self.batch.tables(), &user)? != Erased::default() {
                    self.follow_up_with(Chore::EraseCarts(user, Vec::new()));
                }
            }
            if let Some(agenda) = &mut self.agenda {
                let now = agenda.carts.now();
                agenda.carts = Schedule::rebuild(self.batch.tables())?;
                agenda.carts.set_time(now);
            }
        }
        let released = sync.released.max(through);
        let yielded = to.map_or(sync.yielded, |home| home.stamp);
        self.set_sync(SyncState { yielded, released, breaks: sync.breaks + 1, ..sync })?;
        to.into_iter().for_each(|home| self.learn_of(home));
        Ok(())
    }

    /// Takes in a home whose fact has yet to arrive. Nothing fences us once we have yielded, so no
    /// late greeting may make us the home again.
    fn learn_of(&mut self, home: Home) {
        self.merge_home(home);
        let state = &mut self.batch.state;
        state.clock = state.clock.max(home.stamp);
        // By this the peer would notice if it lost that fact.
        state.link.seen_in_exports = state.link.seen_in_exports.join(Position::of(home.stamp));
    }

    /// Brings up to date the derived rows that wait for the end of a batch.
    pub(super) fn update_outdated(&mut self) -> Result<(), Damage> {
        std::mem::take(&mut self.outdated).update(&mut self.batch)
    }

    pub fn close(mut self) -> Result<Effects, Damage> {
        self.update_outdated()?;
        Ok(self.batch.close())
    }
}
