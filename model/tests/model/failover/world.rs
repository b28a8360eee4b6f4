//! The three sites, their clocks and their misfortunes.

use kidoku_model::sites::sync::{Holders, Record, Witness, WitnessCall};
use kidoku_model::{Decider, Entry, Origin, Policy, Position, Role, ShardId, ShardState};
use kidoku_model::{Span, Stamp, Timestamp, sites};

use super::leader::Leader;
use super::session::Session;
use super::split::{half, whole};
use super::traffic::Callers;
use super::truth::{Truth, Writes};
use super::turn::{Event, Outage, Turn};
use crate::counting::CountingTables;
use crate::site::Site;

pub const PATIENCE: Span = Span::seconds(2);
const ROUND: Span = Span::millis(400);

pub struct Datacenter {
    pub site: Site,
    /// The site's, as of its last batch.
    pub state: ShardState,
    pub leader: Leader,
    pub deposed: Option<Leader>,
    /// The clock that does not jump.
    pub uptime: Timestamp,
    /// How many entries of the log are gone.
    pub trimmed: usize,
    /// What both sites held when it last prepared to forget.
    pub shared: Option<Position>,
    copy: Disk,
}

#[derive(Clone, Default)]
struct Disk(CountingTables, Vec<Entry>, Writes);

pub struct World {
    pub datacenters: [Datacenter; 2],
    pub has_witness: bool,
    pub witness: Witness,
    pub witness_clock: Timestamp,
    witness_disks: u64,
    /// Every call that would write the record, by its sender.
    pub writes_sent: Vec<(Origin, WitnessCall)>,
    /// By sender.
    pub sessions: [Session; 2],
    /// How many have begun.
    pub reseeds: u64,
    pub callers: Callers,
    pub truth: Truth,
}

impl World {
    /// A new cluster, in sync, with its items put.
    pub fn new(has_witness: bool) -> Self {
        let datacenters = Site::pair(Policy::STEP).map(|mut site| {
            site.policy.failover_after = has_witness.then_some(PATIENCE);
            let (state, uptime) = (site.state(), Timestamp(0));
            let leader = Leader::new(&site.policy, &state, uptime);
            let (deposed, trimmed, shared, copy) = Default::default();
            Datacenter { site, state, leader, deposed, uptime, trimmed, shared, copy }
        });
        let mut world = Self {
            datacenters,
            has_witness,
            witness: Witness::new(Vec::new(), Timestamp(0)),
            witness_clock: Timestamp(0),
            witness_disks: 0,
            writes_sent: Vec::new(),
            sessions: Default::default(),
            reseeds: 0,
            callers: Callers::default(),
            truth: Truth::default(),
        };
        world.wipe_witness();
        (0..2).for_each(|at| world.start_cold(at));
        world.heal();
        world.open_shop();
        world.heal();
        (0..2).for_each(|at| world.copy(at));
        world
    }

    pub fn play(&mut self, Turn(at, event): Turn) {
        self.wait(Span::millis(1));
        match event {
            Event::Cart(deed) => self.do_deed(at, deed),
            Event::Order { back, steps, confirms } => self.drive_order(at, back, steps, confirms),
            Event::Erase { buyer } => self.erase(at, buyer),
            Event::Read => self.read(at),
            Event::Tick => self.change(at, Site::tick),
            Event::PrepareToForget => self.prepare_to_forget(at),
            Event::Forget => self.forget(at),
            Event::Send(steps) => (0..steps).for_each(|_| _ = self.send(at)),
            Event::Ship(steps) => (0..steps).for_each(|_| _ = self.ship(at)),
            Event::Deliver(count) => (0..count).for_each(|_| _ = self.deliver(at)),
            Event::Record => self.record_confirmation(at),
            Event::HangUp => self.sessions[at].hang_up(),
            Event::Straggle => self.straggle(at),
            Event::Mirror(steps) => (0..steps).for_each(|_| _ = self.step_mirror(at, true)),
            Event::Press(steps) => self.press(at, steps),
            Event::TimeOut => self.datacenters[at].leader.time_out(),
            Event::Stray(back) => self.stray(back),
            Event::Haunt => self.haunt(at),
            Event::Neighbour => {
                let claim = Some(Stamp::at(self.datacenters[at].site.now));
                let call = WitnessCall {
                    shard: ShardId::initial(1 - whole().number(), 2),
                    claim,
                    write: None,
                    patience: PATIENCE,
                };
                self.call_witness(Origin::BOTH[at], &call);
            }
            Event::Split => self.split(at),
            Event::OtherHalf { is_alone } => {
                let holders =
                    if is_alone { Holders::Only(Origin::BOTH[at]) } else { Holders::Both };
                self.write_as_other_half(at, holders, self.state(at).homes.last_forced);
            }
            Event::Run(outage, rounds) => (0..rounds).for_each(|_| self.round(at, outage)),
            Event::Outlive(outage) => self.outlive(at, outage),
            Event::OutliveLink => self.outlive_link(),
            Event::Wait { seconds } => self.wait(Span::seconds(seconds.into())),
            Event::Skew { seconds } => {
                self.datacenters[at].site.now.0 += i64::from(seconds) * 1_000_000
            }
            Event::Elect => self.elect(at),
            Event::Crash => self.start_cold(at),
            Event::Trim => self.datacenters[at].trimmed = self.datacenters[at].site.log.len(),
            Event::Copy => self.copy(at),
            Event::RollBack => self.replace(at, self.datacenters[at].copy.clone()),
            Event::Wipe => {
                // A copy is always of the site's own past, never of a life before a wipe.
                self.datacenters[at].copy = Disk::default();
                self.replace(at, Disk::default());
            }
            Event::RestartWitness => {
                self.witness = Witness::new(self.witness.records(), self.witness_clock)
            }
            Event::WipeWitness => self.wipe_witness(),
            Event::HandOver => _ = self.commit(at, |it| sites::hand_over(it, Origin::BOTH[1 - at])),
            Event::Force => {
                self.truth.was_forced = true;
                // An old copy is then taken as it is.
                if self.truth.is_mending[at] {
                    self.truth.void.clear();
                }
                self.commit(at, sites::take_over).ok();
            }
        }
    }

