//! What callers do through a proxy that knows its datacenter's shards, and what they were told.

use kidoku_model::cart::{CartCommand, ItemPatch, NewOrder, NewRequest};
use kidoku_model::chat::{ChatCommand, Include, MessageView};
use kidoku_model::tables::Table;
use kidoku_model::{Command, Fact, Kind, Refusal, Reply, Role, ShardId, Slot, Span, Step, Uid};

use super::cluster::Cluster;
use crate::cart::books::Books;
use crate::cart::calls::{name, order};
use crate::cart::deed::{Deed, opening};
use crate::chat::calls::{draft, put, user};
use crate::simulation::chats::{DIRECT, USERS};
use crate::simulation::device::{Device, EVERYTHING, Manner};
use crate::simulation::orders::caller::{Answer, Caller};
use crate::site::Site;

pub const CHATS: [&str; 6] = ["a", "b", DIRECT, "c", "x", "y"];
/// The first user holds one unit of each of these items.
pub const LINES: [&str; 3] = ["hat", "cap", "tie"];
pub const ORDERS: [&str; 2] = ["order 1", "order 2"];

pub fn line(item: &str) -> NewRequest {
    order(USERS[0], item, &[])
}

pub struct Callers {
    pub written: Vec<Written>,
    /// Each with its turn and its datacenter, as are the erasures of each user.
    pub sent: Vec<(usize, usize, MessageView)>,
    pub erased: Vec<(usize, usize, usize)>,
    pub books: Books,
    pub calls: Vec<Caller>,
    pub devices: [Device; 2],
    pub has_taken_stale: bool,
}

/// An acknowledged write.
pub struct Written {
    pub turn: usize,
    pub shard: ShardId,
    pub facts: Vec<Fact>,
}

impl Callers {
    pub fn new() -> Self {
        let (written, sent, erased, books, calls) = Default::default();
        let second = Device::new(USERS[1], Include::default()).keeping_cursors();
        let devices = [Device::new(USERS[0], EVERYTHING), second];
        Self { written, sent, erased, books, calls, devices, has_taken_stale: false }
    }
}

impl Cluster {
    /// Every chat has more messages than one step can clear.
    pub fn open(&mut self) {
        let site = self.site(0, ShardId::WHOLE);
        for chat in CHATS {
            site.chat(chat, put(&USERS)).unwrap();
            for id in 1..4 {
                site.chat(chat, ChatCommand::Send(draft(USERS[id % 2], Some(id as u64)))).unwrap();
            }
        }
        let hold = Some(Span::seconds(100_000));
        let lines = LINES.into_iter().flat_map(|item| {
            let patch = ItemPatch { stock: Some(1), hold, ..ItemPatch::default() };
            [CartCommand::PutItem(name(item), patch), CartCommand::Register(line(item))]
        });
        opening().into_iter().chain(lines).for_each(|command| drop(site.cart(command).unwrap()));
    }

    /// A caller's write, which the shard must keep from then on.
    fn write<T>(
        &mut self,
        at: usize,
        shard: ShardId,
        write: impl FnOnce(&mut Site) -> Result<T, Refusal>,
    ) -> Option<T> {
        let (site, disk) = self.datacenters[at].get_mut(&shard).unwrap();
        let logged = site.log.len();
        let reply = site.state().serves(true).then(|| write(site))?.ok()?;
        let records = site.log[logged..].iter().flat_map(|it| it.records()).map(Result::unwrap);
        let facts = records.filter(|it| it.kind == Kind::Own).map(|it| it.fact().unwrap());
        let facts = Vec::from_iter(facts);
        if !facts.is_empty() {
            disk.holds |= 1 << self.turn;
            disk.acknowledged.push((site.log.len(), self.turn));
            self.callers.written.push(Written { turn: self.turn, shard, facts });
        }
        Some(reply)
    }

    pub fn say(&mut self, at: usize, command: &Command) {
        let shard = self.shard_with(at, command.slot().unwrap());
        if let Some(Step::Done(Reply::Sent(sent))) = self.write(at, shard, |it| it.begin(command)) {
            self.callers.sent.push((self.turn, at, sent));
        }
    }

    pub fn erase(&mut self, at: usize, who: usize) {
        if !self.datacenters[at].values().all(|(site, _)| site.state().serves(true)) {
            return;
        }
        let (name, first) = (user(USERS[who]), self.shard_with(at, Slot::FIRST));
        let erase = Command::Erase(name.clone());
        let begun = self.site(at, first).batch(|it| kidoku_model::decide(it, &erase, true));
        let Ok(Step::Done(Reply::Erasing(call))) = begun else { panic!("not begun") };
        for shard in self.shards(at) {
            self.write(at, shard, |site| site.begin(&Command::EraseInShard(name.clone(), call)));
        }
        self.callers.erased.push((self.turn, at, who));
    }

