//! The flags of `run slow-disk`.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::cluster::{Cluster, Programs};
use crate::flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    Reads,
    Writes,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub programs: Programs,
    /// How long to measure each phase
    #[arg(long, default_value = "30s", value_parser = flags::measured)]
    pub duration: Duration,
    /// Calls a second, timed from when each was due
    #[arg(long, default_value = "1000", value_parser = flags::positive)]
    pub rate: f64,
    /// The share of one node's table-file reads that stall for 1 to 3 seconds
    #[arg(long, default_value = "0.01", value_parser = flags::share)]
    pub stalled: f64,
    /// How much longer each of that node's syncs takes, while writes are measured
    #[arg(long, default_value = "100ms", value_parser = humantime::parse_duration)]
    pub sync_delay: Duration,
    /// Leave the other part out
    #[arg(long, value_enum)]
    pub only: Option<Part>,
}

impl Options {
    pub(super) fn includes(&self, part: Part) -> bool {
        self.only.is_none_or(|only| only == part)
    }

    /// One site whose disks can be made slow. Nothing is started yet.
    pub(super) fn cluster(&self, shards: u16) -> Result<Cluster> {
        let cluster = Cluster::init(&self.programs, 1, shards)?;
        ensure!(
            cluster.has_fault_library(),
            "this needs the library that `cargo build -p kidoku-machine-faults` makes; see --fault-library"
        );
        Ok(cluster)
    }
}
