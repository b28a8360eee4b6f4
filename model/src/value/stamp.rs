//! The hybrid logical clock that orders facts, and positions made of it.

use std::ops::{Index, IndexMut};

use super::time::Timestamp;
use crate::codec::{Archive, Decode, Encode};

/// The datacenter that took a write, by its place in the cluster's list.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode,
)]
pub enum Origin {
    #[default]
    First,
    Second,
}

impl Origin {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// The least number above `floor` whose lowest bit is this origin's.
    pub(crate) fn next_above(self, floor: u64) -> u64 {
        let next = floor + 1;
        next + ((next ^ self as u64) & 1)
    }
}

/// 43 bits of milliseconds, a counter of 19, and the origin. Zero comes before every fact.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode,
)]
pub struct Stamp(pub u64);

impl Stamp {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(i64::MAX as u64);
    const MILLIS_SHIFT: u32 = 20;

    /// The next stamp of `origin`: at `now`, or just past `self` if the clock is behind that.
    pub fn next(self, origin: Origin, now: Timestamp) -> Self {
        Self(origin.next_above(self.0.max(Self::at(now).0)))
    }

    /// A bound below every stamp made at `time` or later.
    pub fn at(time: Timestamp) -> Self {
        Self(u64::try_from(time.0 / 1_000).unwrap_or(0) << Self::MILLIS_SHIFT)
    }

    pub fn origin(self) -> Origin {
        Origin::BOTH[(self.0 & 1) as usize]
    }

    pub fn time(self) -> Timestamp {
        Timestamp((self.0 >> Self::MILLIS_SHIFT) as i64 * 1_000)
    }
}

/// One value for each datacenter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct ByOrigin<T>(pub [T; 2]);

impl<T> ByOrigin<T> {
    pub fn from_fn(value: impl FnMut(Origin) -> T) -> Self {
        Self(Origin::BOTH.map(value))
    }
}

impl<T> Index<Origin> for ByOrigin<T> {
    type Output = T;

    fn index(&self, origin: Origin) -> &T {
        &self.0[origin as usize]
    }
}

impl<T> IndexMut<Origin> for ByOrigin<T> {
    fn index_mut(&mut self, origin: Origin) -> &mut T {
        &mut self.0[origin as usize]
    }
}

/// "This shard holds each origin up to this stamp": what tokens and cursors are made of.
pub type Position = ByOrigin<Stamp>;

impl Position {
    /// Just `stamp`, under its own origin.
    pub fn of(stamp: Stamp) -> Self {
        Self::from_fn(|origin| if origin == stamp.origin() { stamp } else { Stamp::ZERO })
    }

    pub fn includes(self, other: Self) -> bool {
        self.join(other) == self
    }

    pub fn holds(self, stamp: Stamp) -> bool {
        stamp <= self[stamp.origin()]
    }

    pub fn join(self, other: Self) -> Self {
        Self::from_fn(|origin| self[origin].max(other[origin]))
    }

    /// What both positions hold.
    pub fn meet(self, other: Self) -> Self {
        Self::from_fn(|origin| self[origin].min(other[origin]))
    }

    /// The later of the two stamps.
    pub fn latest(self) -> Stamp {
        self[Origin::First].max(self[Origin::Second])
    }
}

/// How far one origin's facts reach in a shard: the last stamp, and how many facts that makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Tally {
    pub stamp: Stamp,
    pub count: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_rise_and_keep_their_origin_when_the_clock_is_set_back() {
        let first = Stamp::ZERO.next(Origin::Second, Timestamp(5_000_000));
        let second = first.next(Origin::First, Timestamp(0));
        assert!(second > first);
        assert_eq!((first.origin(), second.origin()), (Origin::Second, Origin::First));
        assert_eq!(second.time(), Timestamp(5_000_000));
    }
}
