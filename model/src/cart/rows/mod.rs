//! What is stored about items and requests, and the facts that change it.
//!
//! Of two versions of a row the one with the higher `rank` wins, whole. Begin with `request.rs`.

mod amount;
mod change;
mod conflict;
mod disagreement;
mod forgotten;
mod index;
mod item;
mod overwrite;
mod request;
mod restock;

pub use amount::{Delta, Rate, Units};
pub use change::CartChange;
pub(crate) use conflict::CartConflict;
pub(crate) use disagreement::Disagreement;
pub use forgotten::{ForgottenRange, is_forgotten};
pub use index::Place;
pub(crate) use index::{HeldRow, age_row, born_within, listed};
pub use item::{Executor, Lane, Popularity};
pub(crate) use item::{Item, ItemSettings, Totals, is_rushed, taken_row};
pub(crate) use overwrite::Overwrite;
pub use request::{Hold, Status};
pub(crate) use request::{Request, RequestVersions, Ticket, find_request, load_request};
pub(crate) use restock::Restock;
