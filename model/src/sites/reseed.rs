//! Taking in a whole export from the peer, when its log no longer reaches back far enough or this
//! side lost data.

use super::greeting::Greeting;
use super::home::move_home;
use super::link::{LONGEST_LEAP, change_link, own_tally, set_mode};
use super::merge::apply_remote;
use super::restore::{awaits_reseed, finish_if_awaited};
use crate::damage::Damage;
use crate::engine::{Change, Decider, Kind, Note, Records};
use crate::error::Error;
use crate::shard::{Context, Lost, ReseedProgress, ShardState, SyncMode};
use crate::tables::Table;
use crate::value::{ByOrigin, Origin, Position, Stamp, Tally};

/// Merges a chunk of a reseed.
pub fn import(decider: &mut Decider<'_>, facts: &Records) -> Result<(), Error> {
    apply_remote(decider, Kind::Imported, facts)
}

/// Merges a chunk of a reseed, and records how far it goes unless it is the last.
pub fn continue_reseed(
    decider: &mut Decider<'_>,
    facts: &Records,
    progress: Option<ReseedProgress>,
) -> Result<(), Error> {
    import(decider, facts)?;
    if progress.is_some() {
        decider.note(Note::Reseed(progress))?;
    }
    Ok(())
}

/// How far an unfinished reseed has come.
pub fn reseed_progress(decider: &Decider<'_>) -> Result<Option<ReseedProgress>, Damage> {
    decider.tables().load(&Table::Reseed.key().done())
}

/// Whether an export, taken when this side stood at `then`, can still complete the peer's reseed.
/// Our own later facts follow it from the log. The peer's do not, so if the peer has lost data, the
/// export must hold all that we now have from it. It holds no void fact: a peer that has part of it
/// takes over only once it holds all that the export does.
pub fn may_resume(then: &ShardState, now: &ShardState, origin: Origin, peer: &Greeting) -> bool {
    let from_peer = |state: &ShardState| (state.held[origin.other()], state.link.seen_in_exports);
    !peer.wants_reseed || from_peer(then) == from_peer(now)
}

/// The last batch of a reseed, whose sender held `theirs` when it took the export.
pub fn finish_reseed(decider: &mut Decider<'_>, theirs: ByOrigin<Tally>) -> Result<(), Damage> {
    let (origin, state, own) = (decider.policy().origin, *decider.state(), own_tally(decider));
    let peer = origin.other();
    decider.note(Note::Reseed(None))?;
    decider.note(Note::Holds(peer, state.held[peer].max(theirs[peer])))?;

    // If the peer held facts of ours that we had lost, our log no longer leads to our position.
    let own_at_start = state.link.stamp_at_cold_start.unwrap_or(own.stamp);
    let forked = theirs[origin].stamp > own_at_start;
    if forked {
        let stamp = own.stamp.max(theirs[origin].stamp);
        decider.note(Note::Holds(origin, Tally { stamp, count: theirs[origin].count }))?;
    }
    let events_from = decider.state().position();
    // Devices may have seen writes of ours that the peer never got, or that the backup lacks.
    let is_restored = awaits_reseed(decider.tables())?;
    let kept = if is_restored {
        Stamp::ZERO
    } else if own.stamp > own_at_start {
        // What we wrote meanwhile took cursors past the writes that have only now come back.
        own_at_start.min(theirs[origin].stamp)
    } else {
        theirs[origin].stamp
    };
    let has_lost = is_restored || state.link.wants_reseed;
    if has_lost {
        // While the wall clock is behind, stamps just count up, and the lost ones are the next.
        decider.note(Note::Clock(Stamp(decider.state().clock.0 + LONGEST_LEAP)))?;
    }
    let lost = has_lost.then(|| Lost::between(kept, decider.stamp()));
    // Even without a loss: an export may hold stamps of our origin, and our position must pass them.
    decider.emit(lost.map_or(Change::Nothing, Change::Lost))?;
    // Whatever survived a loss here may be news to the peer, whichever stamps it has.
    let has_remains =
        (forked || state.link.wants_reseed) && state.position() != Position::default();
    let is_ahead = !Position::from_fn(|of| theirs[of].stamp).includes(state.link.seen_in_exports);
    let log_from = match (has_remains || is_ahead, forked) {
        (true, _) => own_tally(decider).stamp,
        (false, true) => theirs[origin].stamp,
        (false, false) => state.link.log_from,
    };
    change_link(decider, |link| {
        (link.wants_reseed, link.stamp_at_cold_start, link.forced) = (false, None, false);
        (link.log_from, link.events_from) = (log_from, events_from);
    })?;
    if state.link.wants_reseed {
        // What we lost may have run. Only a witness can say that the peer had it all. It has to say so
        // to a standby too, which may have lost a takeover.
        let is_home = decider.state().homes.current.datacenter == origin;
        match decider.policy().failover_after {
            Some(_) => set_mode(decider, SyncMode::Reseeded)?,
            None if is_home => move_home(decider, origin, true)?,
            None => {}
        }
    }
    finish_if_awaited(decider)
}
