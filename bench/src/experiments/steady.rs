//! Whether flushes and compactions show in the latency of steady sends, and whether memory stays
//! within its budgets while the data grows.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::harness::rig::{Rig, Topology};
use super::harness::timing::{at_least, at_most, plan};
use super::harness::{self, traffic};
use crate::cluster::{REPLICAS, nodes, proxy};
use crate::flags;
use crate::load::Pace;
use crate::report::{Measurement, Report};

const WINDOWS: usize = 60;
const WINDOW_SECONDS: f64 = 10.0;
const WARM_UP_SECONDS: f64 = 2.0;
const CHATS: usize = 10_000;
const CONNECTIONS: usize = 256;
const MOST_OVER_MEDIAN: f64 = 3.0;
const LEAST_OF_RATE: f64 = 0.95;

/// The defaults of `storage.memtables`, `storage.block_cache` and `cache.size`, in MiB.
const BUDGETS: [f64; 3] = [192.0, 128.0, 256.0];

#[derive(Debug, clap::Args)]
#[group(id = "steady")]
pub struct Options {
    /// Sends a second, timed from when each was due
    #[arg(long, default_value = "3000", value_parser = flags::positive)]
    rate: f64,
    #[command(flatten)]
    pub common: harness::Options,
}

/// A process, and what it may take beyond its size at the start.
struct Watched {
    name: String,
    idle_megabytes: f64,
    budget_megabytes: f64,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let Options { rate, common } = options;
    let windows = common.count(WINDOWS).max(3);
    report.setting("rate", format!("{rate}/s"));
    report.setting("windows", format!("{windows} of {WINDOW_SECONDS} s"));
    let (rig, processes) = start(common).await?;
    let mut traffic = traffic::over(rig.proxy(0), CHATS, CONNECTIONS);

    let (mut measured, mut files, mut files_ever) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for window in 1..=windows {
        let warm_up = if window == 1 { WARM_UP_SECONDS } else { 0.0 };
        let plan = plan(Pace::Fixed(*rate), warm_up, WINDOW_SECONDS);
        let sends = traffic::sends(&mut traffic, plan).await?.pop().context("no send was made")?;
        measured.push(Measurement { name: format!("window {window}"), ..sends });
        files = table_files(&rig.path(""));
        files_ever.extend(files.iter().cloned());
        if window == windows.div_ceil(10) {
            for Watched { name, .. } in &processes {
                let peak = rig.usage_of(name)?.peak_megabytes;
                report.figure(format!("{name}: peak memory after a tenth, MB"), peak);
            }
        }
    }
    judge_tails(measured, *rate, report);
    report.figure("table files written", files_ever.len() as f64);
    at_least(report, "table files compacted away", (files_ever.len() - files.len()) as f64, 1.0);
    for Watched { name, idle_megabytes, budget_megabytes } in processes {
        let peak = rig.usage_of(&name)?.peak_megabytes;
        let limit = (idle_megabytes + budget_megabytes).round();
        at_most(report, &format!("{name}: peak memory, MB"), peak, limit);
    }
    traffic.audit(report).await;
    Ok(())
}

/// A shorter run has smaller memtables, so that it has as many flushes.
async fn start(options: &harness::Options) -> Result<(Rig, Vec<Watched>)> {
    let [memtables, block_cache, cache] = BUDGETS;
    let memtables = (memtables * options.scale.min(1.0)).ceil();
    let settings = [
        format!("storage.memtables={memtables}MiB"),
        format!("storage.block_cache={block_cache}MiB"),
        format!("cache.size={cache}MiB"),
    ];
    let topology = Topology { nodes: REPLICAS, ..Topology::SINGLE };
    let rig = options.separate_processes(topology, &settings.each_ref().map(|it| &**it)).await?;
    let nodes = nodes(0).map(|node| (node, memtables + block_cache));
    let watch = |(name, mebibytes): (String, f64)| {
        let idle_megabytes = rig.usage_of(&name)?.megabytes;
        Ok(Watched { name, idle_megabytes, budget_megabytes: mebibytes * 1.048_576 })
    };
    let processes =
        nodes.into_iter().chain([(proxy(0), cache)]).map(watch).collect::<Result<_>>()?;
    Ok((rig, processes))
}

/// Of the windows, the report keeps the median one, the worst, and any with a failure.
fn judge_tails(mut windows: Vec<Measurement>, rate: f64, report: &mut Report) {
    let p99 = |window: &Measurement| window.latency_ms.map_or(f64::INFINITY, |it| it.p99);
    report
        .notes
        .push(format!("each window's p99, ms: {:.1?}", Vec::from_iter(windows.iter().map(p99))));
    windows.sort_by(|a, b| p99(a).total_cmp(&p99(b)));
    let (median, worst) = ((windows.len() - 1) / 2, windows.len() - 1);
    let ratio = p99(&windows[worst]) / p99(&windows[median]);
    at_most(report, "the worst window's p99 over the median one's", ratio, MOST_OVER_MEDIAN);
    // An overloaded cluster is evenly slow, which proves nothing.
    let kept_up = windows[median].per_second / rate;
    at_least(report, "the median window's share of the rate", kept_up, LEAST_OF_RATE);
    for (rank, window) in windows.into_iter().enumerate() {
        match rank {
            _ if rank == median => report.phase("median", vec![window]),
            _ if rank == worst => report.phase("worst", vec![window]),
            _ if window.failed() > 0 => report.measurements.push(window),
            _ => {}
        }
    }
}

/// Files come and go meanwhile, so one that cannot be read is left out.
fn table_files(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    let own = files.into_iter().filter(|_| folder.ends_with("tables"));
    own.chain(folders.iter().flat_map(|folder| table_files(folder))).collect()
}
