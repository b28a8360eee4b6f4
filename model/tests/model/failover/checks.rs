//! What must hold once all three sites run again, and that they then outlive any one loss.

use kidoku_model::cart::{CartCommand, ItemPatch};
use kidoku_model::sites::sync::Holders;
use kidoku_model::tables::Table;
use kidoku_model::{Change, Home, Role, SyncMode};

use super::split::{half, name_in_half};
use super::turn::Outage;
use super::world::World;
use crate::cart::books::assert_stock_is_conserved;
use crate::cart::deed::{BUYERS, ITEMS};
use crate::site::Site;

/// Several times the witness's patience.
const MOST_ROUNDS: usize = 40;

impl World {
    /// Runs everything, with no further trouble, until it is in sync and at rest.
    pub fn heal(&mut self) {
        let logged = |world: &Self| world.datacenters.each_ref().map(|it| it.site.log.len());
        let mut quiet = 0;
        for _ in 0..MOST_ROUNDS {
            let before = (logged(self), self.record());
            self.round(0, Outage::Nothing);
            self.bring_other_half_in_sync();
            for at in 0..2 {
                self.change(at, Site::tick);
                self.record_confirmation(at);
            }
            quiet = if before == (logged(self), self.record()) { quiet + 1 } else { 0 };
            if quiet > 1 && (0..2).any(|at| self.is_in_sync(at)) {
                self.truth.is_mending = [false; 2];
                return self.assert_safe();
            }
        }
        let states = [0, 1].map(|at| (self.role(at), self.state(at).sync));
        panic!("never back in sync: {states:?} under {:?}", self.record());
    }

    pub fn outlive(&mut self, at: usize, outage: Outage) {
        self.heal();
        // Only an operator replaces a home then.
        if self.has_witness || outage != Outage::Site || self.role(at) != Role::Decides {
            self.assert_serves_despite(at, outage);
        }
    }

    /// The record must name someone, and neither site may be waiting to hear from the other.
    pub fn outlive_link(&mut self) {
        // A site that has yet to split goes by the other half's record too.
        if self.truth.follows_half && !(self.is_split(0) && self.is_split(1)) {
            return;
        }
        self.bring_other_half_in_sync();
        let record = self.record();
        let is_ready = |at| {
            let state = self.state(at);
            state.link.stamp_at_cold_start.is_none()
                && state.position().includes(state.link.seen_in_exports)
                && state.position().holds(state.sync.catch_up_to)
                && state.homes.last_forced == record.forced
        };
        let has_record = record.holders != Holders::Unknown;
        if has_record && self.truth.is_mending == [false; 2] && (0..2).all(is_ready) {
            self.assert_serves_despite(0, Outage::Link);
        }
    }

    fn assert_serves_despite(&mut self, at: usize, outage: Outage) {
        // What was under way comes to its end first.
        (0..8).for_each(|_| self.round(at, outage));
        let shown = self.truth.shown.len();
        for round in 0..MOST_ROUNDS as u64 {
            for site in (0..2).filter(|site| outage != Outage::Site || *site != at) {
                let max_queue = Some(1_000 + self.truth.facts.len() as u64 + round);
                let patch = ItemPatch { max_queue, ..ItemPatch::default() };
                self.call(site, CartCommand::PutItem(name_in_half("probe"), patch)).ok();
            }
            self.round(at, outage);
            if self.truth.shown.len() > shown {
                return;
            }
        }
        panic!("carts need an operator, under {:?}", self.record());
    }

    pub fn check(&mut self) {
        (0..2).for_each(|at| self.read(at));
        assert!(!self.callers.is_waiting(), "an answer waits for ever");
        self.assert_converged();
        let lineage = self.state(0).lineage;
        self.callers.books.told.retain(|(_, it)| lineage.keeps(Some(it.id.slot())));
        let (site, truth) = (&self.datacenters[0].site, &self.truth);
        let forced = self.state(0).homes.last_forced;
        (0..2).for_each(|at| truth.assert_holds_all(at, forced, "is healed"));
        let is_held = |answer: usize| self.callers.bases[answer].is_subset(&truth.holds[0]);
        let oversold = assert_stock_is_conserved(site);
        if !truth.has_lost {
            assert!((0..self.callers.bases.len()).all(is_held), "a shown write is gone");
            self.callers.books.assert_kept(site, is_held);
            (0..2).for_each(|at| self.assert_stays_erased(at, &site.requests(ITEMS[0])));
        }
        if forced == Home::default() && !truth.has_lost_unnoticed && !truth.was_forced {
            assert_eq!((oversold, site.conflicts()), (0, Vec::new()));
        }
        if self.has_witness && !truth.was_forced && !truth.has_lost_unnoticed {
            let starts = self.callers.books.double_starts(|_| true);
            assert!(starts.iter().all(|[a, b]| a.born != b.born), "ran twice: {starts:?}");
        }
        if !truth.has_lost && !truth.was_forced {
            assert_eq!(forced, Home::default(), "requests were put in doubt");
            self.assert_rows_are_those_of_the_facts_that_stand();
        }
    }

    fn assert_converged(&self) {
        let [first, second] = self.datacenters.each_ref().map(|it| &it.site);
        let answers = |site: &Site| site.cart_answers(&ITEMS, &BUYERS);
        for (ours, theirs) in answers(first).into_iter().zip(answers(second)) {
            assert_eq!(ours, theirs, "the sites answer differently");
        }
        assert_eq!(first.digests(), second.digests(), "the sites hold different rows");
        let roles = [0, 1].map(|at| self.role(at));
        assert!(roles.contains(&Role::Decides) && roles.contains(&Role::Forwards), "{roles:?}");
        for site in [first, second] {
            site.assert_recount_is_clean();
            site.assert_backlog_is_exact();
            assert_eq!(site.count(Table::Undo), 0, "the undo log is not empty");
            assert_ne!(site.state().sync.mode, SyncMode::Stalled);
            let mut follower = Site::new(site.policy.clone());
            follower.replay_towards(half(), &site.log);
            assert!(follower.rows() == site.rows(), "a follower holds other rows");
        }
    }

    /// As if one site had made them all in order, and the void ones had never been made.
    fn assert_rows_are_those_of_the_facts_that_stand(&self) {
        let mut oracle = Site::alone(3);
        let own =
            self.truth.facts.values().filter(|it| self.state(0).lineage.keeps(it.change.slot()));
        for fact in own.filter(|it| !self.truth.void.contains(&it.stamp)) {
            let item = matches!(fact.change, Change::Forgotten(_)).then(|| oracle.item(ITEMS[0]));
            oracle.apply([fact.clone()]);
            let is_kept = item.is_none_or(|item| item == oracle.item(ITEMS[0]));
            assert!(is_kept, "a request was forgotten while it was in use");
        }
        assert_eq!(oracle.digests(), self.datacenters[0].site.digests(), "void facts left a trace");
    }
}
