//! The rules of the link between datacenters, as plain functions of a shard's state.
//!
//! Each direction is a session: the two leaders exchange a [`Greeting`], then the sender follows
//! its [`Plan`]. The receiver commits a [`Frame`] only if it starts exactly where the shard
//! stands, so delivery is in order and exactly once, whoever crashes. The sockets are in the
//! `kidoku-replication` crate; the simulation drives these same functions.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{Archive, Codec, Decode, Encode};
use crate::engine::{Change, Decider, Entry, Kind, Ledger, Note, Records};
use crate::error::{Code, Damage, Error, Refusal};
use crate::shard::{Home, ShardState};
use crate::tables::key::Table;
use crate::tables::{Blob, Order, Row, Tables};
use crate::value::{ByOrigin, Origin, Position, Span, Stamp, Tally, Timestamp};

/// How far a cold start may move the clock: 16 milliseconds' worth of stamps.
const LONGEST_LEAP: u64 = 1 << 24;

/// This datacenter's side of the link, replicated among its own nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct LinkState {
    /// Whether the peer has ever answered. Until then an empty shard may be a wiped one.
    pub met: bool,
    /// Our position at a cold start, kept until the peer confirms that it knows no more of us.
    pub stood: Option<Stamp>,
    /// An operator told this side to go on alone since that cold start.
    pub forced: bool,
    /// This side was wiped or rolled back, and serves nothing until it has been reseeded.
    pub wants_reseed: bool,
    /// How much of our origin the peer is known to hold.
    pub confirmed: Tally,
    /// Our facts up to this stamp are not all in our log: only a reseed can deliver them.
    pub log_from: Stamp,
    /// Events up to here cannot be replayed, since a reseed brought facts without them.
    pub events_from: Position,
    /// How far the peer's exports reached. A reseed that is cut short leaves facts here that our
    /// position does not account for, and that the peer may go on to lose.
    pub glimpsed: Position,
    /// The home that the peer last spoke of. It can fall: a rolled-back peer may lose a home fact
    /// that it never shipped, and this side must not wait for it.
    pub peer_home: Home,
    /// This side neither dials nor answers until then.
    pub cut_until: Timestamp,
}

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct Greeting {
    pub held: ByOrigin<Tally>,
    /// How much of the speaker's origin the listener once confirmed.
    pub confirmed: Stamp,
    /// What the listener's own exports once held.
    pub glimpsed: Position,
    pub home: Home,
    pub wants_reseed: bool,
}

/// The sender's own facts with stamps in `(previous, through]`.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Frame {
    pub previous: Stamp,
    pub through: Tally,
    pub facts: Records,
}

impl Frame {
    pub fn after(previous: Tally) -> Self {
        Self { previous: previous.stamp, through: previous, facts: Records::default() }
    }

    /// Adds the facts that `origin` decided in the log's next entry.
    pub fn extend(&mut self, entry: &Entry, origin: Origin) -> Result<(), Damage> {
        for record in entry.records() {
            let record = record?;
            if record.kind == Kind::Own && record.stamp > self.through.stamp {
                self.facts.copy(Kind::Received, record);
            }
        }
        self.through = self.through.max(entry.held()[origin]);
        Ok(())
    }

    /// This frame as a row, for a replica that gets a snapshot instead of the log.
    pub fn into_tail_row(self) -> Row {
        (Table::Tail.key().number(self.through.stamp.0).done(), self.encode().into())
    }

    /// The frame that follows `previous` among the rows that a snapshot brought.
    pub fn from_tail(tables: &dyn Tables, previous: Tally) -> Result<Option<Self>, Damage> {
        let mut frames = tables.decoded::<Self>(tail_after(previous.stamp), Order::Ascending);
        let stored = frames.next().transpose()?.map(|(_, frame)| frame);
        let Some(stored) = stored.filter(|frame| frame.previous <= previous.stamp) else {
            return Ok(None);
        };
        let mut frame = Self { through: stored.through, ..Self::after(previous) };
        for record in stored.facts.iter() {
            let record = record?;
            if record.stamp > previous.stamp {
                frame.facts.copy(Kind::Received, record);
            }
        }
        Ok(Some(frame))
    }
}

fn tail_after(stamp: Stamp) -> Range<Blob> {
    Table::Tail.key().after(Some(stamp), |key, stamp| key.number(stamp.0))
}

