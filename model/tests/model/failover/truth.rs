//! What the simulation knows apart from the sites' own account, and what must hold at every moment.
//!
//! A forced home gives up the promises about earlier writes and makes them anew. So each promise is
//! about the writes and sites that have the same last forced home.

use std::collections::{BTreeMap, BTreeSet};

use kidoku_model::cart::CartChange;
use kidoku_model::sites::sync::Holders;
use kidoku_model::{Change, Entry, Fact, Home, Kind, Origin, Role, ShardState, Stamp, SyncMode};

use super::split::half;
use super::traffic::Answer;
use super::world::World;

/// Batches in which a home changed carts, each by its first such fact.
pub type Writes = BTreeSet<Stamp>;

#[derive(Default)]
pub struct Truth {
    writes: BTreeMap<Stamp, Write>,
    /// The writes that are in each site's rows.
    pub holds: [Writes; 2],
    pub shown: Writes,
    /// Every fact that either site made.
    pub facts: BTreeMap<Stamp, Fact>,
    /// The cart facts past a cut, once their site has heard of it.
    pub void: BTreeSet<Stamp>,
    /// The cut of each takeover, by its stamp.
    cuts: BTreeMap<Stamp, Stamp>,
    /// The forced homes that lost to a later home of which they knew nothing, and so promise nothing.
    overruled: BTreeSet<Home>,
    /// Whether a site has lost a disk since the cluster was last healed.
    pub is_mending: [bool; 2],
    pub has_lost: bool,
    /// Whether shown writes were lost in a way that nobody could notice.
    pub has_lost_unnoticed: bool,
    pub was_forced: bool,
    /// Whether the shard may be split, so that only one half's facts count as writes.
    pub follows_half: bool,
}

struct Write {
    forced: Home,
    /// What its site held when it decided it.
    basis: Writes,
}

fn changes_a_cart(fact: &Fact) -> bool {
    use CartChange::*;
    matches!(fact.change, Change::Cart(Item(..) | Request(..) | Restock(..) | Order(..)))
}

impl Truth {
    pub fn show(&mut self, answer: &Answer) {
        let births = answer.requests.iter().map(|request| &request.born);
        for stamp in births.chain(&answer.events).chain(&answer.basis) {
            assert!(!self.void.contains(stamp), "shown, though void: {:?}", self.facts[stamp]);
        }
        for stamp in &answer.basis {
            let write = &self.writes[stamp];
            if write.forced != answer.forced || self.shown.contains(stamp) {
                continue;
            }
            let is_promised = !self.overruled.contains(&write.forced);
            for other in self.shown_under(write.forced).filter(|_| is_promised) {
                let is_one_history =
                    write.basis.contains(other) || self.writes[other].basis.contains(stamp);
                assert!(is_one_history, "two homes showed writes: {stamp:?} and {other:?}");
            }
            self.shown.insert(*stamp);
        }
    }

    fn shown_under(&self, forced: Home) -> impl Iterator<Item = &Stamp> {
        // One that went with the only disk that held it has to show as a forced home instead.
        let survives = |stamp| self.holds.iter().any(|holds| holds.contains(stamp));
        self.shown
            .iter()
            .filter(move |stamp| self.writes[*stamp].forced == forced && survives(*stamp))
    }

    pub fn assert_holds_all(&self, at: usize, forced: Home, why: &str) {
        let lacked =
            self.shown.difference(&self.holds[at]).find(|it| self.writes[it].forced == forced);
        assert!(
            lacked.is_none() || self.overruled.contains(&forced),
            "site {at} {why}, but lacks the shown write {lacked:?}"
        );
    }
}

