//! The proxy's part in carts. Stock and queues are decided by the shards; this is what spans them.
//!
//! Begin with `claimer.rs`, which finds queued requests for a worker. `claims.rs` serves callers'
//! workers with it, `worker/` is the built-in one, and `blocks.rs` this proxy's copy of the blocked
//! sources. A request is handed out only by a claim that its shard has committed, so nothing here
//! can make one run twice.

mod blocks;
mod claimer;
mod claims;
mod orders;
mod shard_queue;
mod worker;

pub use blocks::Blocks;
pub use claimer::Claimer;
pub use claims::Claims;
pub use orders::Orders;
pub use worker::{BackendSettings, LaneLimits, Worker};
