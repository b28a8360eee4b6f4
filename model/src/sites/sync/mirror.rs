//! What a shard's leader does next to stay in sync, to go on alone, or to take over.
//!
//! A leader has one [`Mirror`] for its term. It asks for the [next](Mirror::next) action, carries that
//! out, and reports the outcome before it asks again. A reply that comes any later is dropped.

use super::step::{Move, SyncStep};
use super::watchdog::{Pace, Watchdog};
use super::witness::{Holders, Record, WitnessCall, WitnessReply};
use crate::shard::{Policy, Role, ShardState, SyncMode};
use crate::value::{Origin, ShardId, Span, Stamp, Timestamp};

/// Each site calls the witness this many times within `failover.after`, and at least once a second.
const CALLS_PER_PATIENCE: u64 = 5;
/// While a site waits to hear that it may go on.
const SOON: Span = Span::millis(100);

/// The link, as the leader sees it.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// How much of our origin the peer has said that it holds. `None` while the link is down.
    pub confirmed: Option<Stamp>,
    pub is_cut: bool,
    /// When the peer last said that it decides carts, or else when this term began.
    pub home_heard_at: Timestamp,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Then call [`Mirror::committed`].
    Commit(SyncStep),
    /// Then call [`Mirror::heard`].
    Call(Ask),
}

/// A call to the witness, and the step to take if that writes the record.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub call: WitnessCall,
    then: Option<SyncStep>,
}

/// A fact that we made after reading this version of the record.
#[derive(Clone, Copy, Debug)]
struct Probe {
    version: u64,
    stamp: Stamp,
}

#[derive(Clone, Debug)]
pub struct Mirror {
    shard: ShardId,
    origin: Origin,
    /// `failover.after`; `None` without a witness.
    patience: Option<Span>,
    watchdog: Watchdog,
    reply: Option<WitnessReply>,
    /// Whether that was to our last call.
    is_witness_up: bool,
    /// After a step that was not taken, nothing is tried until the next reply.
    must_ask_again: bool,
    called_at: Option<Timestamp>,
    probe: Option<Probe>,
    /// What the witness has just allowed.
    allowed: Option<SyncStep>,
}

impl Mirror {
    /// `now`, here and below, is from any clock that does not jump.
    pub fn new(shard: ShardId, policy: &Policy, now: Timestamp) -> Self {
        Self {
            shard,
            origin: policy.origin,
            patience: policy.failover_after,
            watchdog: Watchdog::new(now),
            reply: None,
            is_witness_up: false,
            must_ask_again: false,
            called_at: None,
            probe: None,
            allowed: None,
        }
    }

    /// How often a standby should ask the home whether it decides; `None` if nothing depends on that.
    pub fn heartbeat(&self) -> Option<Span> {
        self.patience.map(|patience| Span(patience.0 / CALLS_PER_PATIENCE).min(Span::seconds(1)))
    }

    /// `None` without a witness.
    pub fn is_witness_up(&self) -> Option<bool> {
        self.patience.map(|_| self.is_witness_up)
    }

    /// For the home: whether the standby holds all that was shown, and so could take over.
    pub fn is_in_sync(&self, state: &ShardState, contact: &Contact) -> bool {
        let is_recorded = |reply: WitnessReply| says_both(&reply.record, state);
        state.sync.mode == SyncMode::Waits
            && contact.confirmed.is_some_and(|confirmed| confirmed >= state.sync.released)
            && (self.patience.is_none() || self.reply.is_some_and(is_recorded))
    }

    /// `None` if there is nothing to do for now.
    pub fn next(
        &mut self,
        state: &ShardState,
        contact: &Contact,
        now: Timestamp,
    ) -> Option<Action> {
        if let Some(step) = self.allowed.take() {
            return Some(Action::Commit(step));
        }
        let is_home = state.role_in_log(self.origin) == Role::Decides;
        if !is_home && state.unconfirmed().is_none() {
            self.watchdog = Watchdog::new(now);
        }
        let pace = self.watchdog.look(state.held[self.origin].stamp, contact.confirmed, now);
        let pace = if contact.is_cut { Pace::Silent } else { pace };
        if !is_home || state.sync.mode != SyncMode::Waits {
            self.probe = None;
        }
        let what = match self.patience {
            None => without_witness(state, is_home, pace),
            Some(_) if is_home => self.home_move(state, pace),
            Some(_) => self.standby_move(state),
        };
        if let Some(what) = what {
            return Some(Action::Commit(SyncStep { what, basis: *state }));
        }
        self.call(state, contact, is_home, now).map(Action::Call)
    }

