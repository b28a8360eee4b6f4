//! Three shards in each of two datacenters, with an item on each, and the calls that are under way.

use kidoku_model::cart::{
    CartCommand, CartQuery, ItemPatch, NewOrder, NewRequest, OrderFound, OrderView, RequestView,
};
use kidoku_model::{
    Command, Name, Query, Refusal, Reply, Role, ShardId, Slot, Span, Timestamp, Uid, sites,
};

use super::caller::{Answer, Caller, SHARDS};
use crate::cart::calls::name;
use crate::chat::calls::user;
use crate::site::{START, Site};

/// Line `n` is on shard `n % SHARDS`. The last is Bob's, and the others are Alice's.
pub const LINES: usize = 6;
pub const STOCK: u64 = 3;

/// Order `n` is on shard `n % SHARDS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// For Alice, with a bit for each line.
    Place {
        order: usize,
        lines: u8,
        confirm: bool,
        seconds: u8,
    },
    Finish {
        order: usize,
        confirms: bool,
    },
    Get {
        order: usize,
    },
    Task,
}

pub struct Shop {
    /// By shard, then by datacenter.
    pub shards: [[Site; 2]; SHARDS],
    /// How much of each one's log has reached the other.
    shipped: [[usize; 2]; SHARDS],
    /// For each shard, the datacenter that decided last.
    pub homes: [usize; SHARDS],
    pub clocks: [Timestamp; 2],
    /// The furthest that either clock has been.
    pub latest: Timestamp,
    /// Nothing is shipped or forwarded.
    pub is_cut: bool,
    /// The shards that were told to take over since then.
    pub is_taken: [[bool; 2]; SHARDS],
    pub was_forced: bool,
    /// The shards where Alice was erased.
    pub erased: [bool; SHARDS],
    pub items: [Name; SHARDS],
    pub orders: [Name; SHARDS],
    pub lines: Vec<Uid>,
    pub calls: Vec<(Call, Caller)>,
}

fn name_on(shard: usize, stem: &str) -> Name {
    let mut names = (0..).map(|number| name(&format!("{stem}{number}")));
    names.find(|name| Slot::of(name).shard(SHARDS as u16).index() == shard).unwrap()
}

impl Shop {
    /// Every line is held for 100 seconds, and both datacenters know it.
    pub fn new() -> Self {
        let (shipped, homes, is_taken, erased, lines, calls) = Default::default();
        let mut shop = Self {
            shards: std::array::from_fn(|_| Site::pair(4)),
            shipped,
            homes,
            clocks: [START; 2],
            latest: START,
            is_cut: false,
            is_taken,
            was_forced: false,
            erased,
            items: std::array::from_fn(|shard| name_on(shard, "item")),
            orders: std::array::from_fn(|shard| name_on(shard, "order")),
            lines,
            calls,
        };
        for line in 0..LINES {
            let (site, item) =
                (&mut shop.shards[line % SHARDS][0], shop.items[line % SHARDS].clone());
            if line < SHARDS {
                let patch = ItemPatch {
                    stock: Some(STOCK),
                    hold: Some(Span::seconds(100)),
                    ..ItemPatch::default()
                };
                site.cart(CartCommand::PutItem(item.clone(), patch)).unwrap();
            }
            let user = user(if line + 1 == LINES { "bob" } else { "alice" });
            let (id, timeout) = (NewRequest::id(&user, &item, &[line as u8]), Span::seconds(10));
            let (meta, blocked_for, source, seed) = Default::default();
            let new = NewRequest {
                id,
                user,
                item,
                quantity: 1,
                timeout,
                meta,
                blocked_for,
                source,
                seed,
            };
            site.cart(CartCommand::Register(new)).unwrap();
            shop.lines.push(id);
        }
        shop.ship_all();
        shop
    }

