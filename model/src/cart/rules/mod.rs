//! What the home decides about items and requests.
//!
//! A request only moves forward, each move is checked against its stored state in the same batch,
//! and repeating a move changes nothing. Begin with `register.rs`, then `claim.rs`.

mod claim;
mod conflicts;
mod decider;
mod forget;
mod hold;
mod owner;
mod register;
mod reorder;
mod sale;
mod stock_news;
mod supply;
mod timers;
mod transition;

pub(crate) use claim::claim;
pub use claim::{Claim, Claimed};
pub(crate) use conflicts::detect_conflict;
pub(crate) use decider::{CartDecider, save_as};
pub(crate) use forget::forgettable;
pub use hold::HoldMove;
pub(crate) use hold::{as_of_now, cancel, end_hold, move_hold};
pub(crate) use owner::{erase_owner, take_back_from};
pub use register::NewRequest;
pub(crate) use register::{Registration, register};
pub(crate) use reorder::reorder_step;
pub(crate) use sale::move_sale;
pub use sale::{SaleMove, Way};
pub(crate) use stock_news::StockNews;
pub use supply::ItemPatch;
pub(crate) use supply::{delete_item, put_item, restock};
pub(crate) use timers::run_timers;
pub use transition::Transition;
pub(crate) use transition::transition;
