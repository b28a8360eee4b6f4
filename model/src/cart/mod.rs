//! Carts: a queue of requests that each run at most once, in front of stock that is never oversold.
//!
//! An item, its requests, its queue and its holds share a shard, so taking stock is one atomic
//! batch. Only the [home](crate::home) decides. Each fact carries a whole row and the home that
//! wrote it, so that two homes' histories still merge after a forced failover.

mod apply;
mod command;
mod export;
mod query;
mod recount;
mod rows;
mod rules;
mod schedule;
mod view;

pub use apply::CartChange;
pub(crate) use apply::apply;
pub use command::{CartCommand, CartPolicy};
pub(crate) use export::export;
pub use query::{CartQuery, Place};
pub(crate) use recount::recount;
pub use rows::{Delta, Executor, Hold, Lane, Popularity, Rate, Status, Units};
pub(crate) use rules::raise_watermark;
pub use rules::{Claim, Claimed, HoldMove, ItemPatch, Order, Transition, forgettable};
pub(crate) use schedule::Schedule;
pub use view::{ItemView, Line, RequestView};
