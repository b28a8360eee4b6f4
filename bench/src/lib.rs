//! Measures Kidoku from outside, over HTTP, and checks every answer that it times.
//!
//! An experiment is made of [`http`] to call the server, [`load`] to pace and time the calls, and
//! [`report`] to show what it found.

#![cfg_attr(test, allow(clippy::unwrap_used))]

mod failure;
pub mod flags;
pub mod http;
pub mod load;
pub mod replay;
pub mod report;
mod socket;

pub use failure::Failure;