    /// `stamp` is what [`SyncStep::commit`] returned.
    pub fn committed(&mut self, step: &SyncStep, stamp: Option<Stamp>) {
        self.probe = match (step.what, stamp, self.reply) {
            (Move::Probe, Some(stamp), Some(reply)) => {
                Some(Probe { version: reply.record.version, stamp })
            }
            _ => None,
        };
        self.must_ask_again = stamp.is_none();
    }

    /// `reply` is `None` if none came in time.
    pub fn heard(&mut self, ask: &Ask, reply: Option<WitnessReply>) {
        (self.is_witness_up, self.must_ask_again) = (reply.is_some(), false);
        self.reply = reply.or(self.reply);
        self.allowed = ask.then.filter(|_| reply.is_some_and(|reply| reply.was_written));
        let version = self.reply.map(|reply| reply.record.version);
        self.probe = self.probe.filter(|probe| Some(probe.version) == version);
    }

    fn fresh_reply(&self) -> Option<WitnessReply> {
        self.reply.filter(|_| self.is_witness_up && !self.must_ask_again)
    }

    /// What the home can do without writing the record.
    fn home_move(&self, state: &ShardState, pace: Pace) -> Option<Move> {
        match (state.sync.mode, pace) {
            (SyncMode::Waits, Pace::Silent) => return Some(Move::Enter(SyncMode::Stalled)),
            (SyncMode::Stalled | SyncMode::Alone, Pace::KeepsUp) if !state.sync.has_peer_lost => {
                return Some(Move::Enter(SyncMode::Waits));
            }
            _ => {}
        }
        let WitnessReply { record, peer_grant, .. } = self.fresh_reply()?;
        let names_peer = record.holders == Holders::Only(self.origin.other());
        match state.sync.mode {
            SyncMode::Waits if says_both(&record, state) => {
                (peer_grant > state.homes.current.stamp).then_some(Move::HandOver)
            }
            SyncMode::Waits => self.probe.is_none().then_some(Move::Probe),
            // An operator has forced the other site since.
            SyncMode::Alone if names_peer && record.forced > state.homes.last_forced => {
                Some(Move::Enter(SyncMode::Stalled))
            }
            SyncMode::Reseeded if says_both(&record, state) => Some(Move::Enter(SyncMode::Waits)),
            // The peer has taken over, or will.
            SyncMode::Reseeded if names_peer && record.forced == state.homes.last_forced => None,
            SyncMode::Reseeded => Some(Move::StartOver),
            SyncMode::Stalled if state.sync.has_peer_lost && !self.holds_all(&record, state) => {
                Some(Move::StartOver)
            }
            SyncMode::Alone | SyncMode::Stalled => None,
        }
    }

    /// A standby that was reseeded has lost nothing of its own, unless the record names it.
    fn standby_move(&self, state: &ShardState) -> Option<Move> {
        let record = self.fresh_reply()?.record;
        let is_cleared = state.sync.mode == SyncMode::Reseeded
            && state.homes.current.datacenter != self.origin
            && ![Holders::Only(self.origin), Holders::Unknown].contains(&record.holders);
        is_cleared.then_some(Move::Enter(SyncMode::Waits))
    }

    /// Whether the record says that this site holds all that was shown.
    fn holds_all(&self, record: &Record, state: &ShardState) -> bool {
        record.forced == state.homes.last_forced
            && [Holders::Both, Holders::Only(self.origin)].contains(&record.holders)
    }