    pub fn state(&self, at: usize) -> &ShardState {
        &self.datacenters[at].state
    }

    pub fn role(&self, at: usize) -> Role {
        self.state(at).role(&self.datacenters[at].site.policy)
    }

    pub fn record(&self) -> Record {
        self.witness.records().into_iter().find(|(shard, _)| shard.contains(half())).unwrap().1
    }

    pub fn commit<T>(&mut self, at: usize, decide: impl FnOnce(&mut Decider<'_>) -> T) -> T {
        self.change(at, |site| site.batch(decide))
    }

    /// The one way in which a site's rows change, so that every moment is checked.
    pub fn change<T>(&mut self, at: usize, work: impl FnOnce(&mut Site) -> T) -> T {
        let datacenter = &mut self.datacenters[at];
        let (logged, before) = (datacenter.site.log.len(), datacenter.state);
        let outcome = work(&mut datacenter.site);
        if datacenter.site.log.len() > logged {
            datacenter.state = datacenter.site.state();
            self.observe(at, &before, logged);
            self.release_answers();
        }
        outcome
    }

    /// A moment in which every process does what it can. The outage is as seen from `at`.
    pub fn round(&mut self, at: usize, outage: Outage) {
        self.wait(ROUND);
        self.witness_clock = self.witness_clock + ROUND;
        let is_linked = !matches!(outage, Outage::Site | Outage::Link);
        if !is_linked {
            self.sessions.iter_mut().for_each(Session::hang_up);
        }
        for site in [at, 1 - at] {
            self.datacenters[site].uptime = self.datacenters[site].uptime + ROUND;
            let has = |it| outage == it && site == at;
            if is_linked && !has(Outage::Outbound) {
                self.ship_all(site);
            }
            if !has(Outage::Site) && !has(Outage::Pause) {
                self.ask_after_home(site, is_linked);
                let reaches_witness = !has(Outage::WayToWitness) && outage != Outage::Witness;
                let rests = (0..50).any(|_| !self.step_mirror(site, reaches_witness));
                assert!(rests, "a mirror never comes to rest");
            }
        }
    }

    fn wait(&mut self, span: Span) {
        self.datacenters.iter_mut().for_each(|it| it.site.now = it.site.now + span);
    }

    /// Each disk's versions start somewhere else, as random ones do.
    fn wipe_witness(&mut self) {
        self.witness_disks += 1;
        let record = Record { version: self.witness_disks << 32, ..Record::default() };
        self.witness = Witness::new(
            ShardId::all_initial(2).map(|shard| (shard, record)).collect(),
            self.witness_clock,
        );
    }

    fn copy(&mut self, at: usize) {
        let Datacenter { site, copy, .. } = &mut self.datacenters[at];
        *copy = Disk(site.tables.clone(), site.log.clone(), self.truth.holds[at].clone());
    }

    fn replace(&mut self, at: usize, Disk(tables, log, holds): Disk) {
        let datacenter = &mut self.datacenters[at];
        (datacenter.site.tables, datacenter.site.log, datacenter.trimmed) = (tables, log, 0);
        datacenter.state = datacenter.site.state();
        self.lose_disk(at, holds);
        self.start_cold(at);
        // Replacing disks takes longer than any frame or forwarded call is on its way.
        self.sessions[at].forget_frames();
        self.callers.end_term(1 - at, true);
    }

    pub fn elect(&mut self, at: usize) {
        self.sessions[at].end_senders_term();
        self.sessions[1 - at].forget_frames();
        self.callers.end_term(at, false);
        let datacenter = &mut self.datacenters[at];
        datacenter.site.restart();
        let leader = Leader::new(&datacenter.site.policy, &datacenter.state, datacenter.uptime);
        datacenter.deposed = Some(std::mem::replace(&mut datacenter.leader, leader));
        datacenter.shared = None;
    }

    fn start_cold(&mut self, at: usize) {
        self.elect(at);
        self.datacenters[at].deposed = None;
        self.commit(at, sites::start_cold).unwrap();
    }
}
