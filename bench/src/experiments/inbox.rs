//! The inbox and the badge are worked out when asked for, so they cost more with more chats.

use anyhow::Result;
use serde_json::Value;

use super::harness::batch::fill;
use super::harness::timing::{Stopwatch, at_most, latency, ratio};
use super::harness::{Options, chat};
use crate::Failure;
use crate::http::{Call, Connection};
use crate::report::Report;
use crate::workload::PAGE;

const ROUNDS: usize = 100;

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.dev(1, &["--set=cache.ttl=0s"]).await?;
    let few = options.count(1_000).max(PAGE as usize);
    report.setting("chats", format!("few {few}, many {}", 10 * few));
    let users = [
        ("few", few, "first page, few chats", "badge, few chats"),
        ("many", 10 * few, "first page, many chats", "badge, many chats"),
    ];
    let mut connection = rig.proxy(0).connection();
    for (user, chats, ..) in users {
        fill("filling", rig.proxy(0), 1..chats, |batch, n| {
            batch.send(format_args!("dm:c{n},{user}"), format_args!("c{n}"));
        })
        .await?;
        chat::send(&mut connection, &format!("dm:c0,{user}"), "c0").await?;
    }

    let watch = Stopwatch::start();
    for _ in 0..ROUNDS {
        for (user, chats, page_label, badge_label) in users {
            watch.time(page_label, first_page(&mut connection, user)).await?;
            watch.time(badge_label, badge(&mut connection, user, chats)).await?;
        }
    }
    watch.finish(report);
    for call in ["first page", "badge"] {
        let (few, many) = (format!("{call}, few chats"), format!("{call}, many chats"));
        at_most(report, &format!("{few}: median, ms"), latency(report, &few)?.p50, 10.0);
        at_most(report, &format!("{many} over few"), ratio(report, &many, &few)?, 10.0);
    }
    Ok(())
}

async fn first_page(connection: &mut Connection, user: &str) -> Result<(), Failure> {
    let path = format!("/v1/users/{user}/chats");
    let inbox: Value = connection.call(Call::get(&path)).await?.json()?;
    let rows = inbox["chats"].as_array().map_or(&[][..], Vec::as_slice);
    let is_right = rows.len() as u64 == PAGE
        && rows[0]["chat"] == format!("dm:c0,{user}")
        && rows.iter().all(|row| row["unread"] == 1);
    let wrong = || Failure::Wrong("not a full page of unread chats, newest first".to_owned());
    is_right.then_some(()).ok_or_else(wrong)
}

async fn badge(connection: &mut Connection, user: &str, chats: usize) -> Result<(), Failure> {
    let reply = connection.call(Call::get(&format!("/v1/users/{user}/unread"))).await?;
    chat::expect(&reply, "unread", chats).and(chat::expect(&reply, "chats", chats))
}
