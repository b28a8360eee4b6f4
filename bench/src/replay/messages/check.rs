//! Compares every chat's length and every member's unread count with the log's own tally.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Chat, Log};
use crate::http::{Call, Connection, Target, segment};
use crate::load::each;
use crate::report::{Report, grouped};

const MISMATCHES_SHOWN: usize = 5;

/// One number that the server must give.
struct Count<'a> {
    chat: &'a Chat,
    /// Whose unread this is; without one it is the chat's number of messages.
    user: Option<&'a str>,
    expected: u64,
    found: Option<u64>,
}

/// Asks again for counts that differ, until `settle` has passed without one coming right.
pub async fn check(
    log: &Log,
    target: &Target,
    connections: usize,
    settle: Duration,
    report: &mut Report,
) -> Result<()> {
    let mut wrong: Vec<_> = log.chats.iter().flat_map(counts).collect();
    let total = grouped(wrong.len() as u64);
    let mut connections = target.connections(connections);
    let mut last_progress = Instant::now();
    loop {
        let before = wrong.len();
        let answers = each("checking counts", &mut connections, wrong.into_iter(), ask);
        wrong = answers.await.with_context(|| format!("cannot check {target}"))?;
        wrong.retain(|count| count.found != Some(count.expected));
        if wrong.len() < before {
            last_progress = Instant::now();
        }
        if wrong.is_empty() || last_progress.elapsed() >= settle {
            break;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }

    wrong.sort_by_key(|count| (&count.chat.name, count.user));
    let detail = if wrong.is_empty() {
        format!("all {total} match")
    } else {
        let shown: Vec<_> = wrong.iter().take(MISMATCHES_SHOWN).map(Count::describe).collect();
        format!("{} of {total} differ: {}", grouped(wrong.len() as u64), shown.join("; "))
    };
    report.check(format!("message and unread counts at {target}"), wrong.is_empty(), detail);
    Ok(())
}

/// `None` if there is no such chat.
pub async fn message_count(connection: &mut Connection, chat: &Chat) -> Result<Option<u64>> {
    fetch(connection, &format!("/v1/chats/{}", segment(&chat.name)), "message_count").await
}

fn counts(chat: &Chat) -> impl Iterator<Item = Count<'_>> {
    let unread = chat.unread().into_iter().map(|(user, unread)| (Some(user), unread));
    let all = unread.chain([(None, chat.messages.len() as u64)]);
    all.map(move |(user, expected)| Count { chat, user, expected, found: None })
}

async fn ask<'a>(connection: &mut Connection, count: Count<'a>) -> Result<Count<'a>> {
    let found = match count.user {
        None => message_count(connection, count.chat).await?,
        Some(user) => {
            let path = format!("/v1/chats/{}/members/{}", segment(&count.chat.name), segment(user));
            fetch(connection, &path, "unread").await?
        }
    };
    Ok(Count { found, ..count })
}

async fn fetch(connection: &mut Connection, path: &str, field: &str) -> Result<Option<u64>> {
    let context = || format!("GET {path}");
    let reply =
        connection.call_with_retries(Call::get(path).fresh()).await.with_context(context)?;
    if reply.status == 404 {
        return Ok(None);
    }
    let number = reply.json::<Value>().with_context(context)?[field].as_u64();
    number.map(Some).with_context(|| format!("GET {path}: the reply has no number `{field}`"))
}

impl Count<'_> {
    fn describe(&self) -> String {
        let (chat, expected) = (&self.chat.name, self.expected);
        match (self.user, self.found) {
            (Some(user), Some(found)) => {
                format!("{user:?} has {found} unread in {chat:?}, not {expected}")
            }
            (Some(user), None) => format!("{user:?} is not in {chat:?}"),
            (None, Some(found)) => format!("{chat:?} has {found} messages, not {expected}"),
            (None, None) => format!("{chat:?} does not exist"),
        }
    }
}
