//! The operator's routes.

pub mod backup;
