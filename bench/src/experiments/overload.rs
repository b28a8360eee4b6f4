//! Far more clients than the server needs to be busy, and then a node that answers none of them.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::sleep;

use super::harness::rig::Topology;
use super::harness::timing::{at_least, at_most, plan};
use super::harness::{Options, chat, traffic};
use crate::Failure;
use crate::http::{Connection, Target};
use crate::load::{self, Outcome, Pace, Worker};
use crate::report::{Report, throughput};

const FEW: usize = 64;
const CHATS: u64 = 2_000;
/// Shorter than the default, so that several deadlines pass in a short run.
const DEADLINE: Duration = Duration::from_secs(2);
/// Thousands of calls end together, and the proxy and the generator take them one by one.
const SLACK: Duration = Duration::from_millis(500);

struct Sender {
    connection: Connection,
    /// Of any call, however it ended.
    longest: Duration,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let deadline = format!("proxy.deadline={}", humantime::format_duration(DEADLINE));
    let rig = options.separate_processes(Topology::SINGLE, &[&deadline]).await?;
    let (target, many) = (rig.proxy(0), options.count(5_000).max(FEW));
    report.setting("connections", format!("few {FEW}, many {many}"));
    report.setting("deadline", humantime::format_duration(DEADLINE));

    let seconds = options.seconds(3.0);
    let (_, calm) =
        load::run("few", plan(Pace::Closed, 0.5, seconds), senders(target, FEW)).await?;
    let (mut crowd, crowded) =
        load::run("many", plan(Pace::Closed, 1.5, seconds), senders(target, many)).await?;
    let kept = throughput(&crowded) / throughput(&calm);
    report.phase("few connections", calm);
    report.phase("many connections", crowded);
    at_least(report, "sends a second, many connections over few", kept, 0.7);

    crowd.iter_mut().for_each(|sender| sender.longest = Duration::ZERO);
    rig.freeze("tokyo-node0")?;
    let memory = async {
        sleep(DEADLINE + SLACK).await;
        let early = rig.usage_of("tokyo-proxy0")?.megabytes;
        sleep(2 * DEADLINE).await;
        Ok((early, rig.usage_of("tokyo-proxy0")?.megabytes))
    };
    let load = async |plan| load::run("frozen", plan, crowd).await;
    let ((crowd, frozen), (early, late)) = traffic::beside(Pace::Closed, load, memory).await?;
    let acknowledged: u64 = frozen.iter().map(|measurement| measurement.operations).sum();
    report.phase("node frozen", frozen);
    report.figure("proxy's memory after one deadline, MB", early);
    report.figure("proxy's memory after three, MB", late);
    at_most(report, "proxy's memory, later over earlier", late / early, 1.2);
    let longest = crowd.iter().map(|sender| sender.longest).max().unwrap_or_default();
    at_most(report, "longest call, s", longest.as_secs_f64(), (DEADLINE + SLACK).as_secs_f64());
    at_most(report, "sends acknowledged without a node", acknowledged as f64, 0.0);
    Ok(())
}

fn senders(target: &Target, count: usize) -> Vec<Sender> {
    let sender = |connection: Connection| Sender {
        connection: connection.with_timeout(3 * DEADLINE),
        longest: Duration::ZERO,
    };
    target.connections(count).into_iter().map(sender).collect()
}

impl Worker for Sender {
    async fn step(&mut self, turn: u64) -> Outcome {
        let (chat, began) = (format!("dm:a,b{}", turn % CHATS), Instant::now());
        let reply = chat::post(&mut self.connection, &chat, "a").await;
        self.longest = self.longest.max(began.elapsed());
        let result = reply.and_then(|reply| match reply.status {
            429 | 503 => Err(Failure::Refused),
            _ => reply.success().map(|_| 1),
        });
        Outcome::new("send", result)
    }
}
