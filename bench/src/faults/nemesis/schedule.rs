//! Brings about one fault after another, and waits for the cluster to be healthy between them.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use tokio::time::Instant;

use super::Fault;
use super::injector::Injector;
use crate::cluster::{Cluster, SITES, WITNESS, processes};
use crate::faults::history::{History, Impact};
use crate::report::Report;

pub struct Nemesis<'a> {
    injector: Injector<'a>,
    impact: BTreeMap<Fault, Vec<Impact>>,
}

impl<'a> Nemesis<'a> {
    pub fn new(cluster: &'a mut Cluster, history: &'a History, random: Rng) -> Self {
        Self { injector: Injector { cluster, history, random }, impact: BTreeMap::new() }
    }

    /// The faults that were asked for, or else all that are possible here.
    pub fn choose(&self, asked: &[Fault], report: &mut Report) -> Result<Vec<Fault>> {
        let mut faults = if asked.is_empty() { Fault::value_variants() } else { asked }.to_vec();
        if !self.injector.cluster.has_witness {
            if let Some(fault) = asked.iter().find(|fault| fault.needs_witness()) {
                bail!("{} needs --witness", fault.name());
            }
            faults.retain(|fault| !fault.needs_witness());
        }
        if !self.injector.cluster.has_fault_library()
            && faults.iter().any(|f| f.needs_fault_library())
        {
            ensure!(asked.is_empty(), "faults of disks, clocks and packets need --fault-library");
            report.notes.push(
                "faults of disks, clocks and packets were left out, for lack of --fault-library"
                    .to_owned(),
            );
            faults.retain(|fault| !fault.needs_fault_library());
        }
        Ok(faults)
    }

    pub async fn start_cluster(&mut self) -> Result<()> {
        (0..SITES.len()).flat_map(processes).try_for_each(|name| self.injector.start(&name))?;
        if self.injector.cluster.has_witness {
            self.injector.start(WITNESS)?;
        }
        self.injector.cluster.wait_until_healthy().await.context("the cluster does not start")
    }

    /// Goes through all the faults in a shuffled order, again and again, so none is left out by chance.
    pub async fn run(&mut self, mut faults: Vec<Fault>, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        self.injector.pause(1.0..2.0).await;
        if duration.is_zero() {
            for &fault in &faults {
                self.inject(fault).await?;
            }
        }
        while Instant::now() < end {
            self.injector.random.shuffle(&mut faults);
            for &fault in faults.iter().take_while(|_| Instant::now() < end) {
                self.inject(fault).await?;
            }
        }
        self.injector.history.is_over.set(true);
        Ok(())
    }

    async fn inject(&mut self, fault: Fault) -> Result<()> {
        let site = self.injector.random.usize(..SITES.len());
        let name = match fault.is_of_witness() {
            true => fault.name(),
            false => format!("{} in {}", fault.name(), SITES[site]),
        };
        self.injector.history.note(format_args!("FAULT {name}"))?;
        self.injector.history.impact.take();
        let inflicted = match fault {
            Fault::KillLeader => self.injector.kill_leader(site, 6.0..6.5).await,
            Fault::KillMajority => self.injector.kill_majority(site).await,
            Fault::KillProxy => self.injector.kill_proxy(site).await,
            Fault::Freeze => self.injector.freeze(site).await,
            Fault::Wipe => self.injector.wipe(site).await,
            Fault::RollingRestart => self.injector.rolling_restart(site).await,
            Fault::Resize => self.injector.resize(site).await,
            Fault::Split => self.injector.split(site).await,
            Fault::SlowDisk => self.injector.slow_disk(site).await,
            Fault::FullDisk => self.injector.break_disk(site, "full", "No space left").await,
            Fault::FailingDisk => {
                self.injector.break_disk(site, "failing", "Input/output error").await
            }
            Fault::HungDisk => self.injector.hang_disk(site).await,
            Fault::FlippedBit => self.injector.flip_bit(site).await,
            Fault::SkewedClock => self.injector.skew_clock(site).await,
            Fault::OneWayPartition => self.injector.one_way_partition(site).await,
            Fault::PacketLoss => self.injector.packet_loss(site).await,
            Fault::Cut => self.injector.cut(site).await,
            Fault::Failover => self.injector.failover(site).await,
            Fault::Blackout => self.injector.blackout(site).await,
            Fault::LoseSite => self.injector.lose_site(site).await,
            Fault::FreezeSite => self.injector.freeze_site(site).await,
            Fault::Partition => self.injector.partition(site).await,
            Fault::KillWitness => self.injector.kill_witness(false).await,
            Fault::FreezeWitness => self.injector.freeze_witness().await,
            Fault::WipeWitness => self.injector.kill_witness(true).await,
        };
        inflicted.with_context(|| format!("during {name}"))?;
        self.injector
            .cluster
            .wait_until_healthy()
            .await
            .with_context(|| format!("after {name}"))?;
        // Calls that the fault held up end now, and are charged to it.
        self.injector.pause(1.0..2.0).await;
        drop(self.injector.history.remote_durability.write().await);
        let impact @ Impact { failed_calls, longest_write } = self.injector.history.impact.take();
        self.impact.entry(fault).or_default().push(impact);
        let line = format!("{name}: {failed_calls} calls failed; a write took {longest_write:.2?}");
        if std::io::stderr().is_terminal() {
            eprintln!("{:>5}s {line}", self.injector.history.elapsed().as_secs());
        }
        Ok(self.injector.history.note(format_args!("WHOLE after {line}"))?)
    }

    pub fn describe(&self, report: &mut Report) {
        for (fault, impacts) in &self.impact {
            let name = format!("{} ({} times)", fault.name(), impacts.len());
            let longest =
                impacts.iter().map(|impact| impact.longest_write).max().unwrap_or_default();
            report.figure(format!("{name}: longest write, seconds"), longest.as_secs_f64());
            let failed: u64 = impacts.iter().map(|impact| impact.failed_calls).sum();
            report.figure(format!("{name}: failed calls"), failed as f64);
        }
    }
}
