//! What a shard remembers about keeping its peer in sync. `sites/sync/` has the rules.

use super::home::Home;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::Stamp;

/// How the home treats its cart facts. Every new home starts as the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub enum SyncMode {
    /// It shows them once the peer has confirmed them.
    #[default]
    Waits,
    /// The peer is silent, and the witness has not yet let it go on alone. It decides nothing.
    Stalled,
    /// It shows them at once.
    Alone,
    /// It lost its data and was reseeded. It neither decides nor takes over until the witness has said
    /// whether the peer had everything.
    Reseeded,
}

/// A takeover that the witness allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Grant {
    pub home: Home,
    /// How much of the old home's origin the new one held. Its cart facts past this were never
    /// shown, and are void.
    pub cut: Stamp,
}

/// Replicated among a datacenter's own nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct SyncState {
    pub mode: SyncMode,
    /// We are stalled since the peer lost data. It may have taken over before that, so only the
    /// witness can end this.
    pub has_peer_lost: bool,
    /// Whether our unconfirmed cart facts can be undone. Only a witness makes that necessary.
    pub keeps_undo: bool,
    /// Our last cart fact. A datacenter that is not the home makes some too, to erase a user.
    pub last_written: Stamp,
    /// The last that we made as the home.
    pub last_decided: Stamp,
    /// Our facts up to here need no confirmation: we went on alone, or undid them.
    pub released: Stamp,
    /// Tells apart the peer's facts in the undo log, since those from a reseed have no stamp.
    pub redos: u64,
    /// Our last takeover.
    pub granted: Grant,
    /// The stamp of the peer's last takeover, once we have undone what it made void.
    pub yielded: Stamp,
    /// How often the answers that were waiting have been given up.
    pub breaks: u64,
    /// What the peer had written when it greeted us after a cold start. Our copy may be an old one,
    /// so we ask the witness for nothing until we hold that much.
    pub catch_up_to: Stamp,
}

impl SyncState {
    pub(crate) fn enter(&mut self, mode: SyncMode) {
        (self.mode, self.has_peer_lost) = (mode, false);
    }
}

/// Cart facts that an answer rests on, and that the peer may not have yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unconfirmed {
    pub(super) through: Stamp,
    pub(super) breaks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The answer may leave.
    Safe,
    Pending,
    /// The peer took over, and some of those facts may have been undone, or decided there too.
    Void,
}

impl Unconfirmed {
    /// `confirmed` is how much of our origin the peer has said that it holds. It must have been read
    /// before `sync`, or it could be from after a takeover that `sync` does not show.
    pub fn fate(self, confirmed: Stamp, sync: &SyncState) -> Fate {
        if sync.breaks != self.breaks {
            Fate::Void
        } else if self.through <= sync.released
            || (self.through <= confirmed && !sync.has_peer_lost)
        {
            Fate::Safe
        } else {
            Fate::Pending
        }
    }
}

/// Of the range of void facts that ends at this stamp.
pub(crate) fn void_key(through: Stamp) -> Blob {
    Table::Void.key().number(through.0).done()
}
