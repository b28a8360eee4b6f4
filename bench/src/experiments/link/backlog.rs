//! Messages pile up behind a cut link. They must wait on disk, and cross faster than they came.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::delay::DELAY;
use crate::experiments::harness::batch::{Batch, fill};
use crate::experiments::harness::rig::Topology;
use crate::experiments::harness::timing::{at_least, at_most};
use crate::experiments::harness::{Options, chat, traffic};
use crate::http::{Call, Target};
use crate::report::Report;

const CHATS: usize = 200;
/// Small enough to be full early, so that any later growth is the backlog's.
const BUDGETS: [&str; 2] = ["storage.memtables=48MiB", "storage.block_cache=16MiB"];
const NODES: [(&str, &str); 2] = [("sender", "tokyo-node0"), ("receiver", "osaka-node0")];

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig =
        options.separate_processes(Topology::PAIR, &[&[DELAY][..], &BUDGETS].concat()).await?;
    let each_chat = options.count(1_000_000 / CHATS);
    report.setting("backlog", each_chat * CHATS);
    // The same work on a smaller backlog shows what memory it takes whatever the size.
    let rehearsal = each_chat.div_ceil(3);
    pile_up_and_heal(rig.proxy(0), rehearsal * CHATS).await?;
    let early = NODES.map(|(_, node)| rig.usage_of(node));

    let (written, caught_up) = pile_up_and_heal(rig.proxy(0), each_chat * CHATS).await?;
    report.figure("messages written a second, behind the cut", written);
    report.figure("messages caught up a second", caught_up);
    at_least(report, "catching up over writing", caught_up / written, 1.0);
    for ((side, node), early) in NODES.into_iter().zip(early) {
        let (early, peak) = (early?.peak_megabytes, rig.usage_of(node)?.peak_megabytes);
        report.figure(format!("{side}'s peak memory, MB"), peak);
        let name = format!("{side}'s peak memory over that for a third of the backlog");
        at_most(report, &name, peak / early, 1.5);
    }
    let mut there = rig.proxy(1).connection();
    for number in 0..CHATS {
        chat::holds(&mut there, &format!("dm:a,b{number}"), rehearsal + each_chat).await?;
    }
    Ok(())
}

/// Returns the messages written a second, and then caught up a second.
async fn pile_up_and_heal(target: &Target, messages: usize) -> Result<(f64, f64)> {
    let mut admin = target.connection();
    traffic::confirmed(target).await?;
    admin.call(Call::put("/v1/admin/link", r#"{"state":"cut"}"#)).await?.success()?;

    let send = |batch: &mut Batch, n| batch.send(format_args!("dm:a,b{}", n % CHATS), "a");
    let began = Instant::now();
    fill("filling the backlog", target, 0..messages, send).await?;
    let written = messages as f64 / began.elapsed().as_secs_f64();
    let pending = traffic::link(target).await?["pending"].as_u64().unwrap_or(0);
    ensure!(pending >= messages as u64, "only {pending} of {messages} messages are pending");

    let began = Instant::now();
    let mut admin = target.connection();
    admin.call(Call::put("/v1/admin/link", r#"{"state":"up"}"#)).await?.success()?;
    traffic::confirmed(target).await?;
    Ok((written, messages as f64 / began.elapsed().as_secs_f64()))
}
