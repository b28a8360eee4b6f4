//! Measures Kidoku from outside, over HTTP, and checks every answer that it times.
//!
//! Two rules hold throughout. It depends on none of Kidoku's crates, so a fault in the server cannot
//! also be in the check. And only a call that was answered correctly counts as throughput.
//!
//! Each row uses only the rows below it:
//!
//! | modules | |
//! |---|---|
//! | [`compare`], [`experiments`], [`flash_sale`], [`slow_disk`] | commands that build on the steady workloads |
//! | [`workload`], [`faults`], [`replay`] | steady workloads, fault injection, and recorded traffic |
//! | [`cluster`], [`flags`] | a real cluster on loopback; flags that commands share |
//! | [`http`], [`load`] | making a call; pacing and timing many |
//! | [`report`] | what a command found |
//!
//! Begin with [`workload::run`], the simplest whole command. `cli.rs` leads to the others.

pub mod books;
mod cluster;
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
