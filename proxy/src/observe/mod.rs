//! What the proxy counts and records about its traffic: `metrics/` for Prometheus, `insights/` for
//! hot keys and bots, `meter.rs` for throughput and latency, `capture/` for replay, and `call_log.rs`
//! for slow and failed calls. Each stands alone; begin with the one you need. `census/` adds up the
//! insights and meters of the whole cluster, and `siblings.rs` knows which proxies are alive here.
//!
//! All counting runs on the path of every request, so it takes bounded memory and, but for a few log
//! lines a second, never waits for I/O there. None of it holds the text of a message.

mod call_log;
mod capture;
mod census;
mod insights;
mod meter;
mod metrics;
mod siblings;

pub use call_log::{CallLog, EndedCall, REQUEST_ID};
pub use capture::{Capture, CaptureSettings, is_traffic};
pub use census::Census;
pub use insights::{Dimension, Insights, Metric, Ranking, Subjects, this_second};
pub use meter::{LONGEST_READING, Meter};
pub use metrics::{BackendLoad, NodeScrape, RequestMetrics, Scrape, node_statuses};
pub use siblings::Siblings;
