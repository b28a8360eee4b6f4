//! Carts: a queue of requests that each run at most once, in front of stock that is never oversold.
//!
//! An item, its requests, its queue and its holds share a shard, so taking stock is one atomic
//! batch. Only the [home](crate::home) decides. Each fact carries a whole row and the home that
//! wrote it, so that two homes' histories still merge after a forced failover.

mod amount;
mod apply;
mod claim;
mod command;
mod export;
mod forget;
mod hold;
mod item;
mod order;
mod overwrite;
mod query;
mod recount;
mod request;
mod schedule;
mod supply;
mod timers;
mod transition;
mod view;

pub use amount::{Delta, Rate, Units};
pub use apply::CartChange;
pub(crate) use apply::apply;
pub use claim::{Claim, Claimed};
pub use command::{CartCommand, CartPolicy};
pub(crate) use export::export;
pub use forget::forgettable;
pub(crate) use forget::raise_watermark;
pub use hold::HoldMove;
pub use item::{Executor, Lane, Popularity};
pub use order::Order;
pub use query::{CartQuery, Place};
pub(crate) use recount::recount;
pub use request::{Hold, Status};
pub(crate) use schedule::Schedule;
pub use supply::ItemPatch;
pub use transition::Transition;
pub use view::{ItemView, Line, RequestView};
