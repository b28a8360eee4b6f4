//! The everyday calls in the huge chat, taking turns with the same calls in small ones.

use anyhow::Result;

use super::{HUGE, ROUNDS, SENDER, SMALL, member, small_chat};
use crate::experiments::chat;
use crate::experiments::timing::{Stopwatch, at_most, ratio};
use crate::http::{Connection, Target};
use crate::report::Report;
use crate::workload::PAGE;

type Labels = [&'static str; 5];

const IN_HUGE: Labels = ["send, huge", "count, huge", "page, huge", "read, huge", "unsend, huge"];
const IN_SMALL: Labels =
    ["send, small", "count, small", "page, small", "read, small", "unsend, small"];
const DEEP: &str = "page, huge, deep";

pub async fn run(target: &Target, ids: &[u64], report: &mut Report) -> Result<()> {
    // A small chat for each round, so that on both sides the reader has everything unread.
    let mut small = Vec::new();
    for number in 0..ROUNDS {
        let chat = format!("small{number}");
        small.push((small_chat(target, &chat, SMALL).await?, chat));
    }
    let (mut connection, mut random) = (target.connection(), fastrand::Rng::with_seed(1));
    let watch = Stopwatch::start();
    for (number, (small_ids, chat)) in small.iter().enumerate() {
        let mut sides = [(IN_SMALL, &**chat, 0, &**small_ids), (IN_HUGE, HUGE, number + 1, ids)];
        // What came just before a call colours its time, so neither side always goes first.
        sides.rotate_left(number % 2);
        for (labels, chat, reader, ids) in sides {
            round(&mut connection, &watch, labels, chat, &member(reader), ids).await?;
        }
        let at = random.usize(SMALL..ids.len() / 2);
        watch.time(DEEP, chat::page(&mut connection, HUGE, Some(ids[at]), &ids[..at])).await?;
    }
    watch.finish(report);
    for (huge, small) in IN_HUGE.into_iter().zip(IN_SMALL) {
        at_most(report, &format!("{huge} over small"), ratio(report, huge, small)?, 1.5);
    }
    at_most(report, "a deep page over the newest", ratio(report, DEEP, IN_HUGE[2])?, 2.0);
    Ok(())
}

/// Unsends what it sent, so the chat ends with the messages that it began with.
async fn round(
    connection: &mut Connection,
    watch: &Stopwatch,
    [send, count, page, read, unsend]: Labels,
    chat: &str,
    reader: &str,
    ids: &[u64],
) -> Result<()> {
    let id = watch.time(send, chat::send(connection, chat, SENDER)).await?;
    let newest = [&ids[ids.len() - PAGE as usize..], &[id]].concat();
    watch.time(count, chat::count(connection, chat, reader, ids.len() + 1)).await?;
    watch.time(page, chat::page(connection, chat, None, &newest)).await?;
    watch.time(read, chat::read(connection, chat, reader, None, 0)).await?;
    watch.time(unsend, chat::unsend(connection, chat, id)).await
}
