//! Naming messages, and sets of them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::{Key, Parts};
use crate::value::{Bounded, ByOrigin, Origin, Position, Stamp, parse_text_or_integer};

/// From 1 to 2^63-1, and a string in JSON. Zero stands for "none".
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode,
)]
pub struct MessageId(pub u64);

impl MessageId {
    pub const NONE: Self = Self(0);
    pub const MAX: Self = Self(i64::MAX as u64);

    pub(crate) fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub(crate) fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

impl FromStr for MessageId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = text.parse().ok().map(Self).filter(|id| (1..=Self::MAX.0).contains(&id.0));
        id.ok_or_else(|| format!("must be an integer from 1 to {}", Self::MAX))
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Serialize for MessageId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(itoa::Buffer::new().format(self.0))
    }
}

impl<'de> Deserialize<'de> for MessageId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}

impl JsonSchema for MessageId {
    fn schema_name() -> Cow<'static, str> {
        "MessageId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An integer from 1 to 2^63-1. Also accepted as a number.",
            "type": "string", "pattern": "^[1-9][0-9]{0,18}$"
        })
    }
}

/// One row. The id alone will not do: both datacenters may take a message under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct MessageRef {
    pub id: MessageId,
    /// Of the fact that sent it.
    pub stamp: Stamp,
}

impl MessageRef {
    pub(crate) fn origin(self) -> Origin {
        self.stamp.origin()
    }

    /// A bound below every row with this id, and above every row with a lower one.
    pub(crate) fn before(id: MessageId) -> Self {
        Self { id, stamp: Stamp::ZERO }
    }

    /// The least bound above this row.
    pub(crate) fn successor(self) -> Self {
        Self { stamp: Stamp(self.stamp.0 + 1), ..self }
    }

    pub(crate) fn ending(key: &[u8]) -> Result<Self, Damage> {
        Self::next_in(&mut Parts::tail(key, 16))
    }

    pub(crate) fn next_in(parts: &mut Parts<'_>) -> Result<Self, Damage> {
        Ok(Self { id: MessageId(parts.number()?), stamp: Stamp(parts.number()?) })
    }
}

impl Bounded for MessageId {
    fn is_in_bounds(&self) -> bool {
        *self <= Self::MAX
    }
}

impl Bounded for MessageRef {
    fn is_in_bounds(&self) -> bool {
        self.id.is_in_bounds() && self.stamp.is_in_bounds()
    }
}

impl Key {
    pub(crate) fn message(self, at: MessageRef) -> Self {
        self.number(at.id.0).number(at.stamp.0)
    }
}

/// The messages of one origin with an id up to `up_to` that were sent by the time of `seen`.
/// The stamp is what keeps a read from covering a message that arrives later with a lower id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Reach {
    pub up_to: MessageId,
    pub seen: Stamp,
}

impl Reach {
    pub(crate) fn covers(self, at: MessageRef) -> bool {
        at.id <= self.up_to && at.stamp <= self.seen
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.join(other) == self
    }

    pub(crate) fn join(self, other: Self) -> Self {
        Self { up_to: self.up_to.max(other.up_to), seen: self.seen.max(other.seen) }
    }
}

/// A reach for each origin: what a read covers.
pub type Mark = ByOrigin<Reach>;

impl Mark {
    pub(crate) fn covers(&self, at: MessageRef) -> bool {
        self[at.origin()].covers(at)
    }

    /// Covers more than the union of the two only where an origin's ids came out of order.
    pub(crate) fn merged(&self, other: &Self) -> Self {
        Self::from_fn(|origin| self[origin].join(other[origin]))
    }

    pub(crate) fn covers_all_of(&self, other: &Self) -> bool {
        self.merged(other) == *self
    }

    /// The part of this mark with ids up to `id`.
    pub(crate) fn clipped(&self, id: MessageId) -> Self {
        Self::from_fn(|origin| Reach { up_to: self[origin].up_to.min(id), ..self[origin] })
    }

    pub(crate) fn up_to(&self) -> MessageId {
        self[Origin::First].up_to.max(self[Origin::Second].up_to)
    }

    pub(crate) fn seen(&self) -> Position {
        Position::from_fn(|origin| self[origin].seen)
    }
}
