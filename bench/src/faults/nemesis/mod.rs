//! The nemesis, as Jepsen calls it: the part of a test that breaks things.
//!
//! One fault is on at a time, and the cluster must be healthy again before the next, so a finding
//! names the fault that caused it. Begin with `schedule.rs`. A new fault is a variant in `fault.rs`,
//! and a method, in the file for what it breaks, made of the steps in `injector.rs`.

mod clocks;
mod damage;
mod fault;
mod injector;
mod machines;
mod network;
mod schedule;
mod sites;
mod splits;
mod witness;

pub use fault::Fault;
pub use injector::SHARDS;
pub use schedule::Nemesis;
