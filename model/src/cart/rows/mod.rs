//! The rows of items and requests.

mod amount;
mod item;
mod request;

pub use amount::{Delta, Rate, Units};
pub use item::{Executor, Lane, Popularity};
pub(crate) use item::{Item, Terms, Totals, is_rushed, taken_row};
pub(crate) use request::{Births, Request, Ticket, find_request, load_request};
pub use request::{Hold, Status};
