//! Experiments that each start their own Kidoku and hold one of its promises to a target.
//!
//! Targets are ratios within one run where they can be, so that they hold on any machine.

mod backend;
mod batch;
mod chat;
mod costs;
mod growth;
mod hot_keys;
mod idle;
mod inbox;
mod link;
mod overload;
mod rig;
mod streams;
mod timing;
mod traffic;
mod usage;
mod visibility;

use anyhow::Result;

use crate::cluster::Programs;
use crate::flags;
use crate::report::Report;
use rig::{Rig, Shape};

#[derive(clap::Subcommand)]
pub enum Experiment {
    /// Start a server, and measure its memory and CPU while nobody calls
    Idle(Options),
    /// Start a server, and offer its built-in worker ten times what the backend can do
    Backend(Options),
    /// Start two proxies, and time a write through one into the other's cache
    Visibility(Options),
    /// Start a server, and compare its busiest keys out of a million with the truth
    HotKeys(Options),
    /// Start a server, send on 5,000 connections, and then freeze its node
    Overload(Options),
    /// Start two datacenters, and measure a failover, their lag and a catch-up
    Link(Options),
    /// Start a server, and time the inbox and badge of users with many chats
    Inbox(Options),
    /// Start a server, and deliver events to 5,000 open streams
    Streams(Options),
    /// Start a server, grow one chat to 10 million messages, and see what gets slower
    Growth(Options),
    /// Start clusters of several shapes, and measure the CPU time of each operation
    Costs(Options),
}

#[derive(Debug, clap::Args)]
#[group(id = "experiment")]
pub struct Options {
    /// Multiplies sizes, rates and durations; the targets are meant for 1
    #[arg(long, default_value = "1", value_parser = flags::scale)]
    pub scale: f64,
    #[command(flatten)]
    pub programs: Programs,
}

impl Experiment {
    pub async fn run(&self) -> Result<Report> {
        match self {
            Self::Idle(options) => options.conduct("idle", idle::run).await,
            Self::Backend(options) => options.conduct("backend", backend::run).await,
            Self::Visibility(options) => options.conduct("visibility", visibility::run).await,
            Self::HotKeys(options) => options.conduct("hot-keys", hot_keys::run).await,
            Self::Overload(options) => options.conduct("overload", overload::run).await,
            Self::Link(options) => options.conduct("link", link::run).await,
            Self::Inbox(options) => options.conduct("inbox", inbox::run).await,
            Self::Streams(options) => options.conduct("streams", streams::run).await,
            Self::Growth(options) => options.conduct("growth", growth::run).await,
            Self::Costs(options) => options.conduct("costs", costs::run).await,
        }
    }
}

impl Options {
    /// An error part of the way through is a failed check, so the figures before it are kept.
    async fn conduct(
        &self,
        name: &str,
        experiment: impl AsyncFnOnce(&Self, &mut Report) -> Result<()>,
    ) -> Result<Report> {
        let mut report = Report::new(format!("Experiment: {name}"));
        report.setting("scale", self.scale);
        match experiment(self, &mut report).await {
            Ok(()) => {}
            Err(error) if report.figures.is_empty() && report.measurements.is_empty() => {
                return Err(error);
            }
            Err(error) => {
                report.check("the experiment ran to its end", false, format!("{error:#}"))
            }
        }
        if !report.measurements.is_empty() {
            report.require_clean_calls();
        }
        if self.scale < 1.0 {
            report.notes.push("this is a trial; the targets are meant for --scale 1".to_owned());
        }
        Ok(report)
    }

    async fn dev(&self, sites: usize, flags: &[&str]) -> Result<Rig> {
        Rig::dev(&self.programs, sites, flags).await
    }

    async fn apart(&self, shape: Shape, settings: &[&str]) -> Result<Rig> {
        Rig::apart(&self.programs, shape, settings).await
    }

    fn count(&self, full: usize) -> usize {
        ((full as f64 * self.scale).round() as usize).max(1)
    }

    fn rate(&self, full: f64) -> f64 {
        (full * self.scale).max(100.0)
    }

    fn seconds(&self, full: f64) -> f64 {
        (full * self.scale).max(1.0)
    }
}
