//! Measures Kidoku from outside, over HTTP, and checks every answer that it times.
//!
//! An experiment is made of [`http`] to call the server, [`load`] to pace and time the calls, and
//! [`report`] to show what it found.

pub mod cluster;
pub mod compare;
pub mod experiments;
mod failure;
pub mod faults;
pub mod flags;
pub mod flash_sale;
pub mod http;
pub mod load;
mod machine;
pub mod replay;
pub mod report;
pub mod slow_disk;
pub mod workload;

pub use failure::Failure;