impl World {
    /// Takes in the entries from `logged` on, which a site has just committed.
    pub fn observe(&mut self, at: usize, before: &ShardState, logged: usize) {
        let (datacenter, truth, origin) =
            (&self.datacenters[at], &mut self.truth, Origin::BOTH[at]);
        let (state, sync) = (&datacenter.state, datacenter.state.sync);
        if sync.granted != before.sync.granted {
            truth.cuts.insert(sync.granted.home.stamp, before.held[origin.other()].stamp);
        }
        let has_yielded = sync.yielded != before.sync.yielded;
        let is_own_past = |stamp: &Stamp, cut| stamp.origin() == origin && *stamp > cut;
        // Only force or a lost disk can have settled anything past a cut.
        let settled = before.sync.released.max(before.link.confirmed.stamp);
        if has_yielded {
            let excused = if truth.was_forced || truth.has_lost { settled } else { Stamp::ZERO };
            let cut = truth.cuts[&sync.yielded].max(excused);
            // This batch may have made some before it yielded, and others after.
            let records = datacenter.site.log.iter().flat_map(Entry::records).map(Result::unwrap);
            let own = records.filter(|it| it.kind == Kind::Own && it.stamp <= sync.released);
            let void = own.filter(|it| is_own_past(&it.stamp, cut)).map(|it| it.fact().unwrap());
            truth.void.extend(void.filter(changes_a_cart).map(|fact| fact.stamp));
            truth.holds[at].retain(|stamp| !is_own_past(stamp, cut));
        }
        // An old copy gives up what it has no confirmation of.
        if state.link.wants_reseed && sync.released != before.sync.released && sync.keeps_undo {
            let has_undone = self.datacenters[1 - at].state.held[origin].stamp > sync.released;
            truth.holds[at].retain(|stamp| !has_undone || !is_own_past(stamp, settled));
        }
        // What a forced home had not shown, it shows under its own promise.
        let forced = state.homes.last_forced;
        if forced != before.homes.last_forced && forced.stamp.origin() == origin {
            for stamp in truth.holds[at].difference(&truth.shown).filter(|it| it.origin() == origin)
            {
                truth.writes.get_mut(stamp).unwrap().forced = forced;
            }
        }
        if forced != before.homes.last_forced && forced < before.homes.current {
            truth.overruled.insert(forced);
        }
        let decides = !has_yielded && before.role(&datacenter.site.policy) == Role::Decides;
        for entry in &datacenter.site.log[logged..] {
            let mut is_first = decides;
            for record in entry.records().map(Result::unwrap) {
                let stamp = record.stamp;
                if record.kind == Kind::Received {
                    assert!(!truth.void.contains(&stamp), "shipped, though void: {stamp:?}");
                    truth.holds[at].extend(truth.writes.contains_key(&stamp).then_some(stamp));
                } else if record.kind == Kind::Own {
                    let fact = record.fact().unwrap();
                    let is_followed = !truth.follows_half
                        || fact.change.slot().is_some_and(|slot| half().holds(slot));
                    if changes_a_cart(&fact) && is_followed && std::mem::take(&mut is_first) {
                        let basis = truth.holds[at].clone();
                        truth.writes.insert(stamp, Write { forced, basis });
                        truth.holds[at].insert(stamp);
                    }
                    truth.facts.insert(stamp, fact);
                }
            }
        }
    }

    /// Called when a site's disks have been replaced by ones that hold these writes.
    pub fn lose_disk(&mut self, at: usize, holds: Writes) {
        let (ours, theirs, origin) = (*self.state(at), *self.state(1 - at), Origin::BOTH[at]);
        let is_noticed = theirs.held[origin].stamp > ours.held[origin].stamp
            || theirs.link.confirmed.stamp > ours.held[origin.other()].stamp;
        let truth = &mut self.truth;
        (truth.holds[at], truth.is_mending[at], truth.has_lost) = (holds, true, true);
        self.callers.erased = Default::default();
        // Nobody is left to tell, so nothing is promised about what is gone.
        if !is_noticed {
            let shown = truth.shown.len();
            truth.shown.retain(|it| truth.holds.iter().any(|holds| holds.contains(it)));
            truth.has_lost_unnoticed |= truth.shown.len() < shown;
        }
        if truth.is_mending[1 - at] {
            truth.shown.clear();
            truth.void.clear();
            truth.has_lost_unnoticed = true;
        }
    }

    pub fn assert_safe(&self) {
        let forced = [0, 1].map(|at| self.state(at).homes.last_forced);
        let decides = [0, 1].map(|at| self.role(at) == Role::Decides);
        let is_alone = [0, 1].map(|at| decides[at] && self.state(at).sync.mode == SyncMode::Alone);
        // The peer takes none of its facts, so it can show no write.
        let is_fenced = |at: usize| {
            !is_alone[at]
                && self.state(1 - at).sync.granted.home.stamp > self.state(at).sync.yielded
        };
        if decides == [true; 2]
            && forced[0] == forced[1]
            && !self.truth.overruled.contains(&forced[0])
        {
            assert!(is_fenced(0) || is_fenced(1), "two homes may show writes");
        }
        let record = self.record();
        for at in 0..2 {
            if is_alone[at] {
                self.truth.assert_holds_all(at, forced[at], "decides alone");
            }
            let is_named =
                [Holders::Both, Holders::Only(Origin::BOTH[at])].contains(&record.holders);
            if is_named && !self.truth.is_mending[at] {
                self.truth.assert_holds_all(at, record.forced, "is named by the record");
            }
            // Without a witness, this is all that an operator has to go by before forcing.
            if !self.has_witness && self.truth.is_mending == [false; 2] && self.is_in_sync(at) {
                self.truth.assert_holds_all(1 - at, forced[at], "is said to be in sync");
            }
        }
    }
}
