//! How a session of the link opens: each leader says what it holds, and learns if it lost anything.

use super::link::{change_link, own_tally};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::{Change, Decider};
use crate::shard::{Context, Home, ShardState};
use crate::value::{ByOrigin, Origin, Position, Stamp, Tally};

#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct Greeting {
    pub held: ByOrigin<Tally>,
    /// How much of the speaker's origin the listener once confirmed.
    pub confirmed: Stamp,
    /// What the listener's own exports once held.
    pub seen_in_exports: Position,
    pub home: Home,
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
