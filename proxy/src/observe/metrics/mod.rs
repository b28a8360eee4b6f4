//! Metrics.

pub mod scrape;
