//! A shard's name: its range of slots, and its place among the splits.
//!
//! A cluster starts with some *initial* shards of equal width, and a split cuts one in half. So any
//! two shards that ever existed, in either datacenter, are either apart or one inside the other.
//!
//! They are numbered as in linear hashing. With four initial shards, 0 splits into 0 and 4, 1 into 1
//! and 5, and in the next round 0 into 0 and 8. The numbers thus stay dense, and a count of shards
//! says all about a cluster's map.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::slot::Slot;
use crate::codec::{Archive, Decode, Encode};

/// They sort by their slots. A shard and its left half show the same number, but are not equal.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
)]
#[serde(into = "(u16, u16)", try_from = "(u16, u16)")]
pub struct ShardId {
    first: Slot,
    last: Slot,
    number: u16,
    /// How many shards of this width would cover every slot.
    stride: u16,
    /// How many the cluster started with.
    initial: u16,
}

impl Slot {
    /// The initial shard that has this slot, of so many.
    pub fn shard(self, initial: u16) -> ShardId {
        let number = u32::from(self.0) * u32::from(initial) / u32::from(Self::COUNT);
        ShardId::initial(number as u16, initial)
    }
}

impl ShardId {
    /// A token names each shard, and has to fit in a header.
    pub const MOST: u16 = 256;
    /// Every [code](Self::code) is below this.
    pub const CODES: usize = 3 * Self::MOST as usize;
    /// The only shard of a cluster of one. Calls that are for a node rather than a shard name it too.
    pub const WHOLE: Self = Self::initial(0, 1);

    pub const fn initial(number: u16, of: u16) -> Self {
        const fn first(number: u16, of: u16) -> u16 {
            (number as u32 * Slot::COUNT as u32).div_ceil(of as u32) as u16
        }
        let (first, last) = (Slot(first(number, of)), Slot(first(number + 1, of) - 1));
        Self { first, last, number, stride: of, initial: of }
    }

    pub fn all_initial(count: u16) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..count).map(move |number| Self::initial(number, count))
    }

    /// The widest shard that has had this number.
    pub fn born(number: u16, initial: u16) -> Self {
        Self::descend(number, initial, |shard| shard.number == number)
    }

    fn descend(number: u16, initial: u16, is_reached: impl Fn(Self) -> bool) -> Self {
        let mut shard = Self::initial(number % initial, initial);
        while !is_reached(shard) {
            shard = shard.halves()[usize::from(number % (2 * shard.stride) != shard.number)];
        }
        shard
    }

    /// Two bytes that tell it from every other shard of its cluster. An initial one's is its number.
    pub fn code(self) -> u16 {
        self.stride + self.number - self.initial
    }

    /// `None` if no shard of such a cluster can have this code.
    pub fn of_code(code: u16, initial: u16) -> Option<Self> {
        let place = code.checked_add(initial).filter(|_| usize::from(code) < Self::CODES)?;
        let stride = initial << (place / initial).ilog2();
        let number = place - stride;
        let exists = stride == initial || number % (stride / 2) + stride / 2 < Self::MOST;
        exists.then(|| Self::descend(number, initial, |shard| shard.stride == stride))
    }

    /// The left one keeps the number, and with it the Raft group and the folder.
    pub fn halves(self) -> [Self; 2] {
        let (middle, stride) = (self.first.0.midpoint(self.last.0), 2 * self.stride);
        let number = self.number + self.stride;
        [
            Self { last: Slot(middle), stride, ..self },
            Self { first: Slot(middle + 1), stride, number, ..self },
        ]
    }

    /// `slot` is one of its own.
    pub fn half_with(self, slot: Slot) -> Self {
        let [left, right] = self.halves();
        if left.holds(slot) { left } else { right }
    }

    /// Whether it is in two in a cluster of `count` shards.
    pub fn is_split_at(self, count: u16) -> bool {
        self.number + self.stride < count
    }

    /// The right halves that have come off it since it was [born](Self::born).
    pub fn offspring(self) -> impl Iterator<Item = Self> {
        let born = Self::born(self.number, self.initial);
        std::iter::successors(Some(born), |shard| Some(shard.halves()[0]))
            .take_while(move |shard| shard.stride < self.stride)
            .map(|shard| shard.halves()[1])
    }

    /// The shard that this one is a half of.
    pub fn parent(self) -> Option<Self> {
        let is_parent = |shard: Self| 2 * shard.stride == self.stride;
        (self.stride > self.initial).then(|| Self::descend(self.number, self.initial, is_parent))
    }

    /// The fewest and narrowest shards that have these slots, in a cluster that started with `initial`.
    pub fn around([first, last]: [Slot; 2], initial: u16) -> impl Iterator<Item = Self> {
        (first.shard(initial).number..=last.shard(initial).number).map(move |number| {
            let mut shard = Self::initial(number, initial);
            while shard.is_split_at(Self::MOST)
                && let Some(half) =
                    shard.halves().into_iter().find(|half| half.holds(first) && half.holds(last))
            {
                shard = half;
            }
            shard
        })
    }

    pub fn number(self) -> u16 {
        self.number
    }

    pub fn index(self) -> usize {
        self.number.into()
    }

    /// How many shards its cluster started with.
    pub fn initial_count(self) -> u16 {
        self.initial
    }

    /// Its first slot and its last.
    pub fn range(self) -> [Slot; 2] {
        [self.first, self.last]
    }

    pub fn slots(self) -> [u16; 2] {
        [self.first.0, self.last.0]
    }

    pub fn holds(self, slot: Slot) -> bool {
        (self.first..=self.last).contains(&slot)
    }

    /// Whether `other` is this shard, or a part of it.
    pub fn contains(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// Those of `shards`, which are in order and apart, that it contains.
    pub fn parts_among(self, shards: &[Self]) -> &[Self] {
        let from = &shards[shards.partition_point(|shard| shard.first < self.first)..];
        &from[..from.partition_point(|shard| shard.last <= self.last)]
    }
}

