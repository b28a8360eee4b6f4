//! Applying cart facts.

mod request;

pub use request::CartChange;
pub(crate) use request::{age_row, apply};
