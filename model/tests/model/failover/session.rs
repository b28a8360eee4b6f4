//! One direction of the link, a step at a time, in the order that `kidoku-replication` takes them.

use std::collections::VecDeque;

use kidoku_model::export::Export;
use kidoku_model::sites::{Frame, Greeting, Plan, ReseedProgress};
use kidoku_model::{ByOrigin, Error, Origin, Records, ShardState, Tally, sites};

use super::truth::Writes;
use super::world::World;
use crate::counting::CountingTables;

#[derive(Default)]
pub struct Session {
    stage: Stage,
    inbound: Option<Inbound>,
    /// The receiver's end of a session that the sender has left.
    stragglers: Option<Inbound>,
    confirmations: VecDeque<Tally>,
    /// It outlives the session, but not the sender's term.
    reseed: Option<Reseed>,
}

struct Inbound {
    welcome: Greeting,
    wire: VecDeque<Message>,
}

struct Reseed {
    id: u64,
    tables: CountingTables,
    state: ShardState,
    holds: Writes,
}

#[derive(Clone, Default)]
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
    Frame(Frame),
    Import(Records, Option<ReseedProgress>),
    Reseeded(ByOrigin<Tally>, Writes),
}

impl Session {
    pub fn hang_up(&mut self) {
        self.stage = Stage::Down;
        self.confirmations.clear();
        if let Some(inbound) = self.inbound.take().filter(|it| !it.wire.is_empty()) {
            self.stragglers = Some(inbound);
        }
    }

    pub fn end_senders_term(&mut self) {
        self.hang_up();
        self.reseed = None;
    }

    /// Leaves nothing of it on its way.
    pub fn forget_frames(&mut self) {
        self.hang_up();
        self.stragglers = None;
    }

    fn push(&mut self, message: Message) {
        self.inbound.as_mut().unwrap().wire.push_back(message);
    }
}

impl World {
    pub fn is_link_up(&self, at: usize) -> bool {
        matches!(self.sessions[at].stage, Stage::Shipping(_))
            && self.sessions[1 - at].inbound.is_some()
    }

    /// Returns whether there was a step to take.
    pub fn ship(&mut self, at: usize) -> bool {
        self.send(at) | self.deliver(at) | self.take_confirmation(at)
    }

    /// Two sites that both lost data come to rest only by turns, so this gives up after a while.
    pub fn ship_all(&mut self, at: usize) {
        _ = (0..200).all(|_| self.ship(at));
    }

    pub fn send(&mut self, at: usize) -> bool {
        self.split_alike();
        let (state, origin) = (*self.state(at), Origin::BOTH[at]);
        self.sessions[at].stage = match self.sessions[at].stage.clone() {
            Stage::Down => Stage::Hello(Greeting::of(&state)),
            Stage::Hello(greeting) => {
                let (welcome, progress) = self.commit(1 - at, |decider| {
                    sites::greet(decider, &greeting).unwrap();
                    (Greeting::of(decider.state()), sites::reseed_progress(decider).unwrap())
                });
                self.sessions[at].inbound = Some(Inbound { welcome, wire: VecDeque::new() });
                Stage::Welcome(welcome, progress)
            }
            Stage::Welcome(theirs, progress) => self.follow_plan(at, &theirs, progress),
            Stage::Waiting if !state.link.wants_reseed => {
                self.sessions[at].hang_up();
                Stage::Down
            }
            Stage::Shipping(sent) if state.held[origin].stamp > sent.stamp => {
                if state.link.wants_reseed {
                    self.sessions[at].hang_up();
                    return true;
                }
                match self.frame_after(at, sent).filter(|_| state.link.log_from <= sent.stamp) {
                    Some(frame) => {
                        let through = frame.through;
                        self.sessions[at].push(Message::Frame(frame));
                        Stage::Shipping(through)
                    }
                    None => self.begin_reseed(at),
                }
            }
            _ => return false,
        };
        true
    }

