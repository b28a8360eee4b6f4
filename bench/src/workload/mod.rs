//! Steady workloads over a set of direct chats and one item, on any [`Store`].
//!
//! The choice of calls and the checks on their answers live here, apart from any protocol, so
//! `run` and `compare` hold every system to the same work and the same checks.

mod dataset;
mod kidoku;
mod session;
mod store;
mod tally;
#[cfg(test)]
mod tests;
mod worker;

use std::time::Duration;

use anyhow::Result;

pub use dataset::{Dataset, Shape, unique_prefix};
pub use kidoku::KidokuStore;
pub use session::Session;
pub use store::{Op, PAGE, STOCK, Store};

use crate::flags;
use crate::http::{Consistency, Target};
use crate::load::{Pace, Plan, Until};
use crate::report::{Report, throughput};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Sends,
    Batches,
    Unread,
    Pages,
    /// A read when the chat has something unread, and else a send: a read that covers nothing
    /// need not be written, and would flatter the store.
    Reads,
    Inboxes,
    Mix,
    HotItem,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub load: Load,
    #[command(flatten)]
    pub shape: Shape,
    /// How recent reads must be
    #[arg(long, value_enum, default_value_t)]
    pub consistency: Consistency,
}

#[derive(Debug, clap::Args)]
pub struct Load {
    /// Keep-alive connections, each with one call at a time
    #[arg(long, default_value = "64", value_parser = flags::connections)]
    pub connections: usize,
    /// How long to measure
    #[arg(long, default_value = "10s", value_parser = flags::measured)]
    pub duration: Duration,
    /// How long to run before measuring
    #[arg(long, default_value = "2s", value_parser = flags::duration)]
    pub warm_up: Duration,
    /// Calls a second, timed from when each was due [default: flat out]
    #[arg(long, value_parser = flags::positive)]
    pub rate: Option<f64>,
}

impl Workload {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sends => "sends",
            Self::Batches => "batches",
            Self::Unread => "unread",
            Self::Pages => "pages",
            Self::Reads => "reads",
            Self::Inboxes => "inboxes",
            Self::Mix => "mix",
            Self::HotItem => "hot-item",
        }
    }

    /// How many messages a chat needs for this work to mean something.
    pub fn history(self) -> u64 {
        match self {
            Self::Sends | Self::Batches | Self::Reads | Self::HotItem => 0,
            Self::Unread | Self::Inboxes => 1,
            Self::Pages | Self::Mix => PAGE,
        }
    }
}

impl Load {
    pub fn plan(&self) -> Plan {
        Plan {
            pace: Pace::from_rate(self.rate),
            warm_up: self.warm_up,
            until: Until::Elapsed(self.duration),
        }
    }

    pub fn describe(&self, report: &mut Report) {
        report.setting("connections", self.connections);
        report.setting("duration", humantime::format_duration(self.duration));
        report.setting("warm-up", humantime::format_duration(self.warm_up));
        report.setting("rate", self.rate.map_or("flat out".to_owned(), |rate| format!("{rate}/s")));
    }
}

/// `kidoku-bench run` for one of these workloads.
pub async fn run(workload: Workload, options: &Options, target: &Target) -> Result<Report> {
    let mut report = Report::new(format!("Workload: {}", workload.name()));
    report.setting("url", target);
    report.setting("consistency", format!("{:?}", options.consistency).to_lowercase());
    options.load.describe(&mut report);
    options.shape.describe(&mut report);

    target.ready().await?;
    let dataset = Dataset::new(&options.shape);
    let stores = KidokuStore::many(target, &dataset, options.load.connections);
    let mut session = Session::new("Kidoku", dataset, stores);
    session.prepare(&[workload]).await?;
    report.measurements =
        session.measure(workload, options.consistency, options.load.plan()).await?;

    let total = throughput(&report.measurements);
    report.figure("operations a second", total);
    let per_call = if workload == Workload::Batches { options.shape.batch_size } else { 1 };
    let reached = total / f64::from(per_call);
    if let Some(rate) = options.load.rate.filter(|rate| reached < 0.95 * rate) {
        report.notes.push(format!(
            "only {reached:.0} of {rate} calls a second succeeded; latencies include the backlog"
        ));
    }
    report.require_clean_calls();
    session.audit(&mut report).await;
    Ok(report)
}