/// Its code, and how many shards its cluster started with.
impl From<ShardId> for (u16, u16) {
    fn from(shard: ShardId) -> Self {
        (shard.code(), shard.initial)
    }
}

impl TryFrom<(u16, u16)> for ShardId {
    type Error = &'static str;

    fn try_from((code, initial): (u16, u16)) -> Result<Self, Self::Error> {
        let is_count = (1..=Self::MOST).contains(&initial);
        is_count.then(|| Self::of_code(code, initial)).flatten().ok_or("there is no such shard")
    }
}

impl fmt::Display for ShardId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Every shard on the way from `initial` to `count`, and whether it is still whole then.
    fn family(initial: u16, count: u16) -> Vec<(ShardId, bool)> {
        let (mut waiting, mut all) = (Vec::from_iter(ShardId::all_initial(initial)), Vec::new());
        while let Some(shard) = waiting.pop() {
            waiting.extend(shard.halves().into_iter().filter(|_| shard.is_split_at(count)));
            all.push((shard, !shard.is_split_at(count)));
        }
        all.sort();
        all
    }

    #[test]
    fn any_count_of_shards_has_dense_numbers_and_covers_each_slot_once() {
        for (initial, count) in [(1, 1), (1, 256), (3, 7), (4, 7), (7, 200), (255, 256)] {
            let whole = family(initial, count).into_iter().filter(|(_, is_whole)| *is_whole);
            let shards = Vec::from_iter(whole.map(|(shard, _)| shard));
            let mut numbers = Vec::from_iter(shards.iter().map(|shard| shard.number));
            numbers.sort();
            assert!(numbers.into_iter().eq(0..count));
            let slots = shards.iter().flat_map(|shard| shard.first.0..=shard.last.0);
            assert!(slots.eq(0..Slot::COUNT));
            for shard in shards {
                assert!(shard.range().iter().all(|slot| slot.shard(initial).contains(shard)));
                assert!(ShardId::around(shard.range(), initial).eq([shard]));
            }
        }
    }

    #[test]
    fn a_code_names_one_shard_and_a_released_one_is_its_number() {
        for initial in [1, 3, 4, 100, 255, 256] {
            let shards = family(initial, ShardId::MOST).into_iter();
            let by_code = BTreeMap::from_iter(shards.map(|(shard, _)| (shard.code(), shard)));
            for code in (0..2_000).chain([u16::MAX]) {
                assert_eq!(ShardId::of_code(code, initial), by_code.get(&code).copied());
            }
            assert!(ShardId::all_initial(initial).all(|shard| shard.code() == shard.number));
        }
    }

    #[test]
    fn a_shard_knows_its_parent_and_what_came_off_it() {
        let [one, five] = ShardId::initial(1, 4).halves();
        let [one_again, nine] = one.halves();
        assert_eq!([five.number, nine.number], [5, 9]);
        assert_eq!([ShardId::born(5, 4), ShardId::born(9, 4)], [five, nine]);
        assert!(one_again.offspring().eq([five, nine]) && five.offspring().eq([]));
        assert_eq!([nine, one].map(ShardId::parent), [Some(one), Some(ShardId::initial(1, 4))]);
        assert_eq!(ShardId::initial(1, 4).parent(), None);
    }
}
