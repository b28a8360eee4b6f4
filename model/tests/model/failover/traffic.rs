//! Callers, and the answers that wait for the standby, as in the node's `write.rs`, `forward.rs`,
//! `read.rs` and `poll.rs`.

use std::pin::pin;
use std::task::{Context, Waker};

use kidoku_model::cart::{CartCommand, Driver, ItemPatch, LineFound, NewOrder, OrderFound};
use kidoku_model::cart::{RequestView, Shards};
use kidoku_model::sites::Void;
use kidoku_model::{Command, Entry, Fate, Grant, Home, Kind, Position, Refusal, Reply, Role};
use kidoku_model::{Round, ShardId, Slot, Span, Stamp, Unconfirmed};

use super::split::name_in_half;
use super::truth::Writes;
use super::world::World;
use crate::cart::books::Books;
use crate::cart::calls::name;
use crate::cart::deed::{BUYERS, Deed, ITEMS, opening};
use crate::chat::calls::user;

#[derive(Default)]
pub struct Callers {
    /// Every reply, shown or not, for deeds to name requests by.
    known: Books,
    /// The replies that were shown, each under its place in `bases`.
    pub books: Books,
    pub bases: Vec<Writes>,
    /// For each site, the births of the requests whose user was erased there.
    pub erased: [Vec<Stamp>; 2],
    waiting: Vec<Answer>,
    calls: u64,
}

pub struct Answer {
    /// The site whose caller waits.
    at: usize,
    wait: Wait,
    /// The writes that it rests on, and the last forced home that its site knew of.
    pub basis: Writes,
    pub forced: Home,
    pub requests: Vec<RequestView>,
    pub events: Vec<Stamp>,
}

enum Wait {
    Confirmation(Option<Unconfirmed>),
    /// The home answered a forwarded call at this position, while we had this grant.
    Arrival(Position, Grant),
}

impl Callers {
    /// Fails the calls that wait at a site: all, or only those that it forwarded.
    pub fn end_term(&mut self, at: usize, only_forwarded: bool) {
        let is_spared = |it: &Answer| only_forwarded && matches!(it.wait, Wait::Confirmation(_));
        self.waiting.retain(|answer| answer.at != at || is_spared(answer));
    }

    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }
}

impl World {
    pub fn open_shop(&mut self) {
        // Long enough for a hold to outlast `cart.keep`.
        let hold = ItemPatch { hold: Some(Span::seconds(100)), ..ItemPatch::default() };
        for command in opening().into_iter().chain([CartCommand::PutItem(name(ITEMS[0]), hold)]) {
            self.call(0, command).unwrap();
        }
    }

    pub fn do_deed(&mut self, at: usize, deed: Deed) {
        if let Some(command) = deed.command(&self.callers.known, self.callers.calls) {
            self.call(at, command).ok();
        }
    }

    /// Returns what the home decided, which its caller may never be shown.
    pub fn call(&mut self, at: usize, command: CartCommand) -> Result<Reply, Refusal> {
        self.callers.calls += 1;
        let forwards = self.role(at) == Role::Forwards && self.is_link_up(at);
        let (home, ours) = (if forwards { 1 - at } else { at }, *self.state(at));
        let is_admitted = ours.lineage.keeps(command.slot())
            && ours.serves(true)
            && self.state(home).serves(true)
            && self.state(home).position().holds(ours.homes.current.stamp);
        if !is_admitted || self.role(home) != Role::Decides {
            return Err(Refusal::unavailable("no home"));
        }
        let reply = self.change(home, |site| site.cart(command));
        reply.iter().for_each(|reply| self.callers.known.record(0, reply));
        let mut answer =
            self.answer(home, reply.as_ref().map_or(&[][..], Reply::requests).to_vec());
        if forwards {
            (answer.at, answer.wait) =
                (at, Wait::Arrival(self.state(home).position(), ours.sync.granted));
        }
        self.hold_back(answer);
        reply
    }

    pub fn read(&mut self, at: usize) {
        let (site, state) = (&self.datacenters[at].site, self.state(at));
        if !state.serves(true) {
            return;
        }
        let requests = ITEMS.map(|item| site.requests(item)).concat();
        self.assert_stays_erased(at, &requests);
        let void = Void::after(&site.tables, Stamp::ZERO).unwrap();
        let log = Vec::from_iter(site.own_log(0));
        let records = log.iter().flat_map(Entry::records).map(Result::unwrap).filter(|it| {
            matches!(it.kind, Kind::Own | Kind::Received)
                && !state.link.events_from.holds(it.stamp)
                && !void.holds(it).unwrap()
        });
        let events = records.filter_map(|it| it.fact().unwrap().cart_event()).map(|it| it.stamp);
        let answer = Answer { events: events.collect(), ..self.answer(at, requests) };
        self.hold_back(answer);
    }

    pub fn assert_stays_erased(&self, at: usize, requests: &[RequestView]) {
        for request in requests.iter().filter(|it| self.callers.erased[at].contains(&it.born)) {
            assert!(request.user.is_none(), "an erased user came back in {request:?}");
        }
    }

