//! What the proxy counts and records.

pub mod capture;
pub mod insights;
pub mod metrics;
pub mod siblings;