    /// A shard's leader, a moment later.
    pub fn leader(&mut self, shard: usize, at: usize) -> &mut Site {
        self.clocks = self.clocks.map(|clock| clock + Span::millis(1));
        self.latest = self.latest.max(self.clocks[at]);
        self.shards[shard][at].now = self.clocks[at];
        &mut self.shards[shard][at]
    }

    pub fn role(&self, shard: usize, at: usize) -> Role {
        let site = &self.shards[shard][at];
        site.state().role(&site.policy)
    }

    /// Runs a command of a proxy in datacenter `at`, there or where that forwards it.
    pub fn command(&mut self, at: usize, shard: usize, command: CartCommand) -> Answer {
        let at = if self.role(shard, at) == Role::Forwards && !self.is_cut { 1 - at } else { at };
        let site = self.leader(shard, at);
        let logged = site.log.len();
        let answer = (
            site.cart(command)?,
            ShardId::initial(shard as u16, SHARDS as u16),
            site.state().position(),
        );
        if site.log.len() > logged {
            self.check_moment(shard, at);
        }
        Ok(answer)
    }

    pub fn lines_of(&self, bits: u8) -> Vec<Uid> {
        (0..LINES).filter(|line| bits & 1 << line != 0).map(|line| self.lines[line]).collect()
    }

    /// Returns the call's number. It takes no step yet.
    pub fn begin(&mut self, at: usize, call: Call) -> usize {
        let caller = match call {
            Call::Place { order, lines, confirm, seconds } => {
                let (order, lines) = (self.orders[order].clone(), self.lines_of(lines));
                let (hold, patience) = (Span::seconds(seconds.into()), Span::seconds(5));
                let new =
                    NewOrder { user: user("alice"), lines, meta: None, hold, confirm, patience };
                Caller::new(at, async move |mut driver| driver.place(&order, &new).await.map(Some))
            }
            Call::Finish { order, confirms } => {
                let order = self.orders[order].clone();
                Caller::new(at, async move |mut driver| {
                    driver.finish(&order, confirms).await.map(Some)
                })
            }
            Call::Get { order: shard } => {
                let order = self.orders[shard].clone();
                let found = self.find(shard, at);
                Caller::new(at, async move |mut driver| {
                    driver.reply(&order, Some(found?)).await.map(Some)
                })
            }
            Call::Task => panic!("a task comes from a shard"),
        };
        self.calls.push((call, caller));
        self.calls.len() - 1
    }

    /// Begins a shard's tasks, as a proxy does where its datacenter decides.
    pub fn take_tasks(&mut self, shard: usize, at: usize) {
        if self.role(shard, at) != Role::Decides {
            return;
        }
        let Ok((Reply::OrderTasks(taken), ..)) =
            self.command(at, shard, CartCommand::TakeOrderTasks(64))
        else {
            panic!()
        };
        for task in taken.tasks {
            let caller = Caller::new(at, async move |mut driver| {
                let again = driver.run_task(&task).await?;
                driver.shards.send(vec![(shard, CartCommand::EndOrderTask(task, again))]).await?;
                Ok::<_, Refusal>(None)
            });
            self.calls.push((Call::Task, caller));
        }
    }

    /// Carries one of a call's commands. If the answer is lost, the proxy sends the command again.
    pub fn carry(&mut self, call: usize, which: usize, loses_answer: bool) {
        let caller = &self.calls[call].1;
        let Some((number, shard, command)) = caller.pick(which) else { return };
        let answer = self.command(caller.at, shard, command);
        if !loses_answer {
            self.calls[call].1.answer(number, answer);
            self.check_reply(call);
        }
    }

    /// The calls that have a command on its way, oldest first.
    pub fn busy(&self) -> Vec<usize> {
        (0..self.calls.len()).filter(|call| self.calls[*call].1.is_busy()).collect()
    }

