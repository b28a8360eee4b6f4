//! What is stored about items and requests, and the facts that change it.
//!
//! Of two versions of a request or an order, the one with the higher `rank` wins. An item
//! merges field by field. Begin with `request.rs`.

mod amount;
mod change;
mod conflict;
mod details;
mod disagreement;
mod forgotten;
mod index;
mod item;
mod order;
mod overwrite;
pub(crate) mod queue;
mod request;
mod restock;
mod task;
mod terms;
mod totals;

pub use amount::{Delta, Rate, Units};
pub use change::{CartChange, Move};
pub(crate) use conflict::CartConflict;
pub(crate) use details::Pin;
pub(crate) use disagreement::Disagreement;
pub use forgotten::{ForgottenRange, is_forgotten};
pub use index::Place;
pub(crate) use index::{HeldRow, Owned, age_row, born_within, listed};
pub(crate) use item::{Field, Item, Version};
pub(crate) use order::{OrderRow, Phase};
pub(crate) use overwrite::Overwrite;
pub use request::{Hold, Status};
pub(crate) use request::{Request, RequestVersions, Ticket, find_request, load_request};
pub(crate) use restock::Restock;
pub(crate) use task::CartNote;
pub use task::{OrderTask, StillPinned};
pub use terms::{Early, Executor, Lane, Popularity, WhenSoldOut};
pub(crate) use terms::{ItemSettings, is_rushed};
pub(crate) use totals::{Totals, taken_row};
