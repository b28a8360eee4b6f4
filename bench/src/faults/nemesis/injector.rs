//! The steps that faults are made of: starting, killing, and seeded choices of victims and pauses.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::faults::history::History;

/// How many shards the cluster under test has.
pub const SHARDS: u16 = 3;

/// So small that a few seconds of traffic flush, compact, trim the WAL past an absent replica,
/// which then needs a snapshot, and past an absent site, which needs a reseed.
const CRAMPED: [&str; 4] = [
    "wal.segment=64KiB",
    "wal.keep=256KiB",
    "storage.memtables=512KiB",
    "storage.block_cache=64KiB",
];

pub struct Injector<'a> {
    pub cluster: &'a mut Cluster,
    pub history: &'a History,
    pub random: Rng,
}

impl Injector<'_> {
    /// Three starts in four are cramped.
    pub fn start(&mut self, name: &str) -> Result<()> {
        let settings = if self.random.u8(..4) > 0 { &CRAMPED[..] } else { &[] };
        self.history.note(format_args!("START {name} {settings:?}"))?;
        self.cluster.start(name, settings)
    }

    pub fn kill(&mut self, name: &str) -> Result<()> {
        self.history.note(format_args!("KILL {name}"))?;
        self.cluster.kill(name)
    }

    pub fn some_time(&mut self, seconds: Range<f64>) -> Duration {
        Duration::from_secs_f64(seconds.start + self.random.f64() * (seconds.end - seconds.start))
    }

    pub async fn pause(&mut self, seconds: Range<f64>) {
        sleep(self.some_time(seconds)).await;
    }

    pub async fn some_leader(&mut self, site: usize) -> Result<String> {
        self.cluster.leader(site, self.random.usize(..usize::from(SHARDS))).await
    }
}
