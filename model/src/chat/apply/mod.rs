//! Applying chat facts.

mod message;

pub use message::ChatChange;
pub(crate) use message::apply;
