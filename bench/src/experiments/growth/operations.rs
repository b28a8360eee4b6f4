//! The everyday calls in the huge chat, taking turns with the same calls in small ones.

use anyhow::Result;

use super::chats::{HUGE, ROUNDS, SENDER, SMALL, member, small_chat};
use crate::experiments::harness::chat;
use crate::experiments::harness::timing::{Stopwatch, at_most, ratio};
use crate::http::{Connection, Target};
use crate::report::Report;

type Labels = [&'static str; 5];

const IN_HUGE: Labels = ["send, huge", "count, huge", "page, huge", "read, huge", "unsend, huge"];
const IN_SMALL: Labels =
    ["send, small", "count, small", "page, small", "read, small", "unsend, small"];
const DEEP: &str = "page, huge, deep";
/// The small chats were just written, and lie in memory. A first call about an old row waits for
/// the disk instead, whatever the size of its chat, so it is timed apart and then repeated.
const COLD_COUNT: &str = "count, huge, from disk";
const COLD_DEEP: &str = "page, huge, deep, from disk";

struct Side<'a> {
    labels: Labels,
    chat: &'a str,
    reader: String,
    ids: &'a mut Vec<u64>,
}

/// Unsends what it sends, so the huge chat ends with the messages that it began with.
pub async fn run(target: &Target, ids: &mut Vec<u64>, report: &mut Report) -> Result<()> {
    // A small chat for each round, so that on both sides the reader has everything unread.
    let mut small = Vec::new();
    for number in 0..ROUNDS {
        let chat = format!("small{number}");
        small.push((small_chat(target, &chat, SMALL).await?, chat));
    }
    let (mut connection, mut random) = (target.connection(), fastrand::Rng::with_seed(1));
    let watch = Stopwatch::start();
    for (round, small) in small.iter_mut().enumerate() {
        let reader = member(round + 1);
        watch.time(COLD_COUNT, chat::count(&mut connection, HUGE, &reader, ids.len())).await?;
        for side in sides(round, small, ids) {
            side.send_and_read(&mut connection, &watch).await?;
        }
        let at = random.usize(SMALL..ids.len() / 2);
        for label in [COLD_DEEP, DEEP] {
            watch.time(label, chat::page(&mut connection, HUGE, Some(ids[at]), &ids[..at])).await?;
        }
    }
    // Last, or the counts in the huge chat would follow hundreds of unsends, and the others none.
    for (round, small) in small.iter_mut().enumerate() {
        for Side { labels: [.., unsend], chat, ids, .. } in sides(round, small, ids) {
            if let Some(id) = ids.pop() {
                watch.time(unsend, chat::unsend(&mut connection, chat, id)).await?;
            }
        }
    }
    watch.finish(report);
    for (huge, small) in IN_HUGE.into_iter().zip(IN_SMALL) {
        at_most(report, &format!("{huge} over small"), ratio(report, huge, small)?, 1.5);
    }
    at_most(report, "a deep page over the newest", ratio(report, DEEP, IN_HUGE[2])?, 2.0);
    report.figure("a count from disk over a small chat's", ratio(report, COLD_COUNT, IN_SMALL[1])?);
    report.figure("a deep page from disk over the newest", ratio(report, COLD_DEEP, IN_HUGE[2])?);
    Ok(())
}

/// What came just before a call affects its time, so neither side always goes first.
fn sides<'a>(
    round: usize,
    (ids, chat): &'a mut (Vec<u64>, String),
    huge: &'a mut Vec<u64>,
) -> [Side<'a>; 2] {
    let mut sides = [
        Side { labels: IN_SMALL, chat, reader: member(0), ids },
        Side { labels: IN_HUGE, chat: HUGE, reader: member(round + 1), ids: huge },
    ];
    sides.rotate_left(round % 2);
    sides
}

impl Side<'_> {
    async fn send_and_read(self, connection: &mut Connection, watch: &Stopwatch) -> Result<()> {
        let Self { labels: [send, count, page, read, _], chat, reader, ids } = self;
        ids.push(watch.time(send, chat::send(connection, chat, SENDER)).await?);
        watch.time(count, chat::count(connection, chat, &reader, ids.len())).await?;
        watch.time(page, chat::page(connection, chat, None, ids)).await?;
        watch.time(read, chat::read(connection, chat, &reader, None, 0)).await
    }
}
