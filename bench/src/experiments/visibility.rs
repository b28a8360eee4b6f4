//! How long one proxy's cache goes on serving what a write through another has made old.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use super::harness::rig::Topology;
use super::harness::timing::{Stopwatch, at_most, latency};
use super::harness::{Options, chat, traffic};
use crate::Failure;
use crate::http::{Call, Connection};
use crate::load::Pace;
use crate::report::Report;

const OTHER_SENDS_PER_SECOND: f64 = 1_000.0;
/// Enough to fall on every shard.
const CHATS: usize = 16;
const GIVE_UP_AFTER: Duration = Duration::from_secs(5);
const SEEN: &str = "from a write's answer until the other proxy shows it";

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.separate_processes(Topology { proxies: 2, ..Topology::SINGLE }, &[]).await?;
    let (mut writer, mut reader) = (rig.proxy(0).connection(), rig.proxy(1).connection());
    let rate = options.rate(OTHER_SENDS_PER_SECOND);
    report.setting("other sends", format!("{rate}/s"));

    let watch = Stopwatch::start();
    let probes = async {
        for round in 0..options.count(2_000) {
            let (chat, unread) = (format!("dm:a,b{}", round % CHATS), round / CHATS);
            let path = format!("/v1/chats/{chat}/members/b{}", round % CHATS);
            poll(&mut reader, &path, unread, true).await.context("cannot warm the cache")?;
            chat::send(&mut writer, &chat, "a").await?;
            watch.time(SEEN, poll(&mut reader, &path, unread + 1, false)).await?;
        }
        Ok(())
    };
    let mut others = traffic::over(rig.proxy(0), 2_000, 16);
    let load = async |plan| traffic::sends(&mut others, plan).await;
    let (measured, ()) = traffic::beside(Pace::Fixed(rate), load, probes).await?;
    watch.finish(report);
    report.phase("meanwhile", measured);
    at_most(report, "p99 until a write is visible, ms", latency(report, SEEN)?.p99, 20.0);
    Ok(())
}

/// Asks for a cached count until it is `unread`. One less is old; any other is wrong.
async fn poll(
    connection: &mut Connection,
    path: &str,
    unread: usize,
    must_hit: bool,
) -> Result<(), Failure> {
    let deadline = Instant::now() + GIVE_UP_AFTER;
    while Instant::now() < deadline {
        let reply = connection.call(Call::get(path)).await?;
        if !must_hit && reply.json::<Value>()?["unread"] == unread - 1 {
            continue;
        }
        chat::expect(&reply, "unread", unread)?;
        if !must_hit || reply.header("kidoku-cache") == Some("hit") {
            return Ok(());
        }
    }
    Err(Failure::Error(format!("the cache did not have {unread} unread within {GIVE_UP_AFTER:?}")))
}
