//! The two sites, their clocks and their misfortunes.

use kidoku_model::chat::Include;
use kidoku_model::{Command, Entry, Refusal, Reply, Span, Timestamp, sites};

use super::chats::{self, Transcript, USERS};
use super::device::{Device, EVERYTHING};
use super::losses::Losses;
use super::minutes::Minutes;
use super::session::{Disk, Link, Session};
use super::turn::{Event, Turn};
use crate::cart::books::Books;
use crate::cart::deed::opening;
use crate::counting::CountingTables;
use crate::site::{START, Site};

pub struct World {
    pub sites: [Site; 2],
    pub disks: [Disk; 2],
    /// By sender.
    pub sessions: [Session; 2],
    copies: [(CountingTables, Vec<Entry>, Disk); 2],
    clocks: [Timestamp; 2],
    pub turn: usize,
    /// How many have begun.
    pub reseeds: u64,
    pub books: Books,
    pub transcript: Transcript,
    pub minutes: Minutes,
    pub devices: [Device; 3],
    pub losses: Losses,
    /// Whether there was a remark or a device's call. Other histories are spared those checks.
    pub has_conversed: bool,
    pub was_forced: bool,
    /// Whether a site was wiped or rolled back.
    pub has_lost: bool,
}

impl World {
    /// Both sites know the items and the group.
    pub fn new() -> Self {
        let (disks, sessions, copies, books, transcript) = Default::default();
        let mut world = Self {
            sites: Site::pair(2),
            disks,
            sessions,
            copies,
            clocks: [START; 2],
            turn: 0,
            reseeds: 0,
            books,
            transcript,
            minutes: Minutes::default(),
            devices: [
                Device::new(USERS[0], EVERYTHING),
                Device::new(USERS[1], Include::default()).keeping_cursors(),
                Device::new(USERS[1], EVERYTHING).keeping_cursors(),
            ],
            losses: Losses::default(),
            has_conversed: false,
            was_forced: false,
            has_lost: false,
        };
        for command in opening().map(Command::Cart).into_iter().chain([chats::opening()]) {
            world.sites[0].run(&command).unwrap();
        }
        world.heal();
        (0..2).for_each(|at| world.copy(at));
        world
    }

    pub fn play(&mut self, Turn(at, event): Turn) {
        // Clocks move by whole seconds and turns by milliseconds, so no moment comes twice.
        self.turn += 1;
        for (site, clock) in self.sites.iter_mut().zip(self.clocks) {
            site.now = clock + Span::millis(self.turn as u64);
            site.tick();
        }
        match event {
            Event::Chat(talk) => self.talk(at, talk),
            Event::Remark(remark) => {
                self.has_conversed = true;
                self.remark(at, remark);
            }
            Event::Sync { device, calls, manner } => {
                self.has_conversed = true;
                let site = &self.sites[at];
                if site.state().serves(true) {
                    (0..calls).for_each(|_| _ = self.devices[device].call(&[site], manner));
                }
            }
            Event::Cart(deed) => {
                let command = deed.command(&self.books, self.turn as u64).map(Command::Cart);
                // A site that is not the home refuses; forwarding is the same call at the other.
                let reply = command
                    .and_then(|it| self.call(at, &it).or_else(|_| self.call(1 - at, &it)).ok());
                reply.inspect(|reply| self.books.record(self.turn, reply));
            }
            Event::Send(steps) => (0..steps).for_each(|_| _ = self.link().send(at)),
            Event::Ship(steps) => {
                (0..steps).for_each(|_| _ = self.link().send(at) | self.link().deliver(at))
            }
            Event::Deliver(count) => (0..count).for_each(|_| _ = self.link().deliver(at)),
            Event::Repeat => self.link().repeat(at),
            Event::Partition => self.link().hang_up(),
            Event::Heal => self.heal(),
            Event::Forget => {
                self.heal();
                self.sites.iter_mut().for_each(Site::forget);
            }
            Event::Wait { seconds } => {
                self.clocks = self.clocks.map(|clock| clock + Span::seconds(seconds.into()));
            }
            Event::Skew { seconds } => self.clocks[at].0 += i64::from(seconds) * 1_000_000,
            Event::Elect => self.elect(at),
            Event::Crash => {
                self.losses.settle(self.sites[at].policy.origin, &self.sites[at].state());
                self.start_cold(at);
            }
            Event::Trim => self.disks[at].trimmed = self.sites[at].log.len(),
            Event::Untrim => {
                self.disks[at].trimmed = 0;
                self.elect(at);
            }
            Event::Copy => self.copy(at),
            Event::RollBack => self.replace(at, self.copies[at].clone()),
            Event::Wipe => {
                // A copy is always of the site's own past, never of a life before a wipe.
                self.copies[at] = Default::default();
                self.replace(at, Default::default());
            }
            Event::HandOver => {
                let site = &mut self.sites[at];
                let to = site.policy.origin.other();
                site.batch(|decider| sites::hand_over(decider, to)).ok();
            }
            Event::TakeOver => {
                self.was_forced = true;
                self.sites[at].batch(sites::take_over).ok();
            }
        }
    }

    fn link(&mut self) -> Link<'_> {
        Link {
            sites: self.sites.each_mut(),
            disks: self.disks.each_mut(),
            sessions: &mut self.sessions,
            losses: std::slice::from_mut(&mut self.losses),
            reseeds: &mut self.reseeds,
            turn: self.turn,
        }
    }

    pub fn heal(&mut self) {
        self.link().heal();
    }

    /// Lets both sites end what their facts left to do, such as moving a thread.
    pub fn finish_conversations(&mut self) {
        for _ in 0..20 {
            let logged = self.sites.each_ref().map(|site| site.log.len());
            self.sites.iter_mut().filter(|_| self.has_conversed).for_each(Site::tick);
            if logged == self.sites.each_ref().map(|site| site.log.len()) {
                return;
            }
            self.heal();
        }
        panic!("the sites keep giving each other work");
    }

    /// A caller's write, which the site must keep from then on.
    pub fn call(&mut self, at: usize, command: &Command) -> Result<Reply, Refusal> {
        let (site, disk) = (&mut self.sites[at], &mut self.disks[at]);
        if !site.state().serves(true) {
            return Err(Refusal::unavailable("not serving"));
        }
        let logged = site.log.len();
        let reply = site.run(command)?;
        if site.log.len() > logged {
            disk.holds |= 1 << self.turn;
            disk.acknowledged.push((site.log.len(), self.turn));
        }
        Ok(reply)
    }

    fn copy(&mut self, at: usize) {
        let site = &self.sites[at];
        self.copies[at] = (site.tables.clone(), site.log.clone(), self.disks[at].clone());
    }

    fn replace(&mut self, at: usize, copy: (CountingTables, Vec<Entry>, Disk)) {
        let was = self.sites[at].state();
        (self.sites[at].tables, self.sites[at].log, self.disks[at]) = copy;
        let states = [was, self.sites[at].state(), self.sites[1 - at].state()];
        self.losses.replace(self.sites[at].policy.origin, states);
        self.has_lost = true;
        // Replacing disks takes longer than any frame is on its way.
        self.sessions.iter_mut().for_each(Session::forget_frames);
        self.start_cold(at);
    }

    fn elect(&mut self, at: usize) {
        self.link().hang_up();
        self.sessions[at].reseed = None;
        self.sites[at].restart();
    }

    fn start_cold(&mut self, at: usize) {
        self.elect(at);
        self.sites[at].batch(sites::start_cold).unwrap();
    }
}
