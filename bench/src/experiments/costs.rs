//! What replicas and a second datacenter cost, and the CPU time of each operation, for sizing.

use anyhow::Result;

use super::harness::Options;
use super::harness::rig::{Rig, Topology};
use super::harness::timing::plan;
use super::harness::traffic::{self, Traffic};
use crate::http::Consistency::{self, Cached, Fresh};
use crate::load::Pace;
use crate::report::{Report, throughput};
use crate::workload::Workload;

const CONNECTIONS: usize = 64;
const CHATS: usize = 2_000;

/// Operations a second, and the microseconds of CPU time that all servers spent on each.
struct Cost {
    per_second: f64,
    micros: f64,
}

/// A cluster with a load ready for it.
struct Bench<'a> {
    options: &'a Options,
    rig: Rig,
    traffic: Traffic,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    report.setting("connections", CONNECTIONS);
    let mut base = None;
    for (name, shape) in [
        ("one replica", Topology::SINGLE),
        ("three replicas", Topology { nodes: 3, ..Topology::SINGLE }),
        ("two datacenters", Topology::PAIR),
    ] {
        let mut bench = Bench::new(options, options.separate_processes(shape, &[]).await?);
        let cost = bench.measure(name, Workload::Sends, Cached, report).await?;
        bench.traffic.audit(report).await;
        let Some(base) = &base else {
            base = Some(cost);
            continue;
        };
        let Cost { per_second, micros } = base;
        report.figure(format!("{name} over one: sends a second"), cost.per_second / per_second);
        report.figure(format!("{name} over one: CPU time"), cost.micros / micros);
    }

    let mut bench = Bench::new(options, options.dev(1, &[]).await?);
    // The writes come first, and leave a history for the reads.
    for (name, workload, consistency) in [
        ("one process", Workload::Sends, Cached),
        ("one process", Workload::Batches, Cached),
        ("one process, cached", Workload::Unread, Cached),
        ("one process, fresh", Workload::Unread, Fresh),
        ("one process, cached", Workload::Pages, Cached),
        ("one process, fresh", Workload::Pages, Fresh),
    ] {
        bench.measure(name, workload, consistency, report).await?;
    }
    bench.traffic.audit(report).await;
    Ok(())
}

impl<'a> Bench<'a> {
    fn new(options: &'a Options, rig: Rig) -> Self {
        let traffic = traffic::over(rig.proxy(0), options.count(CHATS), CONNECTIONS);
        Self { options, rig, traffic }
    }

    async fn measure(
        &mut self,
        name: &str,
        workload: Workload,
        consistency: Consistency,
        report: &mut Report,
    ) -> Result<Cost> {
        let Self { options, rig, traffic } = self;
        let is_write = matches!(workload, Workload::Sends | Workload::Batches);
        let seconds = options.seconds(if is_write { 2.0 } else { 1.0 });
        // The warm-up is a run of its own, so that CPU time and operations cover the same calls.
        let warm_up = traffic.measure(workload, consistency, plan(Pace::Closed, 0.0, 0.3)).await?;
        report.phase("warm-up", warm_up.into_iter().filter(|row| row.failed() > 0).collect());
        traffic::confirmed(rig.proxy(0)).await?;

        let before = rig.usage()?.cpu_seconds;
        let rows = traffic.measure(workload, consistency, plan(Pace::Closed, 0.0, seconds)).await?;
        traffic::confirmed(rig.proxy(0)).await?;
        let operations: u64 = rows.iter().map(|row| row.operations).sum();
        let micros = 1e6 * (rig.usage()?.cpu_seconds - before) / operations as f64;
        let cost = Cost { per_second: throughput(&rows), micros };
        report.phase(name, rows);
        report.figure(format!("{name}, {}: CPU time for each, µs", workload.name()), micros);
        Ok(cost)
    }
}
