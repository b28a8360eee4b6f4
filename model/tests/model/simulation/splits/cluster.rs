//! The shards of two datacenters, their links, their clocks and their misfortunes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use kidoku_model::{ShardId, Slot, Span, Timestamp, sites};

use super::fork::assert_halves_make_the_whole;
use super::traffic::Callers;
use super::turn::{Event, Turn};
use crate::simulation::losses::Losses;
use crate::simulation::session::{Disk, Link, Session};
use crate::site::{START, Site};

/// How many of the narrowest shards there are.
pub const PARTS: usize = 8;
/// Small enough that chores take several steps.
const STEP: usize = 2;

pub type Datacenter = BTreeMap<ShardId, (Site, Disk)>;

pub struct Cluster {
    pub datacenters: [Datacenter; 2],
    sessions: BTreeMap<ShardId, [Session; 2]>,
    copies: [Datacenter; 2],
    /// Every shard that either datacenter has split, even if it has since lost that.
    split: BTreeSet<ShardId>,
    clocks: [Timestamp; 2],
    pub turn: usize,
    reseeds: u64,
    pub losses: [Losses; PARTS],
    pub callers: Callers,
    pub was_forced: bool,
    pub has_lost: bool,
}

/// The places of a shard's parts.
fn parts_of(shard: ShardId) -> Range<usize> {
    let [first, last] = shard.range().map(|slot| slot.shard(PARTS as u16).index());
    first..last + 1
}

fn slot_in(part: usize) -> Slot {
    ShardId::initial(part as u16, PARTS as u16).range()[0]
}

fn blank(at: usize) -> Datacenter {
    let site = Site::pair(STEP).into_iter().nth(at).unwrap();
    [(ShardId::WHOLE, (site, Disk::default()))].into()
}

fn copy_of(datacenter: &Datacenter) -> Datacenter {
    datacenter.iter().map(|(shard, (site, disk))| (*shard, (site.copy(), disk.clone()))).collect()
}

impl Cluster {
    pub fn new() -> Self {
        let (sessions, split, losses) = Default::default();
        let mut cluster = Self {
            datacenters: [0, 1].map(blank),
            sessions,
            copies: [0, 1].map(blank),
            split,
            clocks: [START; 2],
            turn: 0,
            reseeds: 0,
            losses,
            callers: Callers::new(),
            was_forced: false,
            has_lost: false,
        };
        cluster.open();
        cluster.heal();
        cluster.copies = cluster.datacenters.each_ref().map(copy_of);
        cluster
    }

    pub fn play(&mut self, Turn(at, event): &Turn) {
        let at = *at;
        self.turn += 1;
        self.set_clocks();
        let shard = |part| self.shard_with(at, slot_in(part));
        match *event {
            Event::Split(part) => self.split(at, shard(part)),
            Event::Write(ref command) => self.say(at, command),
            Event::Erase { user } => self.erase(at, user),
            Event::Crowd => self.crowd(at),
            Event::Cart(deed) => self.do_deed(at, deed),
            Event::Order { order, lines, confirms } => self.order(at, order, lines, confirms),
            Event::Carry(commands) => (0..commands).for_each(|_| _ = self.carry()),
            Event::Abandon => self.callers.calls.iter_mut().for_each(|it| it.crash(at == 0)),
            Event::Sync { device, calls, manner } => self.sync(at, device, calls, manner),
            Event::Step(part, steps) => {
                let site = self.site(at, shard(part));
                (0..steps).for_each(|_| site.batch(kidoku_model::tick).unwrap());
            }
            Event::Tick => self.sites(at).for_each(Site::tick),
            Event::Wait { seconds } => self.wait(seconds),
            Event::Skew { seconds } => self.clocks[at].0 += i64::from(seconds) * 1_000_000,
            Event::Send(part, steps) => {
                let mut link = self.link(part);
                (0..steps).for_each(|_| _ = link.send(at));
            }
            Event::Ship(part, steps) => {
                let mut link = self.link(part);
                (0..steps).for_each(|_| _ = link.send(at) | link.deliver(at));
            }
            Event::Partition => {
                self.sessions.values_mut().flatten().for_each(Session::forget_frames)
            }
            Event::Heal => self.heal(),
            Event::Forget => {
                self.heal();
                (0..2).for_each(|at| self.sites(at).for_each(Site::forget));
            }
            Event::Elect(part) => self.elect(at, shard(part)),
            Event::Crash => {
                for part in 0..PARTS {
                    let site = self.site_with(at, slot_in(part));
                    let (origin, state) = (site.policy.origin, site.state());
                    self.losses[part].settle(origin, &state);
                }
                self.start_cold(at);
            }
            Event::Trim(part) => {
                let shard = shard(part);
                let (site, disk) = self.datacenters[at].get_mut(&shard).unwrap();
                disk.trimmed = site.log.len();
            }
            Event::Copy => self.copies[at] = copy_of(&self.datacenters[at]),
            Event::RollBack => self.replace(at, copy_of(&self.copies[at])),
            Event::Wipe => {
                // A copy is always of the datacenter's own past, never of a life before a wipe.
                self.copies[at] = blank(at);
                self.replace(at, blank(at));
            }
            Event::HandOver(part) => {
                let site = self.site(at, shard(part));
                let to = site.policy.origin.other();
                site.batch(|decider| sites::hand_over(decider, to)).ok();
            }
            Event::TakeOver(part) => {
                self.site(at, shard(part)).batch(sites::take_over).ok();
                self.was_forced = true;
            }
        }
    }

