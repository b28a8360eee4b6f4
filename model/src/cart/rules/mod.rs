//! What the home decides about items and requests.
//!
//! A request only moves forward, each move is checked against its stored state in the same batch,
//! and repeating a move changes nothing. Begin with `order.rs`, then `claim.rs`.

mod claim;
mod conflicts;
mod decider;
mod forget;
mod hold;
mod order;
mod supply;
mod timers;
mod transition;

pub(crate) use claim::claim;
pub use claim::{Claim, Claimed};
pub(crate) use conflicts::detect_conflict;
pub(crate) use decider::CartDecider;
pub(crate) use forget::forgettable;
pub use hold::HoldMove;
pub(crate) use hold::move_hold;
pub use order::Order;
pub(crate) use order::{Registration, order};
pub use supply::ItemPatch;
pub(crate) use supply::{put_item, restock};
pub(crate) use timers::run_timers;
pub use transition::Transition;
pub(crate) use transition::transition;
