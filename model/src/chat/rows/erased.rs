//! The record that a name was erased, which outlives the work of erasing.
//!
//! A datacenter that is cut off goes on taking that user's writes. So each datacenter notes when it
//! *heard* of the erasure: what it took for that name until then goes, and what it takes later
//! belongs to whoever is given the name next.

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Blob, Table, Tables};
use crate::value::{ByOrigin, Latest, Origin, Position, Stamp, User};

/// For each datacenter, the last time that it heard of erasures of one name, and which: the stamp
/// of the latest call for one in each datacenter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Erased(pub(crate) ByOrigin<Latest<Position>>);

impl Erased {
    pub(crate) fn key(user: &User) -> Blob {
        Table::Erased.key().last_name(user).done()
    }

    pub(crate) fn load(tables: &dyn Tables, user: &User) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(user))
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (ours, theirs) in self.0.0.iter_mut().zip(other.0.0) {
            ours.merge(theirs);
        }
    }

    pub(crate) fn calls(&self) -> Position {
        self.0[Origin::First].value.join(self.0[Origin::Second].value)
    }

    pub(crate) fn is_heard_by(&self, origin: Origin) -> bool {
        self.0[origin].value == self.calls()
    }

    /// Whether what this name wrote under `stamp` is erased. A datacenter's facts arrive in order,
    /// so all that comes before word of its hearing was written before.
    pub(crate) fn covers(&self, stamp: Stamp) -> bool {
        !self.is_heard_by(stamp.origin()) || stamp <= self.0[stamp.origin()].stamp
    }

    /// The stamps that are certain to be covered. One that has yet to hear will do so at a later
    /// stamp than the other did.
    pub(crate) fn cutoff(&self) -> Position {
        let heard = |origin| if self.is_heard_by(origin) { origin } else { origin.other() };
        Position::from_fn(|origin| self.0[heard(origin)].stamp)
    }
}
