//! The cart rows while a fact is applied to them.

use crate::cart::rows::CartConflict;
use crate::cart::schedule::Schedule;
use crate::shard::{Batch, ConflictUpdate};
use crate::value::Uid;

pub(crate) struct Writer<'w, 'a> {
    pub batch: &'w mut Batch<'a>,
    /// Only on a leader.
    pub schedule: Option<&'w mut Schedule>,
    pub conflicts: Vec<ConflictUpdate<CartConflict>>,
}

impl<'w, 'a> Writer<'w, 'a> {
    pub fn new(batch: &'w mut Batch<'a>, schedule: Option<&'w mut Schedule>) -> Self {
        Self { batch, schedule, conflicts: Vec::new() }
    }

    pub fn set_conflict(&mut self, id: Uid, open: Option<(u64, CartConflict)>) {
        self.conflicts.push(ConflictUpdate { id, open });
    }
}
