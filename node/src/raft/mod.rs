pub mod applied_log;
pub mod log;
pub mod machine;
pub mod network;
pub mod snapshot;
#[cfg(test)]
mod suite;

pub use crate::raft_types::*;
