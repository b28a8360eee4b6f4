//! Reads.

pub mod cache;
pub mod gather;
pub mod hedge;
