//! One shard of one datacenter, led as a node would lead it, but by hand and in memory.

use kidoku_model::cart::{CartQuery, Status};
use kidoku_model::export::{Digests, Export};
use kidoku_model::sites::Frame;
use kidoku_model::tables::{Order, Row, Table};
use kidoku_model::{
    Agenda, Command, Decider, Entry, Error, Fact, Kind, Ledger, Origin, Policy, Query, Records,
    Refusal, Reply, Round, ShardId, ShardState, Stamp, Step, Tables, Timestamp, sites, split,
};

use crate::counting::CountingTables;

/// 2026-01-01T00:00:00Z.
pub const START: Timestamp = Timestamp(1_767_225_600_000_000);

pub struct Site {
    pub tables: CountingTables,
    pub agenda: Agenda,
    pub policy: Policy,
    pub log: Vec<Entry>,
    /// Stands still unless a test moves it.
    pub now: Timestamp,
}

impl Site {
    pub fn new(policy: Policy) -> Self {
        let (tables, agenda) = Default::default();
        Self { tables, agenda, policy, log: Vec::new(), now: START }
    }

    /// Opens rows that were stored earlier.
    pub fn holding(rows: impl IntoIterator<Item = Row>) -> Self {
        let mut site = Self::alone(2);
        site.tables.commit(rows.into_iter().map(|(key, value)| (key, Some(value))).collect());
        site.restart();
        site
    }

    pub fn alone(step: usize) -> Self {
        Self::new(policy(Origin::First, false, step))
    }

    pub fn pair(step: usize) -> [Self; 2] {
        Origin::BOTH.map(|origin| Self::new(policy(origin, true, step)))
    }

    /// Another replica, which has just been elected.
    pub fn copy(&self) -> Self {
        let (tables, log) = (self.tables.clone(), self.log.clone());
        let mut copy = Self { tables, log, now: self.now, ..Self::new(self.policy.clone()) };
        copy.restart();
        copy
    }

    /// The halves of this site, which is `shard`, each under a new leader. Both have all of its log.
    pub fn split(&self, shard: ShardId) -> [Self; 2] {
        let entry = split::entry(&self.tables, &self.policy, shard.halves()[0]).unwrap();
        shard.halves().map(|half| {
            let mut site = self.copy();
            site.replay_towards(half, std::slice::from_ref(&entry));
            assert_eq!(site.tables.half, Some(half));
            site.log.push(entry.clone());
            site.restart();
            site
        })
    }

    /// The log from an entry on, as the link and the streams read it.
    pub fn own_log(&self, from: usize) -> impl Iterator<Item = Entry> {
        let lineage = self.state().lineage;
        self.log
            .iter()
            .skip(from)
            .map(move |entry| split::own_entry(&lineage, entry.clone()).unwrap())
    }

