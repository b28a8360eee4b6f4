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
    /// It lost its data and was reseeded. It decides nothing until the witness has said whether the
    /// peer had everything.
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
    /// What the peer had written when it greeted us after a cold start. Our copy may be an old one,
    /// so we ask the witness for nothing until we hold that much.
    pub catch_up_to: Stamp,
}

/// Cart facts that an answer rests on, and that the peer may not have yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unconfirmed {
    pub(super) through: Stamp,
    pub(super) yielded: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The answer may leave.
    Safe,
    Pending,
    /// The peer took over, and some of those facts may have been undone.
    Void,
}

impl Unconfirmed {
    /// `confirmed` is how much of our origin the peer has said that it holds. It must have been read
    /// before `sync`, or it could be from after a takeover that `sync` does not show.
    pub fn fate(self, confirmed: Stamp, sync: &SyncState) -> Fate {
        if sync.yielded != self.yielded {
            Fate::Void
        } else if self.through <= confirmed.max(sync.released) {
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
