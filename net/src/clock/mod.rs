//! The time that a process goes by. No clock is trusted alone.
//!
//! A stamp takes on any higher one that it meets, and what is deleted by age is deleted in both
//! datacenters. So one wrong clock would do lasting harm, and processes compare theirs. A witness
//! takes no part: it is in neither datacenter, and the time must not depend on its being up.
//!
//! Each process has a stopwatch that counts from its start, suspends included, and that nobody can
//! set. Any clock less that stopwatch is the clock's *epoch*: when this process started, according
//! to it. An epoch stands still for as long as its clock runs well. That makes a jump plain to
//! see, and lets readings that were taken at different moments be compared.
//!
//! `vote.rs` says what a set of clocks amounts to, and `keeper.rs` what a process does about it.
//! Both are handed their readings. `process.rs` takes those, and `report.rs` words the outcome.

mod keeper;
mod process;
mod report;
mod system;
#[cfg(test)]
mod tests;
mod vote;

pub use process::Clock;
pub use system::{micros, uptime};
