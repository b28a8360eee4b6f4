//! The proxy's part in carts. Stock and queues are decided by the shards; this is what spans them.
//!
//! Begin with `claims.rs`, which finds queued requests for a worker. `worker/` is the built-in
//! worker, and `blocks.rs` this proxy's copy of the blocked sources. A request is handed out only
//! by a claim that its shard has committed, so nothing here can make one run twice.

mod blocks;
mod claims;
mod worker;

pub use blocks::Blocks;
pub use claims::Claimer;
pub use worker::{BackendSettings, LaneLimits, Worker};
