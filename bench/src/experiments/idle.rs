//! What Kidoku costs while nobody calls it: `dev` on a laptop, and a cluster of many shards.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use super::harness::rig::Topology;
use super::harness::timing::at_most;
use super::harness::{Options, chat, traffic};
use crate::cluster::SITES;
use crate::report::Report;

const PROCESSES: [&str; 4] = ["node0", "node1", "node2", "proxy0"];

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    dev(options, report).await?;
    cluster(options, report).await
}

async fn dev(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.dev(2, &[]).await?;
    chat::send(&mut rig.proxy(0).connection(), "dm:a,b", "a").await?;
    traffic::confirmed(rig.proxy(0)).await?;
    chat::count(&mut rig.proxy(1).connection(), "dm:a,b", "b", 1).await?;
    sleep(Duration::from_secs(1)).await;

    let (before, began) = (rig.usage()?, Instant::now());
    sleep(Duration::from_secs_f64(options.seconds(8.0))).await;
    let after = rig.usage()?;
    let share = (after.cpu_seconds - before.cpu_seconds) / began.elapsed().as_secs_f64();
    at_most(report, "memory, MB", after.megabytes, 100.0);
    at_most(report, "CPU, % of a core", 100.0 * share, 3.0);
    Ok(())
}

async fn cluster(options: &Options, report: &mut Report) -> Result<()> {
    let shards = options.count(256).next_power_of_two().min(256);
    report.setting("the cluster's shards", shards);
    let topology = Topology { nodes: 3, shards, ..Topology::SINGLE };
    let rig = options.separate_processes(topology, &[]).await?;
    chat::send(&mut rig.proxy(0).connection(), "dm:a,b", "a").await?;
    chat::count(&mut rig.proxy(0).connection(), "dm:a,b", "b", 1).await?;
    // A new cluster spreads its leaders after some seconds, and that is work.
    sleep(Duration::from_secs_f64(options.seconds(15.0))).await;

    let names = PROCESSES.map(|process| format!("{}-{process}", SITES[0]));
    let cpu_seconds = || -> Result<Vec<f64>> {
        names.iter().map(|name| Ok(rig.usage_of(name)?.cpu_seconds)).collect()
    };
    let (before, began) = (cpu_seconds()?, Instant::now());
    sleep(Duration::from_secs_f64(options.seconds(20.0))).await;
    let (after, seconds) = (cpu_seconds()?, began.elapsed().as_secs_f64());
    for ((process, before), after) in PROCESSES.iter().zip(before).zip(after) {
        let name = format!("the cluster's {process}: CPU, % of a core");
        at_most(report, &name, 100.0 * (after - before) / seconds, 2.0);
    }
    Ok(())
}
