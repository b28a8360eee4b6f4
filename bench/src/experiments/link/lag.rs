//! Replication lag as a user meets it: from a write's answer here until it can be read there.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;

use crate::experiments::harness::rig::Rig;
use crate::experiments::harness::timing::{Stopwatch, at_least, at_most, latency, plan};
use crate::experiments::harness::{Options, chat, traffic};
use crate::http::Call;
use crate::load::Pace;
use crate::report::{Report, throughput};

const PROBES: usize = 8;
const LAG: &str = "half load: replication lag";

pub async fn run(options: &Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let mut senders = traffic::over(rig.proxy(0), options.count(2_000), 64);
    let peak = traffic::sends(&mut senders, plan(Pace::Closed, 0.3, options.seconds(1.5))).await?;
    let half = (throughput(&peak) / 2.0).max(1.0);
    report.phase("peak load", peak);
    traffic::confirmed(rig.proxy(0)).await?;

    let watch = Stopwatch::start();
    let end = Instant::now() + Duration::from_secs_f64(options.seconds(3.0));
    let probes = try_join_all((0..PROBES).map(|number| probe(rig, number, end, &watch)));
    let load = async |plan| traffic::sends(&mut senders, plan).await;
    let (measured, _) = traffic::beside(Pace::Fixed(half), load, probes).await?;
    at_least(report, "share of half the peak that was sent", throughput(&measured) / half, 0.95);
    report.phase("half load", measured);
    watch.finish(report);
    at_most(report, "p99 of replication lag, ms", latency(report, LAG)?.p99, 50.0);
    Ok(())
}

async fn probe(rig: &Rig, number: usize, end: Instant, watch: &Stopwatch) -> Result<()> {
    let (mut here, mut there) = (rig.proxy(0).connection(), rig.proxy(1).connection());
    let chat = format!("dm:probe{number},z");
    let (path, mut sent) = (format!("/v1/chats/{chat}"), 0);
    while Instant::now() < end {
        let reply = chat::post(&mut here, &chat, "z").await?;
        let token = reply.success()?.header("kidoku-token").context("a send gave no token")?;
        sent += 1;
        let headers = [("kidoku-token", token)];
        let read = async {
            let reply = there.call(Call::get(&path).headers(&headers)).await?;
            chat::expect(&reply, "message_count", sent)
        };
        watch.time(LAG, read).await?;
    }
    Ok(())
}