    fn answer(&self, at: usize, requests: Vec<RequestView>) -> Answer {
        let (state, basis) = (self.state(at), self.truth.holds[at].clone());
        let (wait, forced) = (Wait::Confirmation(state.unconfirmed()), state.homes.last_forced);
        Answer { at, wait, basis, forced, requests, events: Vec::new() }
    }

    fn hold_back(&mut self, answer: Answer) {
        self.callers.waiting.push(answer);
        self.release_answers();
    }

    /// Lets each answer leave at the first moment that a node would, and checks that moment.
    pub fn release_answers(&mut self) {
        for answer in std::mem::take(&mut self.callers.waiting) {
            let (state, leader) = (self.state(answer.at), &self.datacenters[answer.at].leader);
            let fate = match answer.wait {
                Wait::Confirmation(None) => Fate::Safe,
                Wait::Confirmation(Some(facts)) => facts.fate(leader.confirmed.stamp, &state.sync),
                Wait::Arrival(position, _) if !state.position().includes(position) => Fate::Pending,
                Wait::Arrival(_, granted) if granted != state.sync.granted => Fate::Void,
                Wait::Arrival(..) => Fate::Safe,
            };
            match fate {
                Fate::Pending => self.callers.waiting.push(answer),
                Fate::Void => {}
                Fate::Safe => {
                    self.truth.show(&answer);
                    let Callers { books, bases, .. } = &mut self.callers;
                    books.told.extend(answer.requests.into_iter().map(|it| (bases.len(), it)));
                    bases.push(answer.basis);
                }
            }
        }
        self.assert_safe();
    }

    pub fn erase(&mut self, at: usize, buyer: usize) {
        if !self.state(at).serves(true) || !self.state(at).lineage.keeps(Some(Slot::FIRST)) {
            return;
        }
        let (site, buyer) = (&self.datacenters[at].site, user(BUYERS[buyer]));
        let requests = ITEMS.map(|item| site.requests(item)).concat();
        let theirs = requests.iter().filter(|it| it.user.as_ref() == Some(&buyer));
        self.callers.erased[at].extend(theirs.map(|it| it.born));
        self.change(at, |site| site.run(&Command::Erase(buyer))).unwrap();
    }

    pub fn prepare_to_forget(&mut self, at: usize) {
        let shared = self.state(at).position();
        for from in [at, 1 - at] {
            self.ship_all(from);
        }
        let origin = self.datacenters[at].site.policy.origin;
        let is_delivered = self.datacenters[at].leader.confirmed.stamp >= shared[origin];
        self.datacenters[at].shared = (is_delivered && self.is_link_up(at)).then_some(shared);
    }

    pub fn forget(&mut self, at: usize) {
        let Some(shared) = self.datacenters[at].shared.take() else { return };
        let mut round = Round::default();
        loop {
            round = self.commit(at, |it| kidoku_model::forget(it, &round, shared)).unwrap();
            if round == Round::default() {
                return;
            }
        }
    }

    pub fn drive_order(&mut self, at: usize, back: usize, steps: u8, confirms: bool) {
        let known = &self.callers.known;
        let Some(line) = known.recent(ITEMS[0], back) else { return };
        let buyer =
            known.told.iter().find(|(_, it)| it.id == line).and_then(|it| it.1.user.clone());
        let Some(user) = buyer else { return };
        let (hold, patience) = (Span::seconds(30), Span::seconds(5));
        let new = NewOrder { user, lines: vec![line], meta: None, hold, confirm: false, patience };
        let (order, mut driver) =
            (name_in_half(&line.to_string()), Driver::new(Proxy { world: self, at, steps }));
        let work = pin!(async {
            driver.place(&order, &new).await?;
            driver.finish(&order, confirms).await
        });
        assert!(work.poll(&mut Context::from_waker(Waker::noop())).is_ready());
    }
}

/// The order and its line share the shard, so a step need not wait for the last one's confirmation.
struct Proxy<'a> {
    world: &'a mut World,
    at: usize,
    steps: u8,
}

impl Proxy<'_> {
    fn step(&mut self, command: CartCommand) -> Result<Reply, Refusal> {
        self.steps = self.steps.checked_sub(1).ok_or_else(|| Refusal::unavailable("it died"))?;
        self.world.call(self.at, command)
    }
}

impl Shards for Proxy<'_> {
    async fn order(&mut self, command: CartCommand) -> Result<Option<OrderFound>, Refusal> {
        let Reply::Order(found) = self.step(command)? else { panic!("not an order") };
        Ok(found.map(|found| *found))
    }

    async fn lines(
        &mut self,
        commands: Vec<CartCommand>,
    ) -> Result<Vec<(LineFound, ShardId, Position)>, Refusal> {
        let step = |command| {
            let Reply::Line(found) = self.step(command)? else { panic!("not a line") };
            Ok((found, ShardId::WHOLE, Position::default()))
        };
        commands.into_iter().map(step).collect()
    }

    async fn pause(&mut self) -> Result<(), Refusal> {
        Err(Refusal::unavailable("its time is up"))
    }
}