    pub fn shards(&self, at: usize) -> Vec<ShardId> {
        self.datacenters[at].keys().copied().collect()
    }

    pub fn shard_with(&self, at: usize, slot: Slot) -> ShardId {
        *self.datacenters[at].keys().find(|shard| shard.holds(slot)).unwrap()
    }

    pub fn site_with(&self, at: usize, slot: Slot) -> &Site {
        &self.datacenters[at][&self.shard_with(at, slot)].0
    }

    pub fn site(&mut self, at: usize, shard: ShardId) -> &mut Site {
        &mut self.datacenters[at].get_mut(&shard).unwrap().0
    }

    fn sites(&mut self, at: usize) -> impl Iterator<Item = &mut Site> {
        self.datacenters[at].values_mut().map(|(site, _)| site)
    }

    pub fn split(&mut self, at: usize, shard: ShardId) {
        if parts_of(shard).len() == 1 {
            return;
        }
        let (whole, disk) = self.datacenters[at].remove(&shard).unwrap();
        let halves = whole.split(shard);
        assert_halves_make_the_whole(&whole, shard, &halves);
        let halves = halves.map(|site| (site, disk.clone()));
        self.datacenters[at].extend(shard.halves().into_iter().zip(halves));
        self.sessions.remove(&shard);
        self.split.insert(shard);
    }

    /// The link joins only equal shards, so the wider side splits first.
    fn link(&mut self, part: usize) -> Link<'_> {
        let shard = loop {
            let both = [0, 1].map(|at| self.shard_with(at, slot_in(part)));
            if both[0] == both[1] {
                break both[0];
            }
            let wider = usize::from(both[1].contains(both[0]));
            self.split(wider, both[wider]);
        };
        let [(first, first_disk), (second, second_disk)] =
            self.datacenters.each_mut().map(|it| it.get_mut(&shard).unwrap());
        Link {
            sites: [first, second],
            disks: [first_disk, second_disk],
            sessions: self.sessions.entry(shard).or_default(),
            losses: &mut self.losses[parts_of(shard)],
            reseeds: &mut self.reseeds,
            turn: self.turn,
        }
    }

    fn heal(&mut self) {
        (0..PARTS).for_each(|part| self.link(part).heal());
    }

    /// Runs the links, the chores, the calls and the tasks until they have had nothing to do for longer
    /// than any task waits. An operator asks again for the splits that were lost.
    pub fn rest(&mut self) {
        while let Some(shard) = self.shards(0).into_iter().find(|it| self.split.contains(it)) {
            self.split(0, shard);
        }
        self.end_calls();
        // A timer that was set before a clock went back would seem never to come.
        self.clocks = [self.clocks[0].max(self.clocks[1]) + Span::seconds(90); 2];
        let progress = |cluster: &Self| {
            let sites = cluster.datacenters.iter().flat_map(Datacenter::values);
            (sites.map(|(site, _)| site.log.len()).sum::<usize>(), cluster.callers.calls.len())
        };
        let mut quiet_rounds = 0;
        for _ in 0..60 {
            let before = progress(self);
            self.wait(6);
            self.heal();
            for at in 0..2 {
                self.sites(at).for_each(Site::tick);
                self.take_tasks(at);
            }
            self.end_calls();
            quiet_rounds = if before == progress(self) { quiet_rounds + 1 } else { 0 };
            if quiet_rounds == 2 {
                return;
            }
        }
        panic!("the cluster never comes to rest");
    }

    fn end_calls(&mut self) {
        assert!((0..2_000).any(|_| !self.carry()), "a call never ends");
    }

    fn wait(&mut self, seconds: u8) {
        self.clocks = self.clocks.map(|clock| clock + Span::seconds(seconds.into()));
        self.set_clocks();
    }

    /// Clocks move by whole seconds and turns by milliseconds, so no moment comes twice.
    fn set_clocks(&mut self) {
        for at in 0..2 {
            let now = self.clocks[at] + Span::millis(self.turn as u64);
            self.sites(at).for_each(|site| site.now = now);
        }
    }

    fn replace(&mut self, at: usize, copy: Datacenter) {
        let states = |cluster: &Self, at| {
            (0..PARTS).map(|it| cluster.site_with(at, slot_in(it)).state()).collect::<Vec<_>>()
        };
        let was = states(self, at);
        self.datacenters[at] = copy;
        let (now, peer) = (states(self, at), states(self, 1 - at));
        let origin = self.site_with(at, Slot::FIRST).policy.origin;
        for (part, losses) in self.losses.iter_mut().enumerate() {
            losses.replace(origin, [was[part], now[part], peer[part]]);
        }
        self.has_lost = true;
        // Replacing disks takes longer than any frame is on its way.
        for sessions in self.sessions.values_mut() {
            sessions.iter_mut().for_each(Session::forget_frames);
            sessions[at].reseed = None;
        }
        self.set_clocks();
        self.start_cold(at);
    }

    fn elect(&mut self, at: usize, shard: ShardId) {
        if let Some(sessions) = self.sessions.get_mut(&shard) {
            sessions.iter_mut().for_each(Session::forget_frames);
            sessions[at].reseed = None;
        }
        self.site(at, shard).restart();
    }

    fn start_cold(&mut self, at: usize) {
        for shard in self.shards(at) {
            self.elect(at, shard);
            self.site(at, shard).batch(sites::start_cold).unwrap();
        }
    }
}
