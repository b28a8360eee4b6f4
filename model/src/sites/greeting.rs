//! How a session of the link opens: each leader says what it holds, and learns if it lost anything.

use super::home::move_home;
use super::link::{change_link, change_sync, own_tally};
use super::void::{undo_unconfirmed, yield_to};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::{Change, Decider, begin_follow_ups};
use crate::error::{Code, Error, Refusal};
use crate::shard::{Context, Grant, Home, Lost, ShardState, SyncMode};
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
    if state.link.stamp_at_cold_start.is_some() {
        change_sync(decider, |sync| sync.catch_up_to = peer.held[origin.other()].stamp)?;
    }
    let own_at_start = state.link.stamp_at_cold_start.unwrap_or(own_tally(decider).stamp);
    let lost_own = peer.held[origin].stamp.max(peer.seen_in_exports[origin]) > own_at_start;
    let lost_received =
        peer.confirmed.max(peer.seen_in_exports[origin.other()]) > state.held[origin.other()].stamp;
    if peer.held[origin].stamp > own_at_start && !state.link.wants_reseed {
        undo_unconfirmed(decider)?;
    }
    yield_to(decider, peer.granted)?;
    change_link(decider, |link| {
        link.has_met_peer = true;
        link.peer_home = peer.home;
        link.wants_reseed |= lost_own || lost_received;
        if !link.wants_reseed {
            (link.stamp_at_cold_start, link.forced) = (None, false);
        }
    })?;
    if decider.policy().failover_after.is_some() {
        weigh_peers_loss(decider, &state, peer)?;
    }
    // Writes that were never shipped may be gone all the same. Passing their stamps lets in the tokens
    // that name them, and gives the peer something of ours by which it would notice a wipe.
    let has_started =
        state.link.stamp_at_cold_start.is_some() && !decider.state().link.wants_reseed;
    if has_started && !decider.is_time_unsettled() {
        decider.emit(Change::Nothing)?;
    }
    // We are about to reseed the peer before our own reseed has named what we lost. What we wrote
    // meanwhile takes its position past that, and we may yet be wiped.
    let hides_loss = peer.wants_reseed
        && decider.state().link.wants_reseed
        && own_tally(decider).stamp > own_at_start;
    if hides_loss && !decider.is_time_unsettled() {
        let lost = Lost::between(own_at_start, decider.stamp());
        decider.emit(Change::Lost(lost))?;
    }
    // An undo may have brought back the name of a user who is erased.
    begin_follow_ups(decider)
}

/// The witness's record says who held every shown write, which a peer that lost data no longer may.
/// `before` is our state before the greeting.
fn weigh_peers_loss(
    decider: &mut Decider<'_>,
    before: &ShardState,
    peer: &Greeting,
) -> Result<(), Damage> {
    let (other, state) = (decider.policy().origin.other(), *decider.state());
    let (was_cold, received) =
        (before.link.stamp_at_cold_start.is_some(), before.held[other].stamp);
    // Otherwise a frame may have overtaken the greeting.
    let has_lost = peer.wants_reseed || (was_cold && received > peer.held[other].stamp);
    if !has_lost || state.link.wants_reseed {
        return Ok(());
    }
    if state.homes.current.datacenter != other {
        if matches!(state.sync.mode, SyncMode::Waits | SyncMode::Stalled) {
            change_sync(decider, |sync| {
                (sync.mode, sync.has_peer_lost) = (SyncMode::Stalled, true)
            })?;
        }
    } else if was_cold || received < before.sync.catch_up_to {
        // Our copy may be an old one, and the home that could have told us so has lost its own.
        move_home(decider, other, true)?;
    }
    change_sync(decider, |sync| sync.catch_up_to = Stamp::ZERO)
}

/// Refuses what arrives in a session that we opened with `welcome` before taking over: its sender
/// has not heard of that, and would ship void facts.
pub fn check_session(decider: &Decider<'_>, welcome: &Greeting) -> Result<(), Error> {
    if welcome.granted == decider.state().sync.granted {
        return Ok(());
    }
    Err(Refusal::new(Code::Conflict, "this datacenter has taken over the cart home").into())
}
