//! The second part of `run slow-disk`: steady sends, while first a follower's disk is slow and then
//! the leader's.

use std::time::Duration;

use anyhow::{Context, Result};

use super::options::Options;
use super::setup::prepare;
use crate::cluster::{Cluster, nodes};
use crate::http::Consistency;
use crate::load::{Pace, Plan, Until};
use crate::report::Report;
use crate::workload::Workload;

/// Small enough that sends read table files and set off flushes, and so need more than the WAL.
const NODE_SETTINGS: [&str; 2] = ["storage.memtables=4MiB", "storage.block_cache=1MiB"];
/// What the cluster is given to notice. Calls that fail in this time still count.
const GRACE: Duration = Duration::from_secs(5);
/// With a p99 above this, in milliseconds, the machine is overloaded before any fault.
const SOUND_P99: f64 = 100.0;
const MOST_RISE: f64 = 2.0;

pub async fn measure(options: &Options, report: &mut Report) -> Result<()> {
    // With one shard, a node is either the leader or a follower.
    let mut cluster = options.cluster(1)?;
    let mut session = prepare(&mut cluster, &NODE_SETTINGS, 256).await?;
    let until = Until::Elapsed(options.duration);
    let plan = Plan { pace: Pace::Fixed(options.rate), warm_up: GRACE, until };
    let mut p99 = async |phase: String, report: &mut Report| {
        let measured = session.measure(Workload::Sends, Consistency::Cached, plan.clone()).await?;
        let latency = measured.first().and_then(|sends| sends.latency_ms);
        report.phase(&phase, measured);
        anyhow::Ok(latency.context("no send succeeded")?.p99)
    };
    let fault = format!("slow {} {}", options.stalled, options.sync_delay.as_millis());
    for (role, leads) in [("follower", false), ("leader", true)] {
        let before = p99(format!("before a slow {role}"), report).await?;
        let slow = node_that(leads, &cluster).await?;
        cluster.set_fault(&slow, &fault)?;
        let after = p99(format!("a slow {role}"), report).await?;
        let leader = cluster.leader(0, 0).await?;
        cluster.set_fault(&slow, "well")?;
        cluster.wait_until_healthy().await?;

        if before > SOUND_P99 {
            report.notes.push(format!("sends were slow before the {role} was; lower --rate"));
        }
        report.figure(format!("p99 of sends with a slow {role} over p99 before"), after / before);
        report.check(
            format!("a slow {role} raises the p99 of sends at most {MOST_RISE} times"),
            after / before <= MOST_RISE,
            format!("{after:.1} ms against {before:.1} ms; {slow} was slow, and {leader} led"),
        );
    }
    session.audit(report).await;
    Ok(())
}

async fn node_that(leads: bool, cluster: &Cluster) -> Result<String> {
    let leader = cluster.leader(0, 0).await?;
    nodes(0).into_iter().find(|node| (*node == leader) == leads).context("an unknown node leads")
}
