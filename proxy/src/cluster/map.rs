//! Which shards there are, as far as this proxy knows.
//!
//! It starts with the initial ones, and learns of a split from the first node that says so. A shard
//! that has split is kept, since calls under way may still name it. The map only ever gets finer.

use std::sync::OnceLock;

use kidoku_model::{ShardId, Slot};

use super::shard::Shard;

pub struct ShardMap {
    initial: u16,
    /// By code. Each is made when it is first named.
    shards: Box<[OnceLock<Box<Shard>>]>,
}

impl ShardMap {
    pub fn new(initial: u16) -> Self {
        Self { initial, shards: (0..ShardId::CODES).map(|_| OnceLock::new()).collect() }
    }

    pub fn initial_count(&self) -> u16 {
        self.initial
    }

    pub fn get(&self, id: ShardId) -> &Shard {
        self.shards[usize::from(id.code())].get_or_init(|| Box::new(Shard::new(id)))
    }

    pub fn is_split(&self, id: ShardId) -> bool {
        self.shards[usize::from(id.code())].get().is_some_and(|shard| shard.is_split())
    }

    pub fn shard_of(&self, slot: Slot) -> ShardId {
        let mut shard = slot.shard(self.initial);
        while self.is_split(shard) {
            shard = shard.half_with(slot);
        }
        shard
    }

    /// The shards that `wholes` have become, in the order of their slots.
    pub fn parts(&self, wholes: impl DoubleEndedIterator<Item = ShardId>) -> Vec<ShardId> {
        let mut waiting = Vec::from_iter(wholes.rev());
        let mut parts = Vec::with_capacity(waiting.len());
        while let Some(shard) = waiting.pop() {
            match self.is_split(shard) {
                true => waiting.extend(shard.halves().into_iter().rev()),
                false => parts.push(shard),
            }
        }
        parts
    }
}
