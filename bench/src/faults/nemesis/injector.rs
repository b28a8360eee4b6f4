//! The steps that faults are made of: starting, killing, and seeded choices of victims and pauses.

use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::faults::history::History;

/// How many shards the cluster under test starts with.
pub const SHARDS: u16 = 3;

/// With these, a few seconds of traffic flush, compact and trim the WAL. A replica that was down
/// then needs a snapshot to catch up, and a site that was down needs a reseed.
const TINY_STORAGE: [&str; 4] = [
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
    /// Three starts in four use [`TINY_STORAGE`].
    pub fn start(&mut self, name: &str) -> Result<()> {
        let settings = if self.random.u8(..4) > 0 { &TINY_STORAGE[..] } else { &[] };
        self.history.note(format_args!("START {name} {settings:?}"))?;
        self.cluster.start(name, settings)
    }

    pub fn kill(&mut self, name: &str) -> Result<()> {
        self.history.note(format_args!("KILL {name}"))?;
        self.cluster.kill(name)
    }

    /// Switches one of the fault library's faults on in these processes, for a while.
    pub async fn afflict(
        &mut self,
        names: &[String],
        fault: &str,
        seconds: Range<f64>,
    ) -> Result<()> {
        self.history.note(format_args!("SET {fault:?} in {names:?}"))?;
        names.iter().try_for_each(|name| self.cluster.set_fault(name, fault))?;
        self.pause(seconds).await;
        self.history.note(format_args!("CLEAR {fault:?}"))?;
        names.iter().try_for_each(|name| self.cluster.set_fault(name, "well"))
    }

    pub fn random_duration(&mut self, seconds: Range<f64>) -> Duration {
        Duration::from_secs_f64(seconds.start + self.random.f64() * (seconds.end - seconds.start))
    }

    pub async fn pause(&mut self, seconds: Range<f64>) {
        sleep(self.random_duration(seconds)).await;
    }

    pub async fn random_leader(&mut self, site: usize) -> Result<String> {
        let shards = self.cluster.shard_count(site).await?;
        self.cluster.leader(site, self.random.usize(..shards)).await
    }
}
