//! Whether anything gets slower or larger as one chat grows huge. All parts share one fill.
//!
//! Begin with [`run`], which takes the parts in the order that they depend on.

mod chats;
mod cold;
mod operations;
mod pages;
mod volume;
mod worst_cases;

use anyhow::{Result, ensure};

use super::harness::Options;
use crate::http::Call;
use crate::report::Report;
use chats::{HUGE, SENDER, SMALL, member, small_chat};

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (million, members) = (options.count(1_000_000).max(1_000), options.count(100_000));
    let members = members.max(1_000);
    report.setting("members", members);
    report.setting("messages", 10 * million);
    // One shard, so that every other chat shares the huge one's. No cache, which would answer even a
    // fresh page that is asked for again.
    let mut flags = vec!["--shards=1", "--set=cache.ttl=0s"];
    if options.scale < 1.0 {
        // A trial writes too little to fill the default memtables, and would see no flush.
        flags.push("--set=storage.memtables=4MiB");
    }
    let mut rig = options.dev(1, &flags).await?;
    let target = rig.proxy(0).clone();

    let flushed = small_chat(&target, "flushed", SMALL).await?;
    let ordinary = cold::make_ordinary_chats(&target).await?;
    let mut connection = target.connection();
    let names: Vec<_> = (1..members).map(member).chain([SENDER.to_owned()]).collect();
    for names in names.chunks(1_000) {
        let body = serde_json::json!({"members": names}).to_string();
        connection.call(Call::put(&format!("/v1/chats/{HUGE}"), &body)).await?.success()?;
    }
    let mut ids = volume::fill_and_restart(&mut rig, million, report).await?;
    cold::run(&target, &ordinary, &ids, report).await?;
    operations::run(&target, &mut ids, report).await?;
    worst_cases::run(&target, &ids, million, report).await?;
    ensure!(rig.metric("node_table_bytes").await? > 0.0, "the fill caused no flush");
    pages::run(&target, &flushed, million, report).await?;
    report.figure("peak memory since the restart, MB", rig.usage()?.peak_megabytes);
    Ok(())
}
