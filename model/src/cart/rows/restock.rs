//! The row of a keyed restock.

use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Stamp, Uid};

/// The memory of a keyed restock, so that it is added once. The later wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Restock {
    pub(crate) born: Stamp,
    pub(crate) quantity: i64,
}

impl Restock {
    pub(crate) fn rank(&self) -> (Stamp, i64) {
        (self.born, self.quantity)
    }

    pub(crate) fn key(id: Uid) -> Blob {
        Table::Restock.key().uid(id).done()
    }
}