    /// Decides one batch, logs it and commits it.
    pub fn batch<T>(&mut self, decide: impl FnOnce(&mut Decider<'_>) -> T) -> T {
        let mut decider =
            Decider::open(&self.tables, &mut self.agenda, &self.policy, self.now).unwrap();
        let outcome = decide(&mut decider);
        if let Some((entry, effects)) = decider.close().unwrap() {
            self.log.push(entry);
            self.tables.commit(effects.writes);
        }
        outcome
    }

    /// Takes only the first step of a command, which leaves any chore to [`Self::tick`].
    pub fn begin(&mut self, command: &Command) -> Result<Step, Refusal> {
        let logged = self.log.len();
        let step = Error::split(self.batch(|decider| kidoku_model::decide(decider, command, true)))
            .unwrap();
        assert!(step.is_ok() || self.log.len() == logged, "a refusal wrote something");
        match (command, step) {
            // As a proxy does.
            (Command::Erase(user), Ok(Step::Done(Reply::Erasing(call)))) => {
                self.begin(&Command::EraseInShard(user.clone(), call))
            }
            (_, step) => step,
        }
    }

    /// Takes a command through all its steps.
    pub fn run(&mut self, command: &Command) -> Result<Reply, Refusal> {
        let mut step = self.begin(command)?;
        for _ in 0..MOST_STEPS {
            match step {
                Step::Done(reply) => return Ok(reply),
                Step::Then(next) => step = self.begin(&next)?,
            }
        }
        panic!("{command:?} never ends");
    }

    /// Does all that is due.
    pub fn tick(&mut self) {
        for _ in 0..MOST_STEPS {
            if self.agenda.due(&self.state(), &self.policy) > self.now {
                return;
            }
            self.batch(kidoku_model::tick).unwrap();
        }
        panic!("the agenda never empties");
    }

    /// Takes a whole round of forgetting, as a home that is caught up with its peer does.
    pub fn forget(&mut self) {
        let (mut round, shared) = (Round::default(), self.state().position());
        for _ in 0..MOST_STEPS {
            round = self.batch(|decider| kidoku_model::forget(decider, &round, shared)).unwrap();
            if round == Round::default() {
                return;
            }
        }
        panic!("the round never ends");
    }

    pub fn has_forgotten(&self, born: Stamp) -> bool {
        kidoku_model::cart::is_forgotten(&self.tables, &self.state(), born).unwrap()
    }

    pub fn count(&self, table: Table) -> usize {
        self.tables.scan(table.key().all(), Order::Ascending).count()
    }

    /// Forgets what a leader keeps in memory.
    pub fn restart(&mut self) {
        self.agenda = Agenda::rebuild(&self.tables).unwrap();
    }

    pub fn ask(&self, query: &Query) -> Result<Reply, Refusal> {
        Error::split(query.answer(&self.tables, &self.state(), self.now).map(|(reply, _)| reply))
            .unwrap()
    }

    pub fn state(&self) -> ShardState {
        ShardState::load(&self.tables).unwrap()
    }

    /// Takes, as one frame, what is new among these entries of the peer's log, which must leave
    /// no hole. Returns whether anything was.
    pub fn receive(&mut self, entries: &[Entry]) -> bool {
        let peer = self.policy.origin.other();
        let mut frame = Frame::after(self.state().held[peer]);
        for entry in entries {
            frame.extend(entry, peer).unwrap();
        }
        let is_news = !frame.facts.is_empty();
        if is_news {
            self.batch(|decider| sites::accept(decider, &frame)).unwrap();
        }
        is_news
    }

    /// Applies entries as a follower does.
    pub fn replay(&mut self, entries: &[Entry]) {
        for entry in entries {
            self.follow(|ledger| ledger.replay(entry).unwrap());
        }
    }

    /// Likewise, and at each split goes on as the half that leads to `shard`.
    pub fn replay_towards(&mut self, shard: ShardId, entries: &[Entry]) {
        for entry in entries {
            let (before, mut ledger) = (self.state(), Ledger::open(&self.tables).unwrap());
            ledger.replay(entry).unwrap();
            let left = ledger.close().unwrap();
            let (writes, state) = match split::right_half(&before, (&left.writes, &left.state)) {
                Some((right, writes, state)) if right.contains(shard) => (writes, state),
                _ => (left.writes, left.state),
            };
            self.tables.commit(writes);
            self.tables.half = state.lineage.half;
        }
    }

    /// Applies facts and decides nothing about them.
    pub fn apply(&mut self, facts: impl IntoIterator<Item = Fact>) {
        for fact in facts {
            self.follow(|ledger| ledger.apply(Kind::Imported, fact).unwrap());
        }
    }

    fn follow(&mut self, apply: impl FnOnce(&mut Ledger<'_>)) {
        let mut ledger = Ledger::open(&self.tables).unwrap();
        apply(&mut ledger);
        let writes = ledger.close().unwrap().writes;
        self.tables.commit(writes);
    }

    /// The facts that were decided here.
    pub fn own_facts(&self) -> Vec<Fact> {
        let records = self.log.iter().flat_map(Entry::records).map(Result::unwrap);
        records.filter(|record| record.kind == Kind::Own).map(|own| own.fact().unwrap()).collect()
    }

    /// In chunks small enough to split every chat.
    pub fn export(&self) -> Vec<Records> {
        let mut export = Export::default();
        std::iter::from_fn(|| export.chunk(&self.tables, 1_000).unwrap()).collect()
    }

    pub fn import(&mut self, chunks: &[Records]) {
        for chunk in chunks {
            self.batch(|decider| sites::import(decider, chunk)).unwrap();
        }
    }

    pub fn digests(&self) -> Digests {
        Digests::of(&self.tables).unwrap()
    }

    pub fn assert_recount_is_clean(&self) {
        assert_eq!(kidoku_model::export::recount(&self.tables).unwrap().findings, [""; 0]);
    }

    /// What a leader counts as it goes, and what a new one would, is what the lists hold.
    pub fn assert_backlog_is_exact(&self) {
        let (after, limit) = (None, u16::MAX);
        let [queued, doubts] = [Status::IsQueuing, Status::InDoubt].map(Some).map(|status| {
            match self.ask(&Query::Cart(CartQuery::Requests { item: None, status, after, limit })) {
                Ok(Reply::Requests(requests)) => requests.rows.len() as u64,
                _ => panic!("a list of requests was refused"),
            }
        });
        let Ok(Reply::Conflicts(conflicts)) = self.ask(&Query::Conflicts { after: None, limit })
        else {
            panic!("the list of conflicts was refused");
        };
        for agenda in [&self.agenda, &Agenda::rebuild(&self.tables).unwrap()] {
            let backlog = agenda.backlog(&self.state());
            assert_eq!(backlog.queued.iter().sum::<u64>(), queued, "queued");
            assert_eq!(backlog.in_doubt, doubts, "in doubt");
            assert_eq!(backlog.conflicts, conflicts.rows.len() as u64, "conflicts");
        }
    }

    /// Every row of every table.
    pub fn rows(&self) -> Vec<Row> {
        let tables = Table::ALL.iter().map(|table| table.key().all());
        let rows = tables.flat_map(|table| self.tables.scan(table, Order::Ascending));
        rows.map(Result::unwrap).collect()
    }

    /// How many rows `work` reads or writes.
    pub fn cost<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> usize {
        let before = self.tables.touched();
        work(self);
        self.tables.touched() - before
    }
}

const MOST_STEPS: usize = 100_000;

fn policy(origin: Origin, paired: bool, step: usize) -> Policy {
    Policy {
        origin,
        paired,
        failover_after: None,
        step,
        carts: kidoku_model::CartPolicy {
            takes_unknown_items: false,
            keep: kidoku_model::Span::seconds(60),
            hot_per_second: 50,
        },
    }
}

/// Ships both ways until neither side has more to say.
pub fn converge([first, second]: &mut [Site; 2]) {
    for _ in 0..20 {
        if !(first.receive(&second.log) | second.receive(&first.log)) {
            return;
        }
    }
    panic!("the datacenters keep answering each other");
}