    /// The record that this site should write, and the step that it may then take.
    fn write(
        &self,
        state: &ShardState,
        contact: &Contact,
        is_home: bool,
        home_is_silent: bool,
    ) -> Option<(Holders, Option<Move>)> {
        let (WitnessReply { record, hears_peer, .. }, only_us) =
            (self.fresh_reply()?, Holders::Only(self.origin));
        let holds_all = self.holds_all(&record, state);
        if !is_home {
            let cut = state.held[self.origin.other()].stamp;
            let may_take =
                holds_all && home_is_silent && !hears_peer && can_stand_in(state, self.origin);
            let has_lost = state.sync.mode == SyncMode::Reseeded;
            let then = if has_lost { Move::StartOver } else { Move::TakeOver(cut) };
            return may_take.then_some((only_us, Some(then)));
        }
        match state.sync.mode {
            SyncMode::Stalled if holds_all => Some((only_us, Some(Move::Enter(SyncMode::Alone)))),
            // Forced by an operator. This stops the old home, if it can still reach the witness.
            SyncMode::Alone if record.forced < state.homes.last_forced => Some((only_us, None)),
            SyncMode::Waits if contact.confirmed? >= self.probe?.stamp => {
                Some((Holders::Both, None))
            }
            _ => None,
        }
    }

    fn call(
        &mut self,
        state: &ShardState,
        contact: &Contact,
        is_home: bool,
        now: Timestamp,
    ) -> Option<Ask> {
        let (patience, heartbeat) = self.patience.zip(self.heartbeat())?;
        let home_is_silent = !is_home && now - contact.home_heard_at >= patience;
        let write = self.write(state, contact, is_home, home_is_silent);
        let is_unsure = matches!(state.sync.mode, SyncMode::Stalled | SyncMode::Reseeded);
        // A standby whose link is cut would otherwise ask as often for as long as that lasts.
        let is_urgent = (is_home && is_unsure)
            || (home_is_silent && now - contact.home_heard_at < Span(2 * patience.0));
        let pause = if is_urgent { SOON } else { heartbeat };
        if write.is_none() && self.called_at.is_some_and(|at| now - at < pause) {
            return None;
        }
        self.called_at = Some(now);
        let (home, granted) = (state.homes.current, state.sync.granted.home);
        // A home that can go on neither with its peer nor alone must not keep that peer from taking over.
        let names_peer = |it: WitnessReply| it.record.holders == Holders::Only(self.origin.other());
        let stands_aside = state.sync.mode == SyncMode::Reseeded
            || (state.sync.mode == SyncMode::Stalled && self.reply.is_some_and(names_peer));
        let claim = (is_home && !stands_aside).then_some(if home == granted {
            home.stamp
        } else {
            Stamp::ZERO
        });
        let then = write.and_then(|(_, then)| then).map(|what| SyncStep { what, basis: *state });
        let write = write.zip(self.reply).map(|((holders, _), reply)| Record {
            holders,
            forced: state.homes.last_forced,
            ..reply.record
        });
        Some(Ask { call: WitnessCall { shard: self.shard, claim, write, patience }, then })
    }
}

fn says_both(record: &Record, state: &ShardState) -> bool {
    record.holders == Holders::Both && record.forced == state.homes.last_forced
}

/// Whether this site is the standby, and holds all that it ever confirmed, and nothing past its position.
fn can_stand_in(state: &ShardState, origin: Origin) -> bool {
    state.role_in_log(origin) == Role::Forwards
        && state.link.stamp_at_cold_start.is_none()
        && !state.link.wants_reseed
        && state.position().includes(state.link.seen_in_exports)
        && state.held[origin.other()].stamp >= state.sync.catch_up_to
}

/// Nobody can take over unasked, so a site needs nobody's leave to stop waiting.
fn without_witness(state: &ShardState, is_home: bool, pace: Pace) -> Option<Move> {
    match (state.sync.mode, pace) {
        (SyncMode::Waits, Pace::Silent) if is_home || state.unconfirmed().is_some() => {
            Some(Move::Enter(SyncMode::Alone))
        }
        (SyncMode::Alone, Pace::KeepsUp) => Some(Move::Enter(SyncMode::Waits)),
        // These two are left from a time with a witness.
        (SyncMode::Stalled, _) => Some(Move::Enter(SyncMode::Waits)),
        (SyncMode::Reseeded, _) if is_home => Some(Move::StartOver),
        _ => None,
    }
}
