//! A value that merges by "the later stamp wins".

use super::stamp::{Position, Stamp};
use crate::codec::{Archive, Decode, Encode};

/// The default has stamp zero, so it loses to any write: in a fact it means "not changed".
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Latest<T> {
    pub stamp: Stamp,
    pub value: T,
}

impl<T: Default> Latest<T> {
    pub fn new(stamp: Stamp, value: T) -> Self {
        Self { stamp, value }
    }

    /// A write of `value`, or no write.
    pub fn maybe(stamp: Stamp, value: Option<T>) -> Self {
        value.map_or_else(Self::default, |value| Self { stamp, value })
    }

    /// Takes back the value, if it was written at or before `position`.
    pub(crate) fn void_within(&mut self, position: Position) {
        if position.holds(self.stamp) {
            self.value = T::default();
        }
    }

    pub fn merge(&mut self, other: Self) {
        if other.stamp > self.stamp {
            *self = other;
        }
    }
}
