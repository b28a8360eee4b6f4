//! The row that records a change to an item which a forced failover lost.

use crate::codec::{Archive, Decode, Encode};
use crate::shard::Home;
use crate::value::{Name, Slot, Stamp, Uid};

/// Of two with one id the higher rank wins, which is the losing home's last word on the item.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Overwrite {
    pub(crate) item: Name,
    pub(crate) loser: (Home, Stamp),
    pub(crate) winner: (Home, Stamp),
    pub(crate) lost_stock: u64,
    pub(crate) kept_stock: u64,
}

impl Overwrite {
    /// Stored keys hold this id, so the bytes that it hashes must never change.
    pub(crate) fn id(&self) -> Uid {
        let Home { epoch, stamp, datacenter, forced } = self.loser.0;
        let flags = [datacenter as u8, forced.into()];
        let home = [&[1], &epoch.to_le_bytes()[..], &stamp.0.to_le_bytes(), &flags].concat();
        Uid::derive(Slot::of(&self.item), &[b"overwritten", self.item.as_bytes(), &home])
    }

    pub(crate) fn outranks(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.loser, it.winner, it.lost_stock, it.kept_stock);
        rank(self) > rank(other)
    }
}
