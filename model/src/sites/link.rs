//! Changes to what a shard remembers about its link.

use xxhash_rust::xxh3::xxh3_64;

use crate::damage::Damage;
use crate::engine::{Decider, Note};
use crate::shard::{Context, LinkState, SyncMode, SyncState};
use crate::value::{Span, Stamp, Tally, Timestamp};

/// How far a cold start may move the clock: 16 milliseconds' worth of stamps.
pub(super) const LONGEST_LEAP: u64 = 1 << 24;

pub(crate) fn change_link(
    decider: &mut Decider<'_>,
    change: impl FnOnce(&mut LinkState),
) -> Result<(), Damage> {
    let mut link = decider.state().link;
    change(&mut link);
    if link == decider.state().link { Ok(()) } else { decider.note(Note::Link(link)) }
}

pub(super) fn change_sync(
    decider: &mut Decider<'_>,
    change: impl FnOnce(&mut SyncState),
) -> Result<(), Damage> {
    let mut sync = decider.state().sync;
    change(&mut sync);
    if sync == decider.state().sync { Ok(()) } else { decider.note(Note::Sync(sync)) }
}

pub(super) fn set_mode(decider: &mut Decider<'_>, mode: SyncMode) -> Result<(), Damage> {
    change_sync(decider, |sync| sync.enter(mode))
}

/// Stops waiting for the peer, also for the cart facts that are already made.
pub(super) fn go_alone(decider: &mut Decider<'_>) -> Result<(), Damage> {
    let own = own_tally(decider).stamp;
    change_sync(decider, |sync| {
        sync.enter(SyncMode::Alone);
        sync.released = sync.released.max(own);
    })
}

/// How much this datacenter has written to the shard.
pub(crate) fn own_tally(decider: &Decider<'_>) -> Tally {
    decider.state().held[decider.policy().origin]
}

/// The first act of a leader that cannot vouch that its data is the newest there was.
pub fn start_cold(decider: &mut Decider<'_>) -> Result<(), Damage> {
    let (own, clock) = (own_tally(decider).stamp, decider.state().clock);
    // While the wall clock is behind, stamps just count up: a rolled-back side would give its
    // lost facts' stamps to new ones, and no merge could order the two.
    if clock != Stamp::ZERO {
        let leap = xxh3_64(&decider.now().0.to_le_bytes()) % LONGEST_LEAP;
        decider.note(Note::Clock(Stamp(clock.0 + leap)))?;
    }
    // Its leave to go on alone may be from another time, when there was no witness.
    if decider.state().sync.mode == SyncMode::Alone {
        set_mode(decider, SyncMode::Waits)?;
    }
    change_link(decider, |link| {
        link.stamp_at_cold_start.get_or_insert(own);
        link.forced = false;
    })
}

/// Cuts the link for a while, for good, or (with zero) heals it.
pub fn cut(decider: &mut Decider<'_>, lasts: Option<Span>) -> Result<(), Damage> {
    let until = match lasts {
        Some(Span::ZERO) => Timestamp::default(),
        Some(lasts) => decider.now() + lasts,
        None => Timestamp::NEVER,
    };
    change_link(decider, |link| link.cut_until = until)
}

/// Records how much of this datacenter's facts the peer has committed.
pub fn confirm(decider: &mut Decider<'_>, confirmed: Tally) -> Result<(), Damage> {
    // Only this site writes this origin's facts. If the peer has more of them, our disk was wiped
    // or rolled back. Recording that would make the peer seem to have lost data for ever, should
    // it be wiped too before it reseeds us.
    if confirmed.stamp > own_tally(decider).stamp {
        return Ok(());
    }
    change_link(decider, |link| link.confirmed = link.confirmed.max(confirmed))
}
