//! Merges each shard's flushes into its tree's levels. One such compaction runs at a time.
//! Each visit also sweeps the shard's memtable.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::Damage;
use tokio::time::Instant;

use super::blocking::blocking;
use super::rest::Rest;
use crate::shard::Replicas;
use crate::store::Compaction;

/// A node that has had no write for this long has time to compact early.
const IDLE_AFTER: Duration = Duration::from_secs(2);

pub async fn run(replicas: &Replicas) -> Result<Infallible, Damage> {
    let (mut written, mut applied) = (Instant::now(), 0);
    let mut rest = Rest::new(replicas);
    loop {
        let (mut is_busy, mut has_time_passed) = (false, true);
        for replica in replicas.all() {
            // Only a sleep or a compaction takes long enough to look at every shard again.
            if has_time_passed {
                let indexes = replicas.all().map(|each| each.data.view().index());
                if std::mem::replace(&mut applied, indexes.sum::<u64>()) != applied {
                    written = Instant::now();
                }
            }
            let is_idle = written.elapsed() > IDLE_AFTER;
            let extent = if is_idle { Compaction::Early } else { Compaction::Due };
            let compacting = blocking(&replica.data, move |data| {
                data.store().sweep();
                data.store().compact(extent)
            });
            has_time_passed = compacting.await?;
            is_busy |= has_time_passed;
        }
        if !is_busy {
            rest.take().await;
        }
    }
}
