//! The derived lists of requests, each oldest first.

use std::ops::Range;

use super::request::{Request, load_request};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::{Key, Parts};
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Bounded, Name, Stamp, Timestamp, Uid};

/// A request's place in a list, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct Place {
    pub born: Stamp,
    pub id: Uid,
}

impl Place {
    pub(crate) fn ending(key: &[u8]) -> Result<Self, Damage> {
        let mut parts = Parts::tail(key, 8 + 16);
        Ok(Self { born: Stamp(parts.number()?), id: parts.uid()? })
    }
}

impl Bounded for Place {
    fn is_in_bounds(&self) -> bool {
        self.born.is_in_bounds()
    }
}

impl Key {
    /// A request's place in a list, oldest first.
    pub(crate) fn place(self, born: Stamp, id: Uid) -> Self {
        self.number(born.0).uid(id)
    }
}

pub(crate) fn age_row(born: Stamp, id: Uid) -> Blob {
    Table::Age.key().place(born, id).done()
}

/// The rows of the age index in `(after, through]`.
pub(crate) fn born_within(after: Stamp, through: Stamp) -> Range<Blob> {
    Table::Age.key().number(after.0 + 1).done()..Table::Age.key().number(through.0 + 1).done()
}

/// A held request, as its user's cart lists it.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct HeldRow {
    pub request: Uid,
    pub born: Stamp,
    pub item: Name,
    pub quantity: u64,
    pub expires_at: Timestamp,
    /// The order that has it.
    pub order: Option<Name>,
}

/// What [`Table::Owned`] lists under a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owned {
    /// The requests of this user.
    Request = 0,
    /// The open requests that this source made for another user.
    SourceRequest = 1,
    Order = 2,
}

impl Owned {
    pub fn by(self, name: &Name) -> Key {
        Table::Owned.key().name(name).bytes(&[self as u8])
    }

    /// The rows that list a request.
    pub fn rows(id: Uid, request: &Request) -> impl Iterator<Item = Blob> {
        let user = (!request.user.is_empty()).then(|| Self::Request.by(&request.user));
        let source = request.details().source.as_ref().filter(|_| request.is_open());
        let lists = user.into_iter().chain(source.map(|source| Self::SourceRequest.by(source)));
        lists.map(move |list| list.place(request.born, id).done())
    }
}

/// The requests that an index lists under `prefix`.
pub(crate) fn listed(
    tables: &dyn Tables,
    prefix: Key,
    after: Option<Place>,
) -> impl Iterator<Item = Result<(Uid, Request), Damage>> {
    let rows = tables
        .rows(prefix.after(after, |key, place| key.place(place.born, place.id)), Order::Ascending);
    rows.map(|row| {
        let Place { id, .. } = Place::ending(&row?.0)?;
        Ok((id, load_request(tables, id)?.ok_or(Damage::Malformed("index of requests"))?))
    })
}
