//! One direction of the link, a step at a time, in the order that `kidoku-replication` takes them.

use std::collections::VecDeque;

use kidoku_model::export::Export;
use kidoku_model::sites::{Frame, Greeting, Plan, ReseedProgress};
use kidoku_model::{ByOrigin, Kind, Records, ShardState, Tally, sites};

use super::losses::Losses;
use crate::counting::CountingTables;
use crate::site::Site;

/// A set of turns, by number.
pub type Turns = u128;

/// What the simulation knows of a site's disks, apart from the site's own account.
#[derive(Clone, Default)]
pub struct Disk {
    /// The turns whose writes it must hold.
    pub holds: Turns,
    /// For each write that it acknowledged, the length of the log by then and the turn.
    pub acknowledged: Vec<(usize, usize)>,
    /// How many entries of the log are gone.
    pub trimmed: usize,
}

/// One shard in both datacenters, for the length of a turn.
pub struct Link<'a> {
    pub sites: [&'a mut Site; 2],
    pub disks: [&'a mut Disk; 2],
    /// By sender.
    pub sessions: &'a mut [Session; 2],
    /// One account for each part of the shard that may come to stand alone.
    pub losses: &'a mut [Losses],
    /// How many have begun.
    pub reseeds: &'a mut u64,
    pub turn: usize,
}

#[derive(Default)]
pub struct Session {
    stage: Stage,
    wire: VecDeque<Message>,
    /// It outlives the session, as a frame may in the receiver's queue.
    last_frame: Option<Frame>,
    /// It outlives the session too, but not the sender's term.
    pub reseed: Option<Reseed>,
}

pub struct Reseed {
    id: u64,
    tables: CountingTables,
    state: ShardState,
    turns: Turns,
}

#[derive(Default)]
enum Stage {
    #[default]
    Down,
    Hello(Greeting),
    Welcome(Greeting, Option<ReseedProgress>),
    Shipping(Tally),
    Waiting,
    Reseeding,
}

enum Message {
    Frame(Frame, Turns),
    Import(Records, Option<ReseedProgress>),
    Reseeded(ByOrigin<Tally>, Turns),
}

impl Session {
    /// Leaves nothing of it on its way.
    pub fn forget_frames(&mut self) {
        *self = Self { reseed: self.reseed.take(), ..Self::default() };
    }

    fn end(&mut self) {
        self.stage = Stage::Down;
        self.wire.clear();
    }
}

impl Link<'_> {
    pub fn hang_up(&mut self) {
        self.sessions.iter_mut().for_each(Session::end);
    }

    /// Returns whether there was a step to take.
    pub fn send(&mut self, at: usize) -> bool {
        let (state, origin) = (self.sites[at].state(), self.sites[at].policy.origin);
        self.sessions[at].stage = match self.sessions[at].stage {
            Stage::Down => Stage::Hello(Greeting::of(&state)),
            Stage::Hello(greeting) => self.sites[1 - at].batch(|decider| {
                sites::greet(decider, &greeting).unwrap();
                let progress = sites::reseed_progress(decider).unwrap();
                Stage::Welcome(Greeting::of(decider.state()), progress)
            }),
            Stage::Welcome(theirs, ref progress) => {
                let progress = progress.clone();
                self.sites[at].batch(|decider| sites::greet(decider, &theirs)).unwrap();
                let state = self.sites[at].state();
                let resumable =
                    self.sessions[at].reseed.take().zip(progress).filter(|(reseed, progress)| {
                        reseed.id == progress.export
                            && sites::may_resume(&reseed.state, &state, origin, &theirs)
                    });
                match (Plan::of(&state, origin, &theirs), resumable) {
                    (Plan::Wait, _) => Stage::Waiting,
                    (_, Some((reseed, progress))) => {
                        self.send_reseed(at, reseed, Export::after(&progress.last_key))
                    }
                    (Plan::Ship(from), None) => Stage::Shipping(from),
                    (Plan::Reseed, None) => self.reseed(at),
                }
            }
            Stage::Waiting if !state.link.wants_reseed => Stage::Down,
            Stage::Shipping(sent) if state.held[origin].stamp > sent.stamp => {
                if state.link.wants_reseed {
                    self.sessions[at].end();
                    return true;
                }
                match self.frame_after(at, sent).filter(|_| state.link.log_from <= sent.stamp) {
                    Some((frame, turns)) => {
                        let through = frame.through;
                        self.sessions[at].wire.push_back(Message::Frame(frame, turns));
                        Stage::Shipping(through)
                    }
                    None => self.reseed(at),
                }
            }
            _ => return false,
        };
        // A greeting may have told either site that it lacks nothing.
        for site in &self.sites {
            let state = site.state();
            self.losses.iter_mut().for_each(|it| it.settle(site.policy.origin, &state));
        }
        true
    }

    /// A frame of a few entries, or `None` if the log no longer leads on from `sent`.
    fn frame_after(&self, at: usize, sent: Tally) -> Option<(Frame, Turns)> {
        let (site, disk) = (&self.sites[at], &self.disks[at]);
        let (origin, mut frame) = (site.policy.origin, Frame::after(sent));
        let start = site.log.partition_point(|entry| entry.position()[origin] <= sent.stamp);
        let (start, mut end) = (start.max(disk.trimmed), 0);
        for (index, entry) in (start..).zip(site.own_log(start)).take(1 + self.turn % 4) {
            if entry.before()[origin] > frame.through.stamp {
                break;
            }
            frame.extend(&entry, origin).unwrap();
            end = index + 1;
        }
        let carried =
            disk.acknowledged.iter().filter(|(length, _)| (start + 1..=end).contains(length));
        let turns = carried.fold(0, |turns, (_, turn)| turns | 1 << turn);
        (frame.through != sent).then_some((frame, turns))
    }

    fn reseed(&mut self, at: usize) -> Stage {
        *self.reseeds += 1;
        let (site, turns) = (&self.sites[at], self.disks[at].holds);
        let reseed =
            Reseed { id: *self.reseeds, tables: site.tables.clone(), state: site.state(), turns };
        self.send_reseed(at, reseed, Export::default())
    }

    fn send_reseed(&mut self, at: usize, reseed: Reseed, mut export: Export) -> Stage {
        let session = &mut self.sessions[at];
        while let Some(facts) = export.chunk(&reseed.tables, 1_000).unwrap() {
            let progress = export
                .last_key()
                .map(|key| ReseedProgress { export: reseed.id, last_key: key.into() });
            session.wire.push_back(Message::Import(facts, progress));
        }
        session.wire.push_back(Message::Reseeded(reseed.state.held, reseed.turns));
        session.reseed = Some(reseed);
        Stage::Reseeding
    }

    /// Returns whether anything was on the wire.
    pub fn deliver(&mut self, from: usize) -> bool {
        let (session, to) = (&mut self.sessions[from], 1 - from);
        let Some(message) = session.wire.pop_front() else { return false };
        let receiver = &mut self.sites[to];
        match message {
            Message::Frame(frame, turns) => {
                if receiver.batch(|decider| sites::accept(decider, &frame)).is_err() {
                    session.end();
                    return true;
                }
                self.disks[to].holds |= turns;
                session.last_frame = Some(frame);
            }
            Message::Import(facts, progress) => {
                receiver.batch(|decider| sites::continue_reseed(decider, &facts, progress)).unwrap()
            }
            Message::Reseeded(held, turns) => {
                let was_wanted = receiver.state().link.wants_reseed;
                receiver.batch(|decider| sites::finish_reseed(decider, held)).unwrap();
                if was_wanted {
                    let mut records = receiver.log.last().unwrap().records().map(Result::unwrap);
                    let stamp = records.find(|it| it.kind == Kind::Own).unwrap().stamp;
                    self.losses.iter_mut().for_each(|it| it.reseed(stamp));
                }
                self.disks[to].holds |= turns;
                session.end();
            }
        }
        // A confirmation is recorded only now and then.
        if self.turn.is_multiple_of(2) {
            let confirmed = receiver.state().held[receiver.policy.origin.other()];
            self.sites[from].batch(|decider| sites::confirm(decider, confirmed)).unwrap();
        }
        true
    }

    pub fn repeat(&mut self, from: usize) {
        if let Some(frame) = &self.sessions[from].last_frame {
            let again = self.sites[1 - from].batch(|decider| sites::accept(decider, frame));
            assert!(again.is_err(), "a frame was taken twice");
        }
    }

    /// Runs the link, with no further trouble, until neither side has more to say.
    pub fn heal(&mut self) {
        for _ in 0..500 {
            if !(self.send(0) | self.deliver(0) | self.send(1) | self.deliver(1)) {
                return;
            }
        }
        panic!("the link never comes to rest");
    }
}