/// What a sender does after the greetings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Ship the log from here; reseed if it turns out to be trimmed.
    Ship(Tally),
    Reseed,
    /// Send nothing: this side has yet to be reseeded itself.
    Wait,
}

impl ShardState {
    pub fn greeting(&self) -> Greeting {
        Greeting {
            held: self.held,
            confirmed: self.link.confirmed.stamp,
            glimpsed: self.link.glimpsed,
            home: self.homes.current,
            wants_reseed: self.link.wants_reseed,
        }
    }

    pub fn plan(&self, origin: Origin, peer: &Greeting) -> Plan {
        if peer.wants_reseed {
            Plan::Reseed
        } else if self.link.wants_reseed {
            Plan::Wait
        } else if peer.held[origin].stamp < self.link.log_from {
            Plan::Reseed
        } else {
            Plan::Ship(peer.held[origin])
        }
    }

    /// Whether calls may be served. After a cold start they wait for the peer's greeting, and
    /// go on without it once it is `overdue`.
    pub fn serves(&self, overdue: bool) -> bool {
        let link = &self.link;
        !link.wants_reseed && (link.stood.is_none() || (link.met && (overdue || link.forced)))
    }
}

impl Ledger<'_> {
    pub(crate) fn set_link(&mut self, link: LinkState) -> Result<(), Damage> {
        let was = std::mem::replace(&mut self.state.link, link);
        self.touched.everything |= was.wants_reseed != link.wants_reseed;
        let shipped = tail_after(was.confirmed.stamp).start..tail_after(link.confirmed.stamp).start;
        let rows: Vec<_> = self.tables().rows(shipped, Order::Ascending).collect();
        for row in rows {
            self.overlay.delete(row?.0);
        }
        Ok(())
    }
}

