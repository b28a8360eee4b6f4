//! `/metrics`. Requests are counted as they pass; all else is gathered into a [`Scrape`] on demand.
//!
//! Labels hold routes, statuses and the names in the cluster's file; never a user's text.

mod exposition;
mod nodes;
mod requests;
mod scrape;

pub use nodes::NodeScrape;
pub use requests::RequestMetrics;
pub use scrape::{BackendLoad, Scrape, node_statuses};
