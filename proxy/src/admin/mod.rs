//! The operator's jobs.

pub mod dashboard;
pub mod drill;
pub mod status;