    pub fn crowd(&mut self, at: usize) {
        for number in 0..200 {
            let chat = format!("crowd {number}");
            let site = self.site(at, self.shard_with(at, Slot::of(&chat)));
            let unread = ChatCommand::Send(draft("carol", None));
            site.chat(&chat, put(&[USERS[0], "carol"])).unwrap();
            if number % 4 == 0 {
                site.chat(&chat, unread).unwrap();
            }
            if site.count(Table::Heavy) > 0 && number > 60 {
                return;
            }
        }
        panic!("the user never becomes heavy");
    }

    /// A datacenter that is not the home refuses; forwarding is the same call at the other.
    pub fn do_deed(&mut self, at: usize, deed: Deed) {
        let Some(command) = deed.command(&self.callers.books, self.turn as u64) else { return };
        for at in [at, 1 - at] {
            let is_asked = |shard: &ShardId| command.slot().is_none_or(|slot| shard.holds(slot));
            let mut is_answered = false;
            for shard in self.shards(at).into_iter().filter(is_asked) {
                if let Some(reply) = self.write(at, shard, |site| site.cart(command.clone())) {
                    self.callers.books.record(self.turn, &reply);
                    is_answered = command.slot().is_some();
                }
            }
            if is_answered {
                return;
            }
        }
    }

    pub fn order(&mut self, at: usize, order: usize, bits: u8, confirms: Option<bool>) {
        let items = LINES.iter().enumerate().filter(|(bit, _)| bits & 1 << bit != 0);
        let lines: Vec<Uid> = items.map(|(_, item)| line(item).id).collect();
        let (order, hold, patience) = (name(ORDERS[order]), Span::seconds(60), Span::seconds(5));
        let new =
            NewOrder { user: user(USERS[0]), lines, meta: None, hold, confirm: false, patience };
        self.callers.calls.push(Caller::new(at, async move |mut driver| {
            let placed = driver.place(&order, &new).await?;
            let Some(confirms) = confirms else { return Ok(Some(placed)) };
            driver.finish(&order, confirms).await.map(Some)
        }));
    }

    /// A task's end is addressed by the code of the shard that gave it.
    pub fn take_tasks(&mut self, at: usize) {
        for shard in self.shards(at) {
            let taken = self.site(at, shard).cart(CartCommand::TakeOrderTasks(64));
            let Ok(Reply::OrderTasks(taken)) = taken else { continue };
            self.callers.calls.extend(taken.tasks.into_iter().map(|task| {
                Caller::new(at, async move |mut driver| {
                    let again = driver.run_task(&task).await?;
                    let end = CartCommand::EndOrderTask(task, again);
                    driver.shards.send(vec![(shard.code().into(), end)]).await?;
                    Ok(None)
                })
            }));
        }
    }

    /// Carries one command of a call, if any is on its way.
    pub fn carry(&mut self) -> bool {
        let calls = &self.callers.calls;
        let busy = Vec::from_iter((0..calls.len()).filter(|call| calls[*call].is_busy()));
        let Some(&call) = busy.get(self.turn % busy.len().max(1)) else { return false };
        let (number, code, command) = calls[call].pick(self.turn).unwrap();
        let slot =
            command.slot().unwrap_or_else(|| ShardId::of_code(code as u16, 1).unwrap().range()[0]);
        let answer = self.at_home(calls[call].at, slot, command);
        self.callers.calls[call].answer(number, answer);
        true
    }

    fn at_home(&mut self, at: usize, slot: Slot, command: CartCommand) -> Answer {
        let site = self.site_with(at, slot);
        let at = if site.state().role(&site.policy) == Role::Forwards { 1 - at } else { at };
        let shard = self.shard_with(at, slot);
        let site = self.site(at, shard);
        if !site.state().serves(true) {
            return Err(Refusal::unavailable("not serving"));
        }
        Ok((site.cart(command)?, shard, site.state().position()))
    }

    pub fn sync(&mut self, at: usize, device: usize, calls: u8, manner: Manner) {
        let sites = Vec::from_iter(self.datacenters[at].values().map(|(site, _)| site));
        if sites.iter().all(|site| site.state().serves(true)) {
            self.callers.has_taken_stale |= manner.takes_stale;
            (0..calls).for_each(|_| _ = self.callers.devices[device].call(&sites, manner));
        }
    }
}