    fn follow_plan(
        &mut self,
        at: usize,
        theirs: &Greeting,
        progress: Option<ReseedProgress>,
    ) -> Stage {
        self.commit(at, |decider| sites::greet(decider, theirs)).unwrap();
        let (state, origin) = (*self.state(at), Origin::BOTH[at]);
        self.datacenters[at].leader.confirmed = theirs.held[origin];
        self.release_answers();
        let resumable =
            self.sessions[at].reseed.take().zip(progress).filter(|(reseed, progress)| {
                reseed.id == progress.export
                    && sites::may_resume(&reseed.state, &state, origin, theirs)
            });
        match (Plan::of(&state, origin, theirs), resumable) {
            (Plan::Wait, _) => Stage::Waiting,
            (_, Some((reseed, progress))) => {
                self.send_reseed(at, reseed, Export::after(&progress.last_key))
            }
            (Plan::Ship(from), None) => Stage::Shipping(from),
            (Plan::Reseed, None) => self.begin_reseed(at),
        }
    }

    /// A frame of a few entries, or `None` if the log no longer leads on from `sent`.
    fn frame_after(&self, at: usize, sent: Tally) -> Option<Frame> {
        let (site, origin) = (&self.datacenters[at].site, Origin::BOTH[at]);
        let start = site.log.partition_point(|entry| entry.position()[origin] <= sent.stamp);
        let mut frame = Frame::after(sent);
        let entries = site.own_log(start.max(self.datacenters[at].trimmed));
        for entry in entries.take(1 + sent.count as usize % 3) {
            if entry.before()[origin] > frame.through.stamp {
                break;
            }
            frame.extend(&entry, origin).unwrap();
        }
        (frame.through != sent).then(|| frame.without_void(&site.tables).unwrap())
    }

    fn begin_reseed(&mut self, at: usize) -> Stage {
        self.reseeds += 1;
        let (tables, holds) =
            (self.datacenters[at].site.tables.clone(), self.truth.holds[at].clone());
        let reseed = Reseed { id: self.reseeds, tables, state: *self.state(at), holds };
        self.send_reseed(at, reseed, Export::default())
    }

    fn send_reseed(&mut self, at: usize, reseed: Reseed, mut export: Export) -> Stage {
        let session = &mut self.sessions[at];
        while let Some(facts) = export.chunk(&reseed.tables, 1_000).unwrap() {
            let progress = export
                .last_key()
                .map(|key| ReseedProgress { export: reseed.id, last_key: key.into() });
            session.push(Message::Import(facts, progress));
        }
        session.push(Message::Reseeded(reseed.state.held, reseed.holds.clone()));
        session.reseed = Some(reseed);
        Stage::Reseeding
    }

    /// Returns whether anything was on the wire.
    pub fn deliver(&mut self, from: usize) -> bool {
        let Some(Inbound { welcome, wire }) = &mut self.sessions[from].inbound else {
            return false;
        };
        let (welcome, Some(message)) = (*welcome, wire.pop_front()) else { return false };
        if self.receive(1 - from, &welcome, message) {
            let held = self.state(1 - from).held[Origin::BOTH[from]];
            self.sessions[from].confirmations.push_back(held);
        } else {
            self.sessions[from].inbound = None;
            self.sessions[from].hang_up();
        }
        true
    }

    pub fn straggle(&mut self, from: usize) {
        if let Some(Inbound { welcome, wire }) = self.sessions[from].stragglers.take() {
            _ = wire.into_iter().all(|message| self.receive(1 - from, &welcome, message));
        }
    }

    /// Returns whether the session goes on.
    fn receive(&mut self, at: usize, welcome: &Greeting, message: Message) -> bool {
        let check = self.datacenters[at].site.batch(|it| sites::check_session(it, welcome));
        if check.is_err() {
            return false;
        }
        if let Message::Reseeded(_, holds) = &message {
            self.truth.holds[at].extend(holds);
        }
        let goes_on = self.commit(at, |decider| match message {
            Message::Frame(frame) => sites::accept(decider, &frame).map(|()| true),
            Message::Import(facts, progress) => {
                sites::continue_reseed(decider, &facts, progress).map(|()| true)
            }
            Message::Reseeded(held, _) => Ok(sites::finish_reseed(decider, held).map(|()| false)?),
        });
        Error::split(goes_on).unwrap().unwrap_or(false)
    }

    fn take_confirmation(&mut self, at: usize) -> bool {
        let Some(confirmed) = self.sessions[at].confirmations.pop_front() else { return false };
        self.datacenters[at].leader.confirmed = confirmed;
        self.release_answers();
        true
    }
}
