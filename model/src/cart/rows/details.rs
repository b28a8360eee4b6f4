//! The parts of a request that a plain hold does not have, and so does not carry.

use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Stamp, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Details {
    /// Who was behind it, if not its user.
    pub source: Option<Name>,
    /// A random number, drawn when it was queued. Format 1 drew none.
    pub lot: Option<u64>,
    /// Whether its lot is its place in the queue, rather than its birth.
    pub is_shuffled: bool,
    /// The quantity that it was made with, if that was changed since.
    pub first_quantity: Option<u64>,
    /// The order that has it, or that it was sold under.
    pub order: Option<Pin>,
    /// When it was sold or released.
    pub ended_at: Option<Timestamp>,
    /// It never falls.
    pub shipped: u64,
    pub returned: u64,
    /// The returned units that had shipped.
    pub returned_shipped: u64,
}

pub(super) static NO_DETAILS: Details = Details {
    source: None,
    lot: None,
    is_shuffled: false,
    first_quantity: None,
    order: None,
    ended_at: None,
    shipped: 0,
    returned: 0,
    returned_shipped: 0,
};

impl Default for Details {
    fn default() -> Self {
        NO_DETAILS.clone()
    }
}

impl Details {
    /// Takes in what another version has shipped and had returned. Within one home these only rise.
    pub fn catch_up(&mut self, other: &Self) {
        self.shipped = self.shipped.max(other.shipped);
        self.returned = self.returned.max(other.returned);
        self.returned_shipped = self.returned_shipped.max(other.returned_shipped);
    }
}

/// An order's claim on a held request.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Pin {
    pub(crate) order: Name,
    pub(crate) attempt: Stamp,
    /// When the order expires.
    pub(crate) until: Timestamp,
}

impl Pin {
    pub(crate) fn is_of(&self, other: &Self) -> bool {
        (&self.order, self.attempt) == (&other.order, other.attempt)
    }
}
