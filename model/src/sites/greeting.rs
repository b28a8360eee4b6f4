//! How a session of the link opens: each leader says what it holds, and learns if it lost anything.

use super::link::{change_link, change_sync, own_tally};
use super::void::yield_to;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::{Change, Decider};
use crate::error::{Code, Error, Refusal};
use crate::shard::{Context, Grant, Home, ShardState};
use crate::value::{ByOrigin, Origin, Position, Stamp, Tally};

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct Greeting {
    pub held: ByOrigin<Tally>,
    /// How much of the speaker's origin the listener once confirmed.
    pub confirmed: Stamp,
    /// What the listener's own exports once held.
    pub seen_in_exports: Position,
    pub home: Home,
    /// The speaker's last takeover.
    pub granted: Grant,
    pub wants_reseed: bool,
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

impl Greeting {
    pub fn of(state: &ShardState) -> Self {
        Self {
            held: state.held,
            confirmed: state.link.confirmed.stamp,
            seen_in_exports: state.link.seen_in_exports,
            home: state.homes.current,
            granted: state.sync.granted,
            wants_reseed: state.link.wants_reseed,
        }
    }
}

impl Plan {
    pub fn of(state: &ShardState, origin: Origin, peer: &Greeting) -> Self {
        if peer.wants_reseed {
            Self::Reseed
        } else if state.link.wants_reseed {
            Self::Wait
        } else if peer.held[origin].stamp < state.link.log_from {
            Self::Reseed
        } else {
            Self::Ship(peer.held[origin])
        }
    }
}

/// Learns from the peer whether this side has lost anything that the peer saw it hold.
pub fn greet(decider: &mut Decider<'_>, peer: &Greeting) -> Result<(), Damage> {
    let (origin, state) = (decider.policy().origin, *decider.state());
    yield_to(decider, peer.granted)?;
    if state.link.stamp_at_cold_start.is_some() {
        change_sync(decider, |sync| sync.catch_up_to = peer.held[origin.other()].stamp)?;
    }
    let own_at_start = state.link.stamp_at_cold_start.unwrap_or(own_tally(decider).stamp);
    let lost_own = peer.held[origin].stamp.max(peer.seen_in_exports[origin]) > own_at_start;
    let lost_received =
        peer.confirmed.max(peer.seen_in_exports[origin.other()]) > state.held[origin.other()].stamp;
    change_link(decider, |link| {
        link.has_met_peer = true;
        link.peer_home = peer.home;
        link.wants_reseed |= lost_own || lost_received;
        if !link.wants_reseed {
            (link.stamp_at_cold_start, link.forced) = (None, false);
        }
    })?;
    // Writes that were never shipped may be gone all the same. Passing their stamps lets in the tokens
    // that name them, and gives the peer something of ours by which it would notice a wipe.
    let has_started =
        state.link.stamp_at_cold_start.is_some() && !decider.state().link.wants_reseed;
    if has_started && !decider.is_time_unsettled() {
        decider.emit(Change::Nothing)?;
    }
    Ok(())
}

/// Refuses what arrives in a session that we opened with `welcome` before taking over: its sender
/// has not heard of that, and would ship void facts.
pub fn check_session(decider: &Decider<'_>, welcome: &Greeting) -> Result<(), Error> {
    if welcome.granted == decider.state().sync.granted {
        return Ok(());
    }
    Err(Refusal::new(Code::Conflict, "this datacenter has taken over the cart home").into())
}
