//! The front of Kidoku: HTTP in, calls to shards out. A proxy keeps nothing that it cannot lose, so
//! any number may run, and any one may be restarted.
//!
//! ```text
//! listener ─▶ api ─ Action ─▶ read (cache) or write ─▶ cluster ─▶ node
//! ```
//!
//! Begin with `api/table.rs`, which lists every route, and `proxy.rs`, which builds the parts and
//! starts their loops. Each module imports only from those below it in this table.
//!
//! | module | what it does |
//! |---|---|
//! | `listener` | accepts connections, and drains them at the end; also for a node's own health and metrics |
//! | `proxy` | the settings, and the wiring of all that follows |
//! | `api` | routes and their handlers; a new route goes here |
//! | `cart` | claims, the built-in worker, blocked sources |
//! | `events` | server-sent events |
//! | `observe` | metrics, insights, capture |
//! | `admin` | status, readiness, drills, backups, verification, the dashboard |
//! | `erase` | carries an erasure to every shard |
//! | `write` | sends commands, and notes what they outdate |
//! | `read` | answers queries: the cache, hedging, merging across shards |
//! | `render` | replies as JSON |
//! | `cluster` | finds and calls each shard's leader, and follows what changes there |
//! | `http` | keys, headers, tokens, replies and errors |
//! | `lifecycle` | start-up errors, and the signal to stop |

mod admin;
mod api;
mod cart;
mod cluster;
mod erase;
mod events;
mod http;
mod lifecycle;
mod listener;
mod observe;
mod proxy;
mod read;
mod render;
#[cfg(test)]
mod tests;
mod write;

pub use admin::verify::Verification;
pub use admin::{DrillReport, Shard, Status, WitnessHealth};
pub use api::{Bots, Restoring, Top, TopKey, openapi_document};
pub use cart::{BackendSettings, LaneLimits};
pub use http::{Access, HttpClient, Keys, http_client};
pub use lifecycle::StartError;
pub use listener::{Listener, NodeListener};
pub use observe::CaptureSettings;
pub use proxy::{Proxy, Settings};
