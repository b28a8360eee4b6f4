//! Carts: a queue of requests that each run at most once, in front of stock that is never oversold.
//!
//! An item, its requests, its queue and its holds share a shard, so taking stock is one atomic
//! batch. Only the [home](crate::Home) decides. Each fact carries a whole row and the home that
//! wrote it, so that two homes' histories still merge after a forced failover.
//! `docs/design/home.md` gives the reasons.
//!
//! `rows` is what is stored, `rules` what the home decides about items and requests, `order` what it
//! decides about orders, and `apply` merges facts on every replica. Begin with `rules/register.rs`, then
//! `rows/request.rs`.

mod apply;
mod command;
mod driver;
mod event;
mod order;
mod query;
mod recount;
mod rows;
mod rules;
mod schedule;
mod view;

pub(crate) use apply::{
    RowId, UndoRow, apply, apply_note, backfill_owned, backfill_queue, forget, last_settled_birth,
    log_foreign, log_own, trim_undo, undo, update_hot_item,
};
pub use command::CartCommand;
pub use driver::{Driver, OrderReply, Shards};
pub use event::{CartEvent, CartEventKind};
pub use order::{
    LineFound, LineStep, NewOrder, OrderFound, OrderStatus, OrderStep, OrderTasks, OrderView,
};
pub(crate) use order::{
    audit_step, end_task, find_order, run_order_timers, step_line, step_order, take_tasks,
};
pub use query::CartQuery;
pub(crate) use query::{item, items, lines, request, requests, user_requests};
pub(crate) use recount::recount;
pub use rows::{
    CartChange, Delta, Early, Executor, ForgottenRange, Hold, Lane, OrderTask, Place, Popularity,
    Rate, Status, StillPinned, Units, WhenSoldOut, is_forgotten,
};
pub(crate) use rows::{
    CartConflict, CartNote, Disagreement, Field, HeldRow, Item, ItemSettings, OrderRow, Overwrite,
    Owned, Request, RequestVersions, Restock, Ticket, Totals, Version,
};
pub(crate) use rules::{
    CartDecider, Registration, StockNews, cancel, claim, delete_item, detect_conflict, erase_owner,
    forgettable, move_hold, move_sale, put_item, register, reorder_step, restock, run_timers,
    take_back_from, transition,
};
pub use rules::{Claim, Claimed, HoldMove, ItemPatch, NewRequest, SaleMove, Transition, Way};
pub(crate) use schedule::Schedule;
pub use view::{ItemView, Line, RequestView};
