//! What must hold once the links have carried everything, and both datacenters have the same shards.

use kidoku_model::cart::{CartQuery, Hold, OrderStatus};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::tables::Table;
use kidoku_model::{Fact, Query, Reply, Role, ShardId, Slot};

use super::cluster::Cluster;
use super::fork::{queries, sent_by};
use super::traffic::{LINES, ORDERS, line};
use crate::cart::books::{Books, assert_stock_is_conserved};
use crate::cart::calls::name;
use crate::cart::deed::ITEMS;
use crate::chat::calls::user;
use crate::simulation::chats::USERS;
use crate::simulation::device::{Manner, Outcome};
use crate::site::Site;

fn is_about(shard: ShardId, fact: &Fact) -> bool {
    fact.change.slot().is_none_or(|slot| shard.holds(slot))
}

impl Cluster {
    pub fn check(&mut self) {
        assert_eq!(self.shards(0), self.shards(1));
        for shard in self.shards(0) {
            self.assert_converged(shard);
            self.assert_writes_are_kept(shard);
            if !self.has_lost {
                self.assert_rows_are_those_of_its_facts(shard);
            }
        }
        self.assert_requests_are_kept();
        if !self.has_lost {
            self.assert_erasures_are_done();
        }
        if !self.has_lost && !self.was_forced {
            self.assert_orders_are_whole();
        }
        self.assert_devices_catch_up();
    }

    fn both(&self, shard: ShardId) -> [&Site; 2] {
        self.datacenters.each_ref().map(|datacenter| &datacenter[&shard].0)
    }

    /// A write may be lost only with every disk that it had reached.
    fn survives(&self, shard: ShardId, turn: usize) -> bool {
        !self.has_lost || self.datacenters.iter().any(|it| it[&shard].1.holds & 1 << turn != 0)
    }

    fn assert_converged(&self, shard: ShardId) {
        let [first, second] = self.both(shard);
        assert_eq!(first.digests(), second.digests(), "the sites hold different rows");
        assert_eq!(first.state().position(), second.state().position());
        for query in queries().iter().filter(|it| it.subject().is_none_or(|it| shard.holds(it.0))) {
            // An inbox's cursors are a datacenter's own.
            if !matches!(query, Query::Inbox(_)) {
                assert_eq!(first.ask(query), second.ask(query), "the sites answer differently");
            }
        }
        let roles = [first, second].map(|site| site.state().role(&site.policy));
        assert!(roles.contains(&Role::Decides) && roles.contains(&Role::Forwards), "{roles:?}");
        for site in [first, second] {
            site.assert_recount_is_clean();
            site.assert_backlog_is_exact();
            assert!(site.state().serves(false), "a site never serves again");
            assert_eq!(site.count(Table::Chore), 0, "a chore is left");
        }
    }

    /// Applying a fact again changes nothing just if it is there.
    fn assert_writes_are_kept(&self, shard: ShardId) {
        let site = self.both(shard)[0];
        let writes = self.callers.written.iter();
        let writes = writes.filter(|it| it.shard.contains(shard) && self.survives(shard, it.turn));
        let mut again = site.copy();
        again.apply(writes.flat_map(|it| &it.facts).filter(|it| is_about(shard, it)).cloned());
        assert_eq!(again.digests(), site.digests(), "an acknowledged write is gone");
    }

    /// As if a site that never split had been given only the facts about these slots.
    fn assert_rows_are_those_of_its_facts(&self, shard: ShardId) {
        let mut facts = self.both(shard).map(Site::own_facts).concat();
        facts.retain(|fact| is_about(shard, fact));
        facts.sort_by_key(|fact| fact.stamp);
        let mut oracle = Site::alone(2);
        oracle.apply(facts);
        assert_eq!(oracle.digests(), self.both(shard)[0].digests(), "rows are lost or doubled");
    }

