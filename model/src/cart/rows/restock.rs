//! The memory of a keyed restock, shipment or return, so that it is made once.

use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Name, Stamp, Uid};

/// The later wins.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Restock {
    pub(crate) born: Stamp,
    /// What was added to the stock; for a call that adds none, a hash of what it asked for.
    pub(crate) quantity: i64,
    /// The item whose stock it changed, if any.
    pub(crate) item: Option<Name>,
}

impl Restock {
    pub(crate) fn rank(&self) -> (Stamp, i64) {
        (self.born, self.quantity)
    }

    pub(crate) fn key(id: Uid) -> Blob {
        Table::Restock.key().uid(id).done()
    }
}
