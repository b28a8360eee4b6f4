//! A real cluster on loopback, one process for each node and proxy, for experiments that break it.

mod names;
mod processes;
mod programs;
mod status;
mod usage;

pub(crate) use names::{REPLICAS, SITES, nodes, processes, proxy};
pub(crate) use processes::Cluster;
pub use programs::Programs;
pub(crate) use status::until;
pub(crate) use usage::Usage;