    pub fn ship(&mut self, shard: usize, from: usize, entries: usize) {
        let (log, start) = (&self.shards[shard][from].log, self.shipped[shard][from]);
        let entries: Vec<_> = log[start..].iter().take(entries).cloned().collect();
        if !self.is_cut && !entries.is_empty() {
            self.shipped[shard][from] += entries.len();
            if self.leader(shard, 1 - from).receive(&entries) {
                self.check_moment(shard, 1 - from);
            }
        }
    }

    pub fn ship_all(&mut self) {
        for shard in 0..SHARDS {
            [0, 1, 0].into_iter().for_each(|from| self.ship(shard, from, usize::MAX));
        }
    }

    pub fn tick(&mut self, shard: usize, at: usize) {
        let site = self.leader(shard, at);
        let logged = site.log.len();
        site.tick();
        if site.log.len() > logged {
            self.check_moment(shard, at);
        }
    }

    pub fn wait(&mut self, seconds: u8) {
        self.clocks = self.clocks.map(|clock| clock + Span::seconds(seconds.into()));
    }

    pub fn set_cut(&mut self, is_cut: bool) {
        if self.is_cut != is_cut {
            (self.is_cut, self.is_taken) = (is_cut, Default::default());
        }
    }

    pub fn hand_over(&mut self, shard: usize, from: usize) {
        self.is_taken[shard][from] = false;
        let site = self.leader(shard, from);
        let to = site.policy.origin.other();
        site.batch(|decider| sites::hand_over(decider, to)).ok();
    }

    pub fn take_over(&mut self, shard: usize, at: usize) {
        (self.was_forced, self.is_taken[shard][at]) = (true, self.is_cut);
        self.leader(shard, at).batch(sites::take_over).unwrap();
    }

    pub fn erase(&mut self, shard: usize, at: usize) {
        self.erased[shard] = true;
        self.leader(shard, at).run(&Command::Erase(user("alice"))).unwrap();
        self.check_moment(shard, at);
    }

    /// Lets the calls, the link, the timers and the tasks of these datacenters run until they have
    /// had nothing to do for longer than any task waits.
    pub fn rest(&mut self, sites: &[usize]) {
        let logged =
            |shop: &Self| shop.shards.iter().flatten().map(|it| it.log.len()).sum::<usize>();
        // A timer that was set before a clock went back would seem never to come.
        self.clocks = [self.latest.max(self.clocks[0]).max(self.clocks[1]); 2];
        let mut quiet_rounds = 0;
        for _ in 0..40 {
            let before = (logged(self), self.calls.len());
            self.ship_all();
            for (shard, at) in (0..SHARDS).flat_map(|it| sites.iter().map(move |at| (it, *at))) {
                self.tick(shard, at);
                self.take_tasks(shard, at);
            }
            self.end_calls();
            quiet_rounds =
                if before == (logged(self), self.calls.len()) { quiet_rounds + 1 } else { 0 };
            if quiet_rounds == 3 {
                return;
            }
            self.wait(6);
        }
        panic!("the shop never comes to rest");
    }

    fn end_calls(&mut self) {
        for _ in 0..2_000 {
            let busy = self.busy();
            if busy.is_empty() {
                return;
            }
            busy.into_iter().for_each(|call| self.carry(call, 0, false));
        }
        panic!("a call never ends");
    }

    pub fn find(&self, order: usize, at: usize) -> Result<OrderFound, Refusal> {
        let query = Query::Cart(CartQuery::Order(self.orders[order].clone()));
        let Reply::Order(Some(found)) = self.shards[order][at].ask(&query)? else { panic!() };
        Ok(*found)
    }

    pub fn order(&self, order: usize, at: usize) -> Option<OrderView> {
        self.find(order, at).ok()?.view(&self.orders[order])
    }

    pub fn line(&self, line: usize, at: usize) -> RequestView {
        let query = Query::Cart(CartQuery::Request(self.lines[line]));
        let Ok(Reply::Request(request)) = self.shards[line % SHARDS][at].ask(&query) else {
            panic!()
        };
        request
    }
}
