//! The changes that a [`Mirror`](super::Mirror) has its shard commit.

use crate::damage::Damage;
use crate::engine::{Change, Decider};
use crate::shard::{Context, Grant, Role, ShardState, SyncMode};
use crate::sites::home::move_home;
use crate::sites::link::{change_sync, go_alone, own_tally, set_mode};
use crate::value::Stamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Enter(SyncMode),
    /// Makes a fact for the peer to confirm.
    Probe,
    /// With how much of the home's origin we held when we asked.
    TakeOver(Stamp),
    /// After a loss of writes that only one site had. What they left unfinished is in doubt.
    StartOver,
    HandOver,
}

/// It takes effect only if the shard's home and mode are still those that it was decided on.
#[derive(Clone, Copy, Debug)]
pub struct SyncStep {
    pub(super) what: Move,
    pub(super) basis: ShardState,
}

impl SyncStep {
    /// Returns our last stamp, unless the step was not taken.
    pub fn commit(&self, decider: &mut Decider<'_>) -> Result<Option<Stamp>, Damage> {
        let (state, origin) = (*decider.state(), decider.policy().origin);
        let standing = |it: &ShardState| {
            let (link, known) = (it.link, it.link.peer_home.max(it.homes.current));
            (
                it.homes,
                known,
                link.wants_reseed,
                link.seen_in_exports,
                (it.sync.mode, it.sync.has_peer_lost),
            )
        };
        if standing(&state) != standing(&self.basis) {
            return Ok(None);
        }
        match self.what {
            Move::Enter(SyncMode::Alone) => go_alone(decider)?,
            Move::Enter(mode) => set_mode(decider, mode)?,
            // A stamp from a clock that is far ahead would drag all later ones along.
            Move::Probe if decider.is_time_unsettled() => return Ok(None),
            Move::Probe => decider.emit(Change::Nothing)?,
            Move::TakeOver(cut) if cut != state.held[origin.other()].stamp => return Ok(None),
            Move::TakeOver(cut) => {
                move_home(decider, origin, false)?;
                let granted = Grant { home: decider.state().homes.current, cut };
                change_sync(decider, |sync| sync.granted = granted)?;
                decider.emit(Change::Granted(granted))?;
                go_alone(decider)?;
            }
            Move::StartOver => {
                // A claim that still waits may be for a request that the lost home handed out too.
                change_sync(decider, |sync| sync.breaks += 1)?;
                move_home(decider, origin, true)?;
            }
            Move::HandOver if decider.role() != Role::Decides => return Ok(None),
            Move::HandOver => move_home(decider, origin.other(), false)?,
        }
        Ok(Some(own_tally(decider).stamp))
    }

    /// What an operator should hear of it, if anything.
    pub fn news(&self) -> Option<&'static str> {
        Some(match self.what {
            Move::Enter(SyncMode::Alone) => {
                "the other datacenter is silent; carts go on without it"
            }
            Move::Enter(SyncMode::Stalled) => "carts wait for the other datacenter or the witness",
            Move::Enter(SyncMode::Waits) => "cart writes wait for the other datacenter again",
            Move::TakeOver(_) => "the cart home is silent; taking over, as the witness allows",
            Move::StartOver => "cart writes that only one datacenter had may be lost",
            Move::HandOver => "the other datacenter took over a shard; handing it this one too",
            Move::Enter(SyncMode::Reseeded) | Move::Probe => return None,
        })
    }
}
