//! The link between datacenters.

mod greeting;

pub use greeting::{Frame, Greeting, LinkState, Plan};
