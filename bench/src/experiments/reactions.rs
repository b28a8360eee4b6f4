//! Whether a page costs more when one of its messages has very many reactions or replies.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::harness::Options;
use super::harness::batch::fill;
use super::harness::timing::{Stopwatch, at_most, ratio};
use crate::Failure;
use crate::http::{Call, Connection, Target};
use crate::report::Report;
use crate::workload::PAGE;

const REACTION: &str = "like";
/// The members who take turns to reply. The first member, who wrote the page, is not among them.
const REPLIERS: usize = 1_000;

/// A group with one page of messages, the last of which has the reactions and the replies.
struct Group {
    name: &'static str,
    label: &'static str,
    reactions: usize,
    replies: usize,
}

#[derive(Deserialize)]
struct Page {
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    reactions: Value,
    #[serde(default)]
    thread: Value,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let many = options.count(100_000);
    report.setting("reactions, and replies", many);
    let rig = options.dev(1, &["--shards=1", "--set=cache.ttl=0s"]).await?;
    let groups = [
        Group { name: "quiet", label: "page, one reaction and reply", reactions: 1, replies: 1 },
        Group { name: "liked", label: "page, many reactions", reactions: many, replies: 1 },
        Group { name: "noisy", label: "page, many replies", reactions: 1, replies: many },
    ];
    // All pages are written first, so that any flush takes them all.
    let (target, mut roots) = (rig.proxy(0), Vec::new());
    for group in &groups {
        roots.push(group.write_page(target).await?);
    }
    for (group, root) in groups.iter().zip(roots) {
        group.respond(target, root).await?;
    }

    let (mut connection, watch) = (target.connection(), Stopwatch::start());
    for round in 0..options.count(1_500).max(150) {
        for group in groups.iter().cycle().skip(round % groups.len()).take(groups.len()) {
            watch.time(group.label, group.page(&mut connection)).await?;
        }
    }
    watch.finish(report);
    for Group { label, .. } in &groups[1..] {
        at_most(report, &format!("{label} over one"), ratio(report, label, groups[0].label)?, 1.2);
    }
    Ok(())
}

fn member(number: usize) -> String {
    format!("member{number}")
}

impl Group {
    /// Returns the id of the last message.
    async fn write_page(&self, target: &Target) -> Result<u64> {
        let members: Vec<_> = (0..self.reactions.max(1 + REPLIERS)).map(member).collect();
        let (mut connection, path) = (target.connection(), format!("/v1/chats/{}", self.name));
        for members in members.chunks(1_000) {
            let body = json!({"members": members}).to_string();
            connection.call(Call::put(&path, &body)).await?.success()?;
        }
        let ids = fill("", target, 0..PAGE as usize, |batch, _| batch.send(self.name, member(0)));
        ids.await?.pop().context("the sends were given no ids")
    }

    async fn respond(&self, target: &Target, root: u64) -> Result<()> {
        let path = format!("/v1/chats/{}/messages/{root}/reactions/{REACTION}", self.name);
        fill("reacting", target, 0..self.reactions, |batch, n| {
            batch.push("PUT", format_args!("{path}/{}", member(n)), "null");
        })
        .await?;
        let thread = format!("{}/threads/{root}", self.name);
        let replying = fill("replying", target, 0..self.replies, |batch, n| {
            batch.send(&thread, member(1 + n % REPLIERS));
        });
        replying.await.map(drop)
    }

    /// It is read for the root's author, who has reacted, follows the thread, and has read none of it.
    async fn page(&self, connection: &mut Connection) -> Result<(), Failure> {
        let (name, reader) = (self.name, member(0));
        let path = format!("/v1/chats/{name}/messages?include=reactions,thread&for={reader}");
        let Page { messages } = connection.call(Call::get(&path)).await?.json()?;
        let reactions = json!([{"reaction": REACTION, "count": self.reactions, "mine": true}]);
        let is_right = |root: &Message| {
            root.reactions == reactions
                && root.thread["count"] == self.replies
                && root.thread["unread"] == self.replies
        };
        if messages.len() as u64 != PAGE || !messages.last().is_some_and(is_right) {
            let why = format!("a page of {name} is short, or miscounts reactions or replies");
            return Err(Failure::Wrong(why));
        }
        Ok(())
    }
}
