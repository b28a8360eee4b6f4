//! Orders: all of a user's lines are sold, or none is, though they live on different shards.
//!
//! It is a two-phase commit with the order's row as its record:
//!
//! 1. The row is written as *preparing*. Each line is *pinned* to that attempt.
//! 2. If all are, the order is reserved. Otherwise it is void, and the lines are freed.
//! 3. Confirming, cancelling or expiring is one fact on the order's shard. That is then carried to
//!    every line, after which the order is *settled*.
//!
//! A line is sold only once its order is confirmed, and freed only once its attempt has ended in
//! another way. Both are final, so any step can be repeated, by anyone, at any time.
//!
//! `record.rs` and `line.rs` are what a shard decides. `../driver.rs` leads them through the steps; a
//! proxy runs it for a caller, and again for whatever was left half done (`tasks.rs`). Begin with
//! the driver. `docs/design/orders.md` gives the reasons.

mod line;
mod record;
mod tasks;
mod view;

pub use line::{LineFound, LineStep};
pub(crate) use line::{LineState, step_line};
pub use record::{NewOrder, OrderFound, OrderStep};
pub(crate) use record::{find_order, no_order, run_order_timers, step_order};
pub use tasks::OrderTasks;
pub(crate) use tasks::{audit_step, end_task, take_tasks};
pub use view::{OrderStatus, OrderView};
