//! Brings about one fault after another, and waits for the cluster to be whole between them.

mod machines;
mod sites;

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use tokio::time::{Instant, sleep};

use super::history::{Harm, History};
use crate::cluster::{Cluster, SITES, processes};
use crate::report::Report;

/// So small that a few seconds of traffic flush, compact, trim the WAL past an absent replica,
/// which then needs a snapshot, and past an absent site, which needs a reseed.
const CRAMPED: [&str; 4] = [
    "wal.segment=64KiB",
    "wal.keep=256KiB",
    "storage.memtables=512KiB",
    "storage.block_cache=64KiB",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Fault {
    /// kill -9 a shard's leader, and start it again six seconds later
    KillLeader,
    /// kill -9 two nodes of a site, the second at any moment of the election
    KillMajority,
    /// kill -9 a proxy
    KillProxy,
    /// Stop a leader's process for some seconds
    Freeze,
    /// Kill a node and delete its data
    Wipe,
    /// SIGTERM each node of a site in turn
    RollingRestart,
    /// Stall some of a node's reads
    SlowDisk,
    /// Fail a node's writes for lack of space
    FullDisk,
    /// Fail all of a node's file calls
    FailingDisk,
    /// Cut the link, and perhaps kill a leader as it heals
    Cut,
    /// Move the cart home, and perhaps kill a leader meanwhile
    Failover,
    /// kill -9 every process of a site
    Blackout,
    /// Kill a site and delete all its data, force a failover, and start the site again
    LoseSite,
}

impl Fault {
    fn needs_disk_library(self) -> bool {
        matches!(self, Self::SlowDisk | Self::FullDisk | Self::FailingDisk)
    }

    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

pub struct Nemesis<'a> {
    cluster: &'a mut Cluster,
    history: &'a History,
    random: Rng,
    harm: BTreeMap<Fault, Vec<Harm>>,
}

impl<'a> Nemesis<'a> {
    pub fn new(cluster: &'a mut Cluster, history: &'a History, random: Rng) -> Self {
        Self { cluster, history, random, harm: BTreeMap::new() }
    }

    /// Those that were asked for, or else all that can be had.
    pub fn choose(&self, asked: &[Fault], report: &mut Report) -> Result<Vec<Fault>> {
        let mut faults = if asked.is_empty() { Fault::value_variants() } else { asked }.to_vec();
        if !self.cluster.can_break_disks() && faults.iter().any(|f| f.needs_disk_library()) {
            ensure!(asked.is_empty(), "disk faults need --disk-library");
            report.notes.push("disk faults were left out, for lack of --disk-library".to_owned());
            faults.retain(|fault| !fault.needs_disk_library());
        }
        Ok(faults)
    }

    pub async fn start_cluster(&mut self) -> Result<()> {
        (0..SITES.len()).flat_map(processes).try_for_each(|name| self.start(&name))?;
        self.cluster.whole().await.context("the cluster does not start")
    }

    /// Deals the faults like a deck of cards, so that none is left out by chance.
    pub async fn run(&mut self, mut faults: Vec<Fault>, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        self.pause(1.0..2.0).await;
        if duration.is_zero() {
            for &fault in &faults {
                self.strike(fault).await?;
            }
        }
        while Instant::now() < end {
            self.random.shuffle(&mut faults);
            for &fault in faults.iter().take_while(|_| Instant::now() < end) {
                self.strike(fault).await?;
            }
        }
        self.history.is_over.set(true);
        Ok(())
    }

    async fn strike(&mut self, fault: Fault) -> Result<()> {
        let site = self.random.usize(..SITES.len());
        let name = format!("{} in {}", fault.name(), SITES[site]);
        self.history.note(format_args!("FAULT {name}"))?;
        self.history.harm.take();
        let inflicted = match fault {
            Fault::KillLeader => self.kill_leader(site, 6.0..6.5).await,
            Fault::KillMajority => self.kill_majority(site).await,
            Fault::KillProxy => self.kill_proxy(site).await,
            Fault::Freeze => self.freeze(site).await,
            Fault::Wipe => self.wipe(site).await,
            Fault::RollingRestart => self.rolling_restart(site).await,
            Fault::SlowDisk => self.slow_disk(site).await,
            Fault::FullDisk => self.break_disk(site, "full", "No space left").await,
            Fault::FailingDisk => self.break_disk(site, "failing", "Input/output error").await,
            Fault::Cut => self.cut(site).await,
            Fault::Failover => self.failover(site).await,
            Fault::Blackout => self.blackout(site).await,
            Fault::LoseSite => self.lose_site(site).await,
        };
        inflicted.with_context(|| format!("during {name}"))?;
        self.cluster.whole().await.with_context(|| format!("after {name}"))?;
        // Calls that the fault held up end now, and are charged to it.
        self.pause(1.0..2.0).await;
        drop(self.history.remote.write().await);
        let harm @ Harm { failed_calls, longest_write } = self.history.harm.take();
        self.harm.entry(fault).or_default().push(harm);
        let line = format!("{name}: {failed_calls} calls failed; a write took {longest_write:.2?}");
        if std::io::stderr().is_terminal() {
            eprintln!("{:>5}s {line}", self.history.elapsed().as_secs());
        }
        Ok(self.history.note(format_args!("WHOLE after {line}"))?)
    }

    pub fn describe(&self, report: &mut Report) {
        for (fault, harms) in &self.harm {
            let name = format!("{} ({} times)", fault.name(), harms.len());
            let longest = harms.iter().map(|harm| harm.longest_write).max().unwrap_or_default();
            report.figure(format!("{name}: longest write, seconds"), longest.as_secs_f64());
            let failed: u64 = harms.iter().map(|harm| harm.failed_calls).sum();
            report.figure(format!("{name}: failed calls"), failed as f64);
        }
    }

    /// Three starts in four are cramped.
    fn start(&mut self, name: &str) -> Result<()> {
        let settings = if self.random.u8(..4) > 0 { &CRAMPED[..] } else { &[] };
        self.history.note(format_args!("START {name} {settings:?}"))?;
        self.cluster.start(name, settings)
    }

    fn kill(&mut self, name: &str) -> Result<()> {
        self.history.note(format_args!("KILL {name}"))?;
        self.cluster.kill(name)
    }

    fn some_time(&mut self, seconds: Range<f64>) -> Duration {
        Duration::from_secs_f64(seconds.start + self.random.f64() * (seconds.end - seconds.start))
    }

    async fn pause(&mut self, seconds: Range<f64>) {
        sleep(self.some_time(seconds)).await;
    }

    async fn some_leader(&mut self, site: usize) -> Result<String> {
        self.cluster.leader(site, self.random.usize(..usize::from(super::SHARDS))).await
    }
}
