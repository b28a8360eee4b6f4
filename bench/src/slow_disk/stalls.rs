//! The first part of `run slow-disk`: what hedged reads are for. One node's disk stalls now and
//! then, and the same reads are timed with hedging and without.

use std::time::Duration;

use anyhow::{Context, Result};

use super::options::Options;
use super::setup::{NODE_SETTINGS, SHARDS, prepare, start_proxy};
use crate::cluster::proxy;
use crate::http::Consistency;
use crate::load::{Pace, Plan, Until};
use crate::report::Report;
use crate::workload::{KidokuStore, Workload};

const HEDGES_SENT: &str = r#"kidoku_hedges_total{result="sent"}"#;
/// Longer than the longest stall.
const STALLS_END: Duration = Duration::from_secs(4);
const LEAST_GAIN: f64 = 20.0;
const MOST_EXTRA_READS: f64 = 0.05;

pub async fn measure(options: &Options, report: &mut Report) -> Result<()> {
    let mut cluster = options.cluster(SHARDS)?;
    let mut session = prepare(&mut cluster, &NODE_SETTINGS, 256).await?;
    let slow = cluster.leader(0, 0).await?;
    let plan = Plan {
        pace: Pace::Fixed(options.rate),
        warm_up: Duration::from_secs(2),
        until: Until::Elapsed(options.duration),
    };
    let offered = options.rate * (plan.warm_up + options.duration).as_secs_f64();
    let (mut tails, mut extra) = (Vec::new(), 0.0);
    for (phase, hedge) in [("hedged", true), ("not hedged", false)] {
        if !hedge {
            cluster.kill(&proxy(0))?;
            start_proxy(&mut cluster, false)?;
            cluster.wait_until_healthy().await?;
            session
                .reconnect(|dataset, count| KidokuStore::many(&cluster.proxies[0], dataset, count));
        }
        cluster.set_fault(&slow, &format!("slow {}", options.stalled))?;
        let before = cluster.metric(0, HEDGES_SENT).await?;
        let measured = session.measure(Workload::Unread, Consistency::Cached, plan.clone()).await?;
        cluster.set_fault(&slow, "well")?;
        tokio::time::sleep(STALLS_END).await;
        extra += (cluster.metric(0, HEDGES_SENT).await? - before) / offered;
        let latency = measured.first().and_then(|reads| reads.latency_ms);
        tails.push(latency.context("no read succeeded")?.p999);
        report.phase(phase, measured);
    }
    let gain = tails[1] / tails[0];
    report.figure("p99.9 without hedging over p99.9 with it", gain);
    report.figure("extra reads, %", 100.0 * extra);
    let detail = format!("{:.1} ms against {:.1} ms", tails[0], tails[1]);
    report.check(format!("hedging cuts p99.9 {LEAST_GAIN} times"), gain >= LEAST_GAIN, detail);
    let name = format!("it costs at most {}% more reads", 100.0 * MOST_EXTRA_READS);
    report.check(name, extra <= MOST_EXTRA_READS, format!("{:.2}%", 100.0 * extra));
    Ok(())
}
