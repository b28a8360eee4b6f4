//! The settings that decisions depend on. They come from the cluster's file, not from the log.

use crate::value::{Origin, Span};

#[derive(Clone, Debug)]
pub struct Policy {
    pub origin: Origin,
    /// Whether there is another datacenter.
    pub paired: bool,
    /// How long the home must be silent before the other takes over. `None` without a witness.
    pub failover_after: Option<Span>,
    /// The most rows that one step of large work goes through.
    pub step: usize,
    pub carts: CartPolicy,
}

impl Policy {
    /// A step of this many rows holds a batch up for a millisecond or two.
    pub const STEP: usize = 400;
}

#[derive(Clone, Debug)]
pub struct CartPolicy {
    /// Whether a request for an item that was never put goes to external workers, or is refused.
    pub takes_unknown_items: bool,
    /// How long a finished request and its key last.
    pub keep: Span,
    /// The requests in a second that make an item popular.
    pub hot_per_second: u32,
}
