//! Pages of chats whose past could slow a scan down, each against a new chat with no such past.

use anyhow::Result;

use super::chats::{ROUNDS, SMALL, small_chat};
use crate::experiments::harness::batch::{fill, text};
use crate::experiments::harness::chat;
use crate::experiments::harness::timing::{Stopwatch, ratio};
use crate::http::Target;
use crate::report::Report;

/// `flushed` is a chat from before the fill, whose rows have long been in tables.
pub async fn run(
    target: &Target,
    flushed: &[u64],
    times: usize,
    report: &mut Report,
) -> Result<()> {
    let labels = ["page, after a flush", "page, before a flush"];
    compare(target, "flushed", flushed, labels, report).await?;

    let ids = small_chat(target, "rewritten", SMALL).await?;
    let path = format!("/v1/chats/rewritten/messages/{}", ids[SMALL - 10]);
    fill("rewriting", target, 0..times, |batch, _| {
        batch.push("PATCH", &path, format_args!(r#"{{"body":"{}"}}"#, text()));
    })
    .await?;
    let labels = ["page, one row rewritten", "page, no row rewritten"];
    compare(target, "rewritten", &ids, labels, report).await?;

    // The oldest stays, so every unsent message lies between it and the chat's newest end.
    let ids = small_chat(target, "emptied", times).await?;
    fill("unsending", target, 1..times, |batch, n| batch.unsend("emptied", ids[n])).await?;
    let labels = ["page, all but one unsent", "page, only one ever sent"];
    compare(target, "emptied", &ids[..1], labels, report).await
}

async fn compare(
    target: &Target,
    chat: &str,
    ids: &[u64],
    [label, twin_label]: [&'static str; 2],
    report: &mut Report,
) -> Result<()> {
    let twin = format!("{chat}-twin");
    let twin_ids = small_chat(target, &twin, ids.len()).await?;
    let (mut connection, watch) = (target.connection(), Stopwatch::start());
    for _ in 0..ROUNDS {
        watch.time(label, chat::page(&mut connection, chat, None, ids)).await?;
        watch.time(twin_label, chat::page(&mut connection, &twin, None, &twin_ids)).await?;
    }
    watch.finish(report);
    let ratio = ratio(report, label, twin_label)?;
    report.figure(format!("{label} over its twin"), ratio);
    let detail = format!("{ratio:.2}; the target is within 1.5 times, either way");
    report.check(format!("{label} over its twin"), ratio.max(1.0 / ratio) <= 1.5, detail);
    Ok(())
}
