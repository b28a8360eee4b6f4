//! The calls that may have a great deal to count, and how much they delay the shard's other chats.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::chats::{HUGE, ROUNDS, member};
use crate::Failure;
use crate::experiments::harness::batch::fill;
use crate::experiments::harness::timing::{Stopwatch, at_most, latency};
use crate::experiments::harness::{chat, traffic};
use crate::http::Target;
use crate::load::Pace;
use crate::report::Report;

const OTHER_SENDS_PER_SECOND: f64 = 500.0;
/// Enough that a send waits for the server, and not for a free connection.
const OTHER_CONNECTIONS: usize = 128;
/// A send that waits this long was stalled.
const STALL_MS: f64 = 100.0;
/// The other chat is watched for this long before and after, so that sends overlap even a quick call.
const MARGIN: Duration = Duration::from_millis(50);

pub async fn run(target: &Target, ids: &[u64], unsends: usize, report: &mut Report) -> Result<()> {
    let (mut connection, reader, middle) = (target.connection(), member(ROUNDS + 1), ids.len() / 2);
    let quiet = async {
        sleep(Duration::from_millis(500)).await;
        Ok(())
    };
    watched(target, "nothing else", quiet, report).await?;

    let unread = ids.len() - middle;
    let read = chat::read(&mut connection, HUGE, &reader, Some(ids[middle - 1]), unread);
    judge(target, "a read into the middle", read, report).await?;

    // Half of them are below what the reader has read, and half above.
    let around = middle - unsends / 2..middle + unsends / 2;
    fill("unsending", target, around, |batch, n| batch.unsend(HUGE, ids[n])).await?;
    let count = chat::count(&mut connection, HUGE, &reader, unread - unsends / 2);
    judge(target, "the first count after the unsends", count, report).await?;
    let (next, unread) = (middle + unsends / 2, unread - unsends / 2 - 1);
    let read = chat::read(&mut connection, HUGE, &reader, Some(ids[next]), unread);
    judge(target, "the first read after the unsends", read, report).await
}

async fn judge(
    target: &Target,
    name: &'static str,
    call: impl Future<Output = Result<(), Failure>>,
    report: &mut Report,
) -> Result<()> {
    let watch = Stopwatch::start();
    let longest = watched(target, name, watch.time(name, call), report).await?;
    watch.finish(report);
    report.figure(format!("{name}, ms"), latency(report, name)?.max);
    at_most(report, &format!("longest send to another chat during {name}, ms"), longest, STALL_MS);
    Ok(())
}

/// Returns the longest that a send to another chat took meanwhile, in milliseconds.
async fn watched(
    target: &Target,
    name: &str,
    work: impl Future<Output = Result<()>>,
    report: &mut Report,
) -> Result<f64> {
    let mut other = traffic::over(target, 1, OTHER_CONNECTIONS);
    let load = async |plan| traffic::sends(&mut other, plan).await;
    let work = async {
        sleep(MARGIN).await;
        work.await?;
        sleep(MARGIN).await;
        Ok(())
    };
    let (measured, ()) = traffic::beside(Pace::Fixed(OTHER_SENDS_PER_SECOND), load, work).await?;
    let longest = measured.first().and_then(|row| row.latency_ms).map_or(f64::NAN, |ms| ms.max);
    report.phase(&format!("another chat, during {name}"), measured);
    Ok(longest)
}
