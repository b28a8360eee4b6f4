//! What the proxy counts and records about its traffic: `metrics/` for Prometheus, `insights/` for
//! hot keys and bots, `capture/` for replay, and `call_log.rs` for slow and failed calls. `siblings.rs`
//! adds up the insights of a datacenter's proxies. Each stands alone; begin with the one you need.
//!
//! All of it runs on the path of every request, so it takes bounded memory and, but for a few log
//! lines a second, never waits for I/O there. None of it holds the text of a message.

mod call_log;
mod capture;
mod insights;
mod metrics;
mod siblings;

pub use call_log::{CallLog, EndedCall, REQUEST_ID};
pub use capture::{Capture, CaptureSettings, is_traffic};
pub use insights::{Dimension, InsightQuery, Insights, Metric, Subjects, this_second};
pub use metrics::{BackendLoad, NodeScrape, RequestMetrics, Scrape, node_statuses};
pub use siblings::Siblings;