    fn assert_requests_are_kept(&self) {
        let has_cause = self.was_forced || self.has_lost;
        for item in ITEMS {
            let shard = self.shard_with(0, Slot::of(item));
            let (site, survives) = (self.both(shard)[0], |turn| self.survives(shard, turn));
            let told = self.callers.books.told.iter().filter(|(_, it)| *it.item == *item);
            let books = Books { told: told.cloned().collect() };
            books.assert_kept(site, survives);
            if item == ITEMS[0] {
                assert!(assert_stock_is_conserved(site) == 0 || has_cause, "oversold");
            }
            for [a, b] in books.double_starts(survives) {
                let is_listed = site.conflicts().iter().any(
                    |it| matches!(it, ConflictKind::RequestRanTwice { request, .. } if *request == a.id),
                );
                let is_forgotten = a.born != b.born && site.has_forgotten(a.born.min(b.born));
                assert!(is_forgotten || (is_listed && has_cause), "ran twice: {a:?} and {b:?}");
            }
        }
    }

    fn assert_erasures_are_done(&self) {
        for &(erased, erased_at, who) in &self.callers.erased {
            for (_, _, sent) in self.callers.sent.iter().filter(|(turn, at, sent)| {
                *turn < erased && *at == erased_at && sent.sender == user(USERS[who])
            }) {
                let listed = self.site_with(0, sent.chat.slot()).ask(&sent_by(USERS[who]));
                let Ok(Reply::SentMessages(listed)) = listed else { panic!() };
                assert!(listed.rows.iter().all(|(_, it)| it.body != sent.body), "{sent:?} is left");
            }
        }
    }

    /// Every reserved order has expired by now.
    fn assert_orders_are_whole(&self) {
        for order in ORDERS.map(name) {
            let query = Query::Cart(CartQuery::Order(order.clone()));
            let view = match self.site_with(0, Slot::of(&order)).ask(&query) {
                Ok(Reply::Order(Some(found))) => found.view(&order),
                _ => None,
            };
            let confirmed = view.filter(|it| it.status == OrderStatus::Confirmed);
            for id in LINES.map(|item| line(item).id) {
                let line =
                    match self.site_with(0, id.slot()).ask(&Query::Cart(CartQuery::Request(id))) {
                        Ok(Reply::Request(line)) => Some(line),
                        _ => None,
                    };
                let under = line.filter(|line| line.order.as_ref() == Some(&order));
                let is_in = confirmed.as_ref().is_some_and(|it| it.requests.contains(&id));
                let hold = under.and_then(|line| line.hold);
                assert_eq!(hold, is_in.then_some(Hold::Sold), "{id} under {confirmed:?}");
            }
        }
        // Whoever holds a reply's token waits for every line, wherever that is by now.
        let outcomes = self.callers.calls.iter().filter_map(|call| call.outcome.as_ref());
        for reply in outcomes.flatten().flatten() {
            for slot in reply.order.requests.iter().map(|line| line.slot()) {
                let mut token = reply.lines_at.iter();
                let held = self.site_with(0, slot).state().position();
                let (_, position) = token
                    .find(|([first, last], _)| (first..=last).contains(&&slot))
                    .expect("a token leaves out a line's shard");
                assert!(held.includes(*position), "{reply:?} waits for what never comes");
            }
        }
    }

    /// From wherever they stand, and in both datacenters by turns. A further split tells them nothing new.
    fn assert_devices_catch_up(&mut self) {
        let manner = Manner { limit: 5, messages: 3, takes_stale: false };
        let may_reset = self.has_lost || self.callers.has_taken_stale;
        let index = self.callers.devices.iter().position(|it| !it.seen.is_empty()).unwrap_or(0);
        let device = &mut self.callers.devices[index];
        if self.losses.iter().any(|losses| losses.hides_one_from(&device.seen)) {
            return;
        }
        let both =
            self.datacenters.each_ref().map(|it| Vec::from_iter(it.values().map(|it| &it.0)));
        let mut turns = both.iter().cycle();
        device.catch_up(manner, || turns.next().unwrap());
        device.assert_equals(&both[index]);
        assert!(device.resets == 0 || may_reset, "a device had to start over");

        let halves = self.datacenters[0].iter().flat_map(|(shard, (site, _))| site.split(*shard));
        let halves = Vec::from_iter(halves);
        device.catch_up(manner, || &both[0]);
        assert_eq!(device.call(&Vec::from_iter(&halves), manner), Outcome::Woke(0));
    }
}
