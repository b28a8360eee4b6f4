//! `run frozen-replica`: the other side of hedging. A replica that never answers must cost the
//! proxy nothing that piles up.

use std::time::Duration;

use anyhow::Result;

use super::setup::{NODE_SETTINGS, SHARDS, prepare};
use crate::cluster::{Cluster, Programs, Usage, proxy};
use crate::flags;
use crate::http::Consistency;
use crate::load::{Pace, Plan, Until, fill_report};
use crate::report::Report;
use crate::workload::Workload;

const CONNECTIONS: usize = 64;
const SAMPLES: u64 = 10;
/// A sample may be this many times the first, plus some slack, since an allocator takes memory
/// from the system in large steps.
const MOST_GROWTH: f64 = 1.25;
const SLACK_MEBIBYTES: f64 = 16.0;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Freeze {
    /// The node goes on leading and accepting reads, but every read of a table file stalls
    Disk,
    /// The whole process is stopped
    Process,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub programs: Programs,
    /// How many reads to make while it is frozen
    #[arg(long, default_value = "1000000", value_parser = flags::count)]
    pub reads: usize,
    /// What stops answering
    #[arg(long, value_enum, default_value = "disk")]
    pub freeze: Freeze,
}

pub async fn run(options: &Options) -> Result<Report> {
    let mut report = Report::new("A frozen replica");
    report.setting("reads", options.reads);
    report.setting("freeze", format!("{:?}", options.freeze).to_lowercase());
    fill_report(report, async |report| measure(options, report).await).await
}

async fn measure(options: &Options, report: &mut Report) -> Result<()> {
    let mut cluster = Cluster::init(&options.programs, 1, SHARDS)?;
    let mut session = prepare(&mut cluster, &NODE_SETTINGS, CONNECTIONS).await?;
    let frozen = cluster.leader(0, 0).await?;
    match options.freeze {
        Freeze::Process => cluster.signal(&frozen, "STOP")?,
        Freeze::Disk => {
            anyhow::ensure!(cluster.has_fault_library(), "`--freeze disk` needs --fault-library");
            cluster.set_fault(&frozen, "slow 1")?;
        }
    }
    let until = Until::Turns((options.reads as u64).div_ceil(SAMPLES));
    let plan = Plan { pace: Pace::Closed, warm_up: Duration::ZERO, until };
    let (mut tasks, mut memory) = (Vec::new(), Vec::new());
    for part in 1..=SAMPLES {
        let measured = session.measure(Workload::Unread, Consistency::Cached, plan.clone()).await?;
        report.phase(&format!("part {part}"), measured);
        tasks.push(cluster.metric(0, "kidoku_tasks ").await?);
        memory.push(Usage::of(cluster.pid(&proxy(0))?)?.mebibytes());
    }
    report.require_clean_calls();
    for (name, samples, slack) in [
        ("tasks stay", tasks, CONNECTIONS as f64),
        ("memory in MiB stays", memory, SLACK_MEBIBYTES),
    ] {
        let is_flat = samples.iter().all(|sample| *sample <= samples[0] * MOST_GROWTH + slack);
        report.check(format!("the proxy's {name} flat"), is_flat, format!("{samples:.0?}"));
    }
    Ok(())
}
