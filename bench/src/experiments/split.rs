//! For how long a split holds up a shard's writes, and whether that grows with the shard.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use super::harness::batch::fill;
use super::harness::rig::Topology;
use super::harness::timing::at_most;
use super::harness::{Options, traffic};
use crate::http::Call;
use crate::load::Pace;
use crate::report::Report;

const MESSAGES: [usize; 2] = [100_000, 10_000_000];
const CHATS: usize = 2_000;
const CONNECTIONS: usize = 64;
const SENDS_PER_SECOND: f64 = 1_000.0;
/// The sends go on for this long before the command, and after it.
const MARGIN: Duration = Duration::from_secs(1);

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let small = pause(options, options.count(MESSAGES[0]), report).await?;
    let large = pause(options, options.count(MESSAGES[1]), report).await?;
    at_most(report, "the longest send across the larger split, ms", large, 1_000.0);
    at_most(report, "that over the smaller's", large / small, 2.0);
    Ok(())
}

/// Returns the longest send, in milliseconds.
async fn pause(options: &Options, messages: usize, report: &mut Report) -> Result<f64> {
    let rig = options.separate_processes(Topology { shards: 1, ..Topology::SINGLE }, &[]).await?;
    let chat = |number| format!("dm:a,b{}", number % CHATS);
    fill("sending", rig.proxy(0), 0..messages, |batch, n| batch.send(chat(n), "a")).await?;

    let mut load = traffic::over(rig.proxy(0), CHATS, CONNECTIONS);
    let split = async {
        sleep(MARGIN).await;
        let output = tokio::process::Command::from(rig.operator(&["shards", "2"])).output().await?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        sleep(MARGIN).await;
        Ok(())
    };
    let sends = async |plan| traffic::sends(&mut load, plan).await;
    let (rows, ()) = traffic::beside(Pace::Fixed(SENDS_PER_SECOND), sends, split).await?;
    let longest = rows.iter().filter_map(|row| row.latency_ms).map(|it| it.max).fold(0.0, f64::max);
    report.phase(&format!("splitting {messages} messages"), rows);
    load.audit(report).await;

    let (mut http, mut unread) = (rig.proxy(0).connection(), 0);
    for chat in 0..CHATS.min(messages) {
        let path = format!("/v1/chats/dm:a,b{chat}/members/b{chat}");
        let member: Value = http.call(Call::get(&path).fresh()).await?.json()?;
        unread += member["unread"].as_u64().unwrap_or_default();
    }
    let name = format!("the halves hold all {messages} messages");
    report.check(name, unread == messages as u64, format!("{unread} are unread"));
    Ok(longest)
}
