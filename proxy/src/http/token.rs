//! How far a client has come in each shard: what consistency tokens and event ids hold.
//!
//! A shard may have split since, or have done so only in the other datacenter. Its halves go on from
//! its position, so what is said of a shard holds for each of its parts.

use std::collections::BTreeMap;

use kidoku_model::{Position, ShardId, Slot};

/// The default is no token at all, which differs from one that names no shard: that may have shed some.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Token {
    /// None of them is zero.
    positions: BTreeMap<ShardId, Position>,
    is_present: bool,
}

impl Token {
    /// One that names no shard.
    pub(super) fn present() -> Self {
        Self { is_present: true, ..Self::default() }
    }

    pub(super) fn positions(&self) -> impl ExactSizeIterator<Item = (ShardId, Position)> {
        self.positions.iter().map(|(shard, position)| (*shard, *position))
    }

    fn joined(&self, counts: impl Fn(ShardId) -> bool) -> Position {
        let positions = self.positions().filter(|(shard, _)| counts(*shard));
        positions.fold(Position::default(), |all, (_, position)| all.join(position))
    }

    /// The furthest that it names in any of the shard's slots: what a call there has to wait for.
    pub fn at(&self, shard: ShardId) -> Position {
        self.joined(|named| named.overlaps(shard))
    }

    pub fn at_slot(&self, slot: Slot) -> Position {
        self.joined(|named| named.holds(slot))
    }

    /// What it names in all of the shard's slots: where a stream can start, and skip nothing.
    pub fn throughout(&self, shard: ShardId) -> Position {
        if !self.positions.keys().any(|named| *named != shard && shard.contains(*named)) {
            return self.at(shard);
        }
        let [left, right] = shard.halves().map(|half| self.throughout(half));
        left.meet(right)
    }

    /// What it says of the parts of one shard.
    pub fn below(&self, shard: ShardId) -> Self {
        let parts = self.positions().filter(|(named, _)| *named != shard && shard.contains(*named));
        Self { positions: parts.collect(), ..Self::present() }
    }

    pub fn add(&mut self, shard: ShardId, position: Position) {
        self.is_present = true;
        if position != Position::default() {
            let held = self.positions.entry(shard).or_default();
            *held = held.join(position);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.is_present |= other.is_present;
        other.positions().for_each(|(shard, position)| self.add(shard, position));
    }

    pub fn is_present(&self) -> bool {
        self.is_present
    }

    /// Names the halves of each shard that has split in its place, which keeps it to one position
    /// for each shard.
    pub fn follow_splits(&mut self, is_split: impl Fn(ShardId) -> bool) {
        while let Some(&shard) = self.positions.keys().find(|shard| is_split(**shard)) {
            let position = self.positions.remove(&shard).unwrap_or_default();
            shard.halves().into_iter().for_each(|half| self.add(half, position));
        }
    }

    pub fn remove(&mut self, shard: ShardId) {
        self.positions.remove(&shard);
    }

    /// Drops the shards in which it names nothing beyond `settled`.
    pub fn shed(&mut self, settled: impl Fn(ShardId) -> Position) {
        self.positions.retain(|shard, position| !settled(*shard).includes(*position));
    }
}

#[cfg(test)]
mod tests {
    use kidoku_model::Stamp;

    use super::*;

    #[test]
    fn a_position_binds_the_halves_of_its_shard_and_no_sibling() {
        let (whole, at) = (ShardId::initial(1, 4), |stamp| Position::of(Stamp(stamp)));
        let [left, right] = whole.halves();
        let mut token = Token::default();
        token.add(whole, at(10));
        token.add(right, at(20));
        let shards = [whole, left, right, ShardId::initial(0, 4)];
        for _ in 0..2 {
            assert_eq!(shards.map(|shard| token.at(shard)), [20, 10, 20, 0].map(at));
            assert_eq!(shards.map(|shard| token.throughout(shard)), [10, 10, 20, 0].map(at));
            token.follow_splits(|shard| shard == whole);
        }
        assert!(token.positions().eq([(left, at(10)), (right, at(20))]));
    }
}
