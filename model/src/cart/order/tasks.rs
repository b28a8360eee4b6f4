//! What a shard hands to a proxy, because a caller's own proxy left it half done or a forced failover
//! put it in doubt: an order whose lines have not been told, a line that has been pinned for long,
//! and whatever is to be checked.

use crate::cart::rows::{
    CartNote, OrderRow, OrderTask, Request, RequestVersions, StillPinned, load_request,
};
use crate::cart::rules::CartDecider;
use crate::codec::{Archive, Decode, Encode, Stored};
use crate::damage::Damage;
use crate::tables::Table;
use crate::tables::key::Parts;
use crate::value::{Span, Stamp, Timestamp};

/// A task that has not been reported on by then is handed out again.
const LEASE: Span = Span::seconds(5);
/// The least that "recent" means in an audit, however short `cart.keep` is.
const LEAST_WINDOW: Span = Span::seconds(3_600);

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct OrderTasks {
    pub tasks: Vec<OrderTask>,
    /// How long until there is another, if any is waiting.
    pub next_in: Option<Span>,
}

pub(crate) fn take_tasks(decider: &mut dyn CartDecider, limit: u16) -> OrderTasks {
    let now = decider.now();
    let timers = &mut decider.schedule().orders.tasks;
    let tasks: Vec<_> = std::iter::from_fn(|| timers.pop(now)).take(limit.into()).collect();
    tasks.iter().for_each(|task| timers.set(task, now + LEASE));
    OrderTasks {
        tasks,
        next_in: Some(timers.due()).filter(|due| *due < Timestamp::NEVER).map(|due| due - now),
    }
}

/// A line that is still pinned asks next when its order is due.
pub(crate) fn end_task(
    decider: &mut dyn CartDecider,
    task: &OrderTask,
    pinned: Option<StillPinned>,
) -> Result<(), Damage> {
    // Any other task ends with the fact that makes it needless.
    if task.check.is_some() {
        decider.schedule().orders.tasks.cancel(task);
        if decider.tables().load(&task.key())? == task.check {
            decider.note(CartNote::Checked(task.clone()))?;
        }
    } else if let Some((line, StillPinned { version, until })) = task.line.zip(pinned) {
        let is_as_seen = |line: Request| {
            line.stamp == version && line.pin().is_some_and(|pin| pin.order == task.order)
        };
        if load_request(decider.tables(), line)?.is_some_and(is_as_seen) {
            let next = until.max(decider.now()) + LEASE;
            decider.schedule().orders.tasks.set(task, next);
        }
    }
    Ok(())
}

/// After a forced failover or a restore the shards stand at different moments. This has every open
/// order checked, and every order and ordered line that was written within `cart.keep` of `last`,
/// the last stamp known of the old home. Returns the key to go on from.
pub(crate) fn audit_step(
    decider: &mut dyn CartDecider,
    last: Stamp,
    last_key: &[u8],
) -> Result<Option<Vec<u8>>, Damage> {
    let since = Stamp::at(last.time() - decider.policy().carts.keep.max(LEAST_WINDOW));
    let step = decider.policy().step;
    // Orders come first, though their table's number is the higher.
    let is_at_lines = last_key.first() == Some(&(Table::Request as u8));
    if !is_at_lines {
        let orders = decider.tables().stretch(Table::Order.key().all(), Some(last_key), step)?;
        for (key, value) in &orders.rows {
            let row = OrderRow::decode(value)?;
            if row.is_open() || row.stamp >= since {
                decider.note(CartNote::Check(OrderTask::of(&Parts::of(key).subject()?, None)))?;
            }
        }
        if orders.next.is_some() {
            return Ok(orders.next);
        }
    }
    let lines = decider.tables().stretch(
        Table::Request.key().all(),
        is_at_lines.then_some(last_key),
        step,
    )?;
    for (key, value) in &lines.rows {
        let versions = RequestVersions::decode(value)?;
        let recent = versions.current().filter(|line| line.stamp >= since);
        if let Some(pin) = recent.and_then(|line| line.details().order.as_ref()) {
            decider
                .note(CartNote::Check(OrderTask::of(&pin.order, Some(Parts::of(key).uid()?))))?;
        }
    }
    Ok(lines.next)
}
