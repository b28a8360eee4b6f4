//! Messages pile up behind a cut link. They must wait on disk, and cross faster than they came.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::DELAY;
use crate::experiments::batch::{Batch, fill};
use crate::experiments::rig::Shape;
use crate::experiments::timing::{at_least, at_most};
use crate::experiments::{Options, chat, traffic};
use crate::http::Call;
use crate::report::Report;

const CHATS: usize = 200;
/// Small enough to be full early, so that any later growth is the backlog's.
const BUDGETS: [&str; 2] = ["storage.memtables=48MiB", "storage.block_cache=16MiB"];

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.apart(Shape::PAIR, &[&[DELAY][..], &BUDGETS].concat()).await?;
    let (target, each_chat) = (rig.proxy(0), options.count(1_000_000 / CHATS));
    let (mut admin, messages) = (target.connection(), each_chat * CHATS);
    report.setting("backlog", messages);
    traffic::confirmed(target).await?;
    admin.call(Call::put("/v1/admin/link", r#"{"state":"cut"}"#)).await?.success()?;

    let send = |batch: &mut Batch, n| batch.send(format_args!("dm:a,b{}", n % CHATS), "a");
    let began = Instant::now();
    fill("filling the backlog", target, 0..messages / 3, send).await?;
    let early = rig.usage_of("tokyo-node0")?.peak_megabytes;
    fill("filling the backlog", target, messages / 3..messages, send).await?;
    let written = messages as f64 / began.elapsed().as_secs_f64();
    let pending = traffic::link(target).await?["pending"].as_u64().unwrap_or(0);
    ensure!(pending >= messages as u64, "only {pending} of {messages} messages are pending");

    let began = Instant::now();
    admin.call(Call::put("/v1/admin/link", r#"{"state":"up"}"#)).await?.success()?;
    traffic::confirmed(target).await?;
    let caught_up = messages as f64 / began.elapsed().as_secs_f64();
    report.figure("messages written a second, behind the cut", written);
    report.figure("messages caught up a second", caught_up);
    at_least(report, "catching up over writing", caught_up / written, 1.0);

    report.figure("sender's peak memory at a third of the backlog, MB", early);
    for (side, node) in [("sender", "tokyo-node0"), ("receiver", "osaka-node0")] {
        let peak = rig.usage_of(node)?.peak_megabytes;
        report.figure(format!("{side}'s peak memory at the end, MB"), peak);
        at_most(report, &format!("{side}'s peak memory over that at a third"), peak / early, 1.5);
    }
    let mut there = rig.proxy(1).connection();
    for number in 0..CHATS {
        chat::holds(&mut there, &format!("dm:a,b{number}"), each_chat).await?;
    }
    Ok(())
}
