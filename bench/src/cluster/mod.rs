//! A real cluster on loopback, one process for each node and proxy, for experiments that break it.
//!
//! It runs in a temporary folder and ignores the user's `KIDOKU_…` variables, and dropping it kills
//! its processes. Begin with `Cluster` in `processes.rs`; `status.rs` waits for it to be healthy.

mod names;
mod processes;
mod programs;
mod status;
mod thread_times;
mod usage;

pub(crate) use names::{REPLICAS, SITES, WITNESS, nodes, processes, proxy};
pub(crate) use processes::{Cluster, Exited};
pub use programs::Programs;
pub(crate) use status::retry_until_ok;
pub(crate) use thread_times::ThreadTimes;
pub(crate) use usage::Usage;
