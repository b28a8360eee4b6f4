//! The row that records a change to an item which a forced failover lost.

use crate::codec::{Archive, Codec, Decode, Encode};
use crate::shard::Home;
use crate::value::{Name, Slot, Stamp, Uid};

/// Merges by its maximum, which is the losing home's last word on the item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Overwrite {
    pub(crate) item: Name,
    pub(crate) loser: (Home, Stamp),
    pub(crate) winner: (Home, Stamp),
    pub(crate) lost_stock: u64,
    pub(crate) kept_stock: u64,
}

impl Overwrite {
    pub(crate) fn id(&self) -> Uid {
        Uid::derive(
            Slot::of(&self.item),
            &[b"overwritten", self.item.as_bytes(), &self.loser.0.encode()],
        )
    }
}
