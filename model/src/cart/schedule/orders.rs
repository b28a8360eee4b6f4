//! When orders end by themselves, and when a proxy is asked to see to an order or a line.

use crate::cart::rows::{OrderRow, OrderTask};
use crate::damage::Damage;
use crate::shard::Timers;
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Name, Span, Timestamp};

/// How long the caller's own proxy has to tell the lines how an order ended.
const HEAD_START: Span = Span::seconds(1);

#[derive(Debug, Default)]
pub(crate) struct OrderTimers {
    pub deadlines: Timers<Name>,
    pub tasks: Timers<OrderTask>,
}

impl OrderTimers {
    /// How long a line stays pinned before it asks its order why.
    pub const PATIENCE: Span = Span::seconds(5);

    pub(super) fn rebuild(tables: &dyn Tables) -> Result<Self, Damage> {
        let mut timers = Self::default();
        for row in tables.rows(Table::OpenOrder.key().all(), Order::Ascending) {
            let order = Parts::of(&row?.0).last_name()?;
            let row =
                OrderRow::load(tables, &order)?.ok_or(Damage::Malformed("index of orders"))?;
            timers.track(&order, &row, Timestamp::default());
        }
        for row in tables.decoded(OrderTask::all_keys(), Order::Ascending) {
            let (key, check) = row?;
            timers.tasks.set(&OrderTask::of_row(&key, check)?, Timestamp::default());
        }
        Ok(timers)
    }

    pub fn track(&mut self, order: &Name, row: &OrderRow, now: Timestamp) {
        let task = OrderTask::of(order, None);
        self.deadlines.cancel(order);
        self.tasks.cancel(&task);
        if row.phase.is_live() {
            self.deadlines.set(order, row.due());
        } else if !row.is_settled {
            self.tasks.set(&task, now + HEAD_START);
        }
    }
}
