//! Carts: a queue of requests that each run at most once, in front of stock that is never oversold.
//!
//! An item, its requests, its queue and its holds share a shard, so taking stock is one atomic
//! batch. Only the [home](crate::Home) decides. Each fact carries a whole row and the home that
//! wrote it, so that two homes' histories still merge after a forced failover.
//! `docs/design/home.md` gives the reasons.
//!
//! `rows` is what is stored, `rules` what the home decides, and `apply` merges facts on every
//! replica. Begin with `rules/order.rs`, then `rows/request.rs`.

mod apply;
mod command;
mod query;
mod recount;
mod rows;
mod rules;
mod schedule;
mod view;

pub(crate) use apply::{apply, forget, update_hot_item};
pub use command::CartCommand;
pub use query::CartQuery;
pub(crate) use query::{item, items, lines, request, requests};
pub(crate) use recount::recount;
pub use rows::{
    CartChange, Delta, Executor, ForgottenRange, Hold, Lane, Place, Popularity, Rate, Status,
    Units, is_forgotten,
};
pub(crate) use rows::{
    CartConflict, Disagreement, HeldRow, Item, Overwrite, Request, RequestVersions, Restock, Totals,
};
pub(crate) use rules::{
    CartDecider, Registration, claim, detect_conflict, forgettable, move_hold, order, put_item,
    restock, run_timers, transition,
};
pub use rules::{Claim, Claimed, HoldMove, ItemPatch, Order, Transition};
pub(crate) use schedule::Schedule;
pub use view::{ItemView, Line, RequestView};