impl Decider<'_> {
    fn change_link(&mut self, change: impl FnOnce(&mut LinkState)) -> Result<(), Damage> {
        let mut link = self.state().link;
        change(&mut link);
        if link == self.state().link { Ok(()) } else { self.note(Note::Link(link)) }
    }

    fn own(&self) -> Tally {
        self.state().held[self.policy.origin]
    }

    /// The first act of a leader that cannot vouch that its data is the newest there was.
    pub fn start_cold(&mut self) -> Result<(), Damage> {
        let (own, clock) = (self.own().stamp, self.state().clock);
        // While the wall clock is behind, stamps just count up: a rolled-back side would give its
        // lost facts' stamps to new ones, and no merge could order the two.
        if clock != Stamp::ZERO {
            let leap = xxh3_64(&self.now.0.to_le_bytes()) % LONGEST_LEAP;
            self.note(Note::Clock(Stamp(clock.0 + leap)))?;
        }
        self.change_link(|link| {
            link.stood.get_or_insert(own);
            link.forced = false;
        })
    }

    /// Cuts the link for a while, for good, or (with zero) heals it.
    pub fn cut(&mut self, lasts: Option<Span>) -> Result<(), Damage> {
        let until = match lasts {
            Some(Span::ZERO) => Timestamp::default(),
            Some(lasts) => self.now + lasts,
            None => Timestamp::NEVER,
        };
        self.change_link(|link| link.cut_until = until)
    }

    /// Learns from the peer whether this side has lost anything that the peer saw it hold.
    pub fn greet(&mut self, peer: &Greeting) -> Result<(), Damage> {
        let (origin, state) = (self.policy.origin, *self.state());
        let stood = state.link.stood.unwrap_or(self.own().stamp);
        let lost_own = peer.held[origin].stamp.max(peer.glimpsed[origin]) > stood;
        let lost_received =
            peer.confirmed.max(peer.glimpsed[origin.other()]) > state.held[origin.other()].stamp;
        self.change_link(|link| {
            link.met = true;
            link.peer_home = peer.home;
            link.wants_reseed |= lost_own || lost_received;
            if !link.wants_reseed {
                (link.stood, link.forced) = (None, false);
            }
        })
    }

    /// A peer that holds more of this origin than we do shows only that we lost it. Keeping that
    /// would make it seem to have lost data for ever, should it be wiped before reseeding us.
    pub fn confirm(&mut self, confirmed: Tally) -> Result<(), Damage> {
        if confirmed.stamp > self.own().stamp {
            return Ok(());
        }
        self.change_link(|link| link.confirmed = link.confirmed.max(confirmed))
    }

    pub fn accept(&mut self, frame: &Frame) -> Result<(), Error> {
        let peer = self.policy.origin.other();
        let stands = self.state().held[peer].stamp;
        if frame.previous != stands || self.state().link.wants_reseed {
            let detail = format!("a frame follows {:?}, not {stands:?}", frame.previous);
            return Err(Refusal::new(Code::Conflict, detail).into());
        }
        self.take_in(Kind::Received, &frame.facts)?;
        Ok(self.note(Note::Holds(peer, frame.through))?)
    }

    /// Merges a chunk of a reseed or a backup.
    pub fn import(&mut self, facts: &Records) -> Result<(), Error> {
        self.take_in(Kind::Imported, facts)
    }

    /// Applies facts decided elsewhere, adding our own where they meet what is here.
    fn take_in(&mut self, kind: Kind, records: &Records) -> Result<(), Error> {
        let facts: Vec<_> = records
            .iter()
            .map(|record| record.and_then(|record| Ok((record, record.fact()?))))
            .collect::<Result<_, Damage>>()
            .map_err(|damage| Refusal::invalid(damage.to_string()))?;
        for (record, fact) in facts {
            let message = match &fact.change {
                Change::Chat(chat, change) => change.message().map(|at| (chat.clone(), at)),
                _ => None,
            };
            match &fact.change {
                Change::Cart(change) => self.meet(change)?,
                Change::Reach { held, glimpsed } => self.change_link(|link| {
                    link.glimpsed = link.glimpsed.join(*held);
                    // What the peer glimpsed came from here, so it is news only after a loss.
                    if link.wants_reseed {
                        link.glimpsed = link.glimpsed.join(*glimpsed);
                    }
                })?,
                _ => {}
            }
            self.records.copy(kind, record);
            self.ledger.apply(kind, fact)?;
            if let Some((chat, at)) = message {
                self.reconcile(&chat, at)?;
            }
        }
        Ok(())
    }

    /// The last batch of a reseed, whose sender held `theirs` when it took the export.
    pub fn finish_reseed(&mut self, theirs: ByOrigin<Tally>) -> Result<(), Damage> {
        let (origin, state, own) = (self.policy.origin, *self.state(), self.own());
        let peer = origin.other();
        self.note(Note::Holds(peer, state.held[peer].max(theirs[peer])))?;

        // If the peer held facts of ours that we had lost, our log no longer leads to our position.
        let stood = state.link.stood.unwrap_or(own.stamp);
        let forked = theirs[origin].stamp > stood;
        if forked {
            let stamp = own.stamp.max(theirs[origin].stamp);
            self.note(Note::Holds(origin, Tally { stamp, count: theirs[origin].count }))?;
        }
        let events_from = self.state().position();
        // An export may hold stamps of our origin from a backup; our position must pass them.
        self.emit(Change::Nothing)?;
        // Whatever survived a loss here may be news to the peer, whichever stamps it has.
        let has_remains =
            (forked || state.link.wants_reseed) && state.position() != Position::default();
        let is_ahead = !Position::from_fn(|of| theirs[of].stamp).includes(state.link.glimpsed);
        let log_from = match (has_remains || is_ahead, forked) {
            (true, _) => self.own().stamp,
            (false, true) => theirs[origin].stamp,
            (false, false) => state.link.log_from,
        };
        self.change_link(|link| {
            (link.wants_reseed, link.stood, link.forced) = (false, None, false);
            (link.log_from, link.events_from) = (log_from, events_from);
        })?;
        if state.link.wants_reseed && self.state().homes.current.datacenter == origin {
            self.move_home(origin, true)?;
        }
        Ok(())
    }

    /// The last batch of a restore. What the backup left unfinished may have run since, so this
    /// is a forced home; and the restored facts are not in the log, so the peer gets a reseed.
    pub fn finish_restore(&mut self) -> Result<(), Damage> {
        let origin = self.policy.origin;
        if !self.policy.paired {
            let stamp = self.state().clock.next(origin.other(), self.now);
            self.note(Note::Holds(origin.other(), Tally { stamp, count: 0 }))?;
        }
        self.move_home(origin, true)?;
        let position = self.state().position();
        self.change_link(|link| (link.log_from, link.events_from) = (position[origin], position))
    }
}
