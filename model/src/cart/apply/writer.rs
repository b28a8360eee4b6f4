//! The cart rows while a fact is applied to them.

use crate::cart::rows::{CartConflict, OrderTask};
use crate::cart::schedule::Schedule;
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate, Home, Restore};
use crate::value::{Topic, Uid};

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

    /// Whether a row from `home` is news from before a forced failover, which the orders here may
    /// not agree with. A shard that is being filled from nothing is checked as a whole afterwards.
    pub fn is_from_lost_home(&self, home: Home) -> Result<bool, Damage> {
        let state = &self.batch.state;
        Ok(home < state.homes.last_forced
            && !state.link.wants_reseed
            && !Restore::is_under_way(self.batch.tables())?)
    }

    /// Has a proxy check an order or a line, once this datacenter decides.
    pub fn check(&mut self, task: OrderTask) -> Result<(), Damage> {
        let old = OrderTask { check: self.batch.tables().load(&task.key())?, ..task };
        let check = self.batch.tables().load_or_default::<u64>(&OrderTask::counter_key())? + 1;
        self.batch.overlay.put(OrderTask::counter_key(), &check);
        self.batch.overlay.put(old.key(), &check);
        self.batch.touch(Topic::ORDER_TASKS);
        if let Some(schedule) = &mut self.schedule {
            if old.check.is_some() {
                schedule.orders.tasks.cancel(&old);
            }
            let now = schedule.now();
            schedule.orders.tasks.set(&OrderTask { check: Some(check), ..old }, now);
        }
        Ok(())
    }

    pub fn set_conflict(&mut self, id: Uid, open: Option<(u64, CartConflict)>) {
        self.conflicts.push(ConflictUpdate { id, open });
    }
}
