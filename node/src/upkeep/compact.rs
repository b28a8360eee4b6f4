//! Decides when each shard's tree is compacted, and how far. One compaction runs at a time.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::Damage;
use tokio::time::{Instant, sleep};

use super::blocking::blocking;
use crate::shard::Replicas;
use crate::store::Compaction;

const ROUND: Duration = Duration::from_millis(500);
/// A node that has had no write for this long has time to compact early.
const IDLE_AFTER: Duration = Duration::from_secs(2);
/// Bounds how long removed text can remain in table files.
const COMPACT_ALL_EVERY: Duration = Duration::from_secs(24 * 3_600);
/// A tree is rewritten at once when it holds this many deletions, and they are a third of it.
const MANY_DELETIONS: u64 = 50_000;

pub async fn run(replicas: &Replicas) -> Result<Infallible, Damage> {
    let (mut compacted_all, mut written, mut applied) = (Instant::now(), Instant::now(), 0);
    loop {
        let is_daily = compacted_all.elapsed() > COMPACT_ALL_EVERY;
        if is_daily {
            compacted_all = Instant::now();
        }
        let (mut is_busy, mut has_time_passed) = (false, true);
        for replica in replicas.all() {
            // Only a sleep or a compaction takes long enough to look at every shard again.
            if has_time_passed {
                let indexes = replicas.all().map(|each| each.data.view().index());
                if std::mem::replace(&mut applied, indexes.sum::<u64>()) != applied {
                    written = Instant::now();
                }
            }
            let (deletions, entries) = replica.data.store().tree().deletions_and_entries();
            let extent = if is_daily || (deletions > MANY_DELETIONS && 3 * deletions > entries) {
                Compaction::Everything
            } else if written.elapsed() > IDLE_AFTER {
                Compaction::Early
            } else {
                Compaction::Due
            };
            has_time_passed =
                blocking(&replica.data, move |data| data.store().compact(extent)).await?;
            // A reader's view can keep deletions alive through a rewrite, so that one is not rushed.
            is_busy |= has_time_passed && extent != Compaction::Everything;
        }
        if !is_busy {
            sleep(ROUND).await;
        }
    }
}
