//! Keeps the node's memtables within their budget, and what a restart would replay within the
//! same, by flushing the shard that has the most.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::Damage;
use tokio::time::{sleep, timeout};

use super::blocking::blocking;
use crate::shard::Replicas;
use crate::store::{Budget, Store};

const ROUND: Duration = Duration::from_millis(50);
/// Rewrites cost the memtable nothing, but a restart has to replay them: about a second's worth.
const MOST_UNFLUSHED_ROWS: u64 = 1_000_000;

type Measure = fn(&Store) -> u64;

pub struct Flusher<'a> {
    pub replicas: &'a Replicas,
    pub budget: &'a Budget,
    pub budget_bytes: u64,
}

impl Flusher<'_> {
    pub async fn run(self) -> Result<Infallible, Damage> {
        loop {
            let fullest =
                |excess: Measure| self.replicas.all().max_by_key(|r| excess(r.data.store()));
            match self.measure().and_then(fullest) {
                None => {
                    sleep(ROUND).await;
                    self.budget.wait_for_use().await;
                }
                Some(replica) => {
                    let flushing = blocking(&replica.data, |data| data.store().flush());
                    let mut flushing = std::pin::pin!(flushing);
                    // Writes go on meanwhile, and must be held back if they outrun the flush.
                    while timeout(ROUND, &mut flushing).await.ok().transpose()?.is_none() {
                        self.measure();
                    }
                }
            }
        }
    }

    /// Notes whether the memtables are over their budget, and returns what a flush should lower.
    fn measure(&self) -> Option<Measure> {
        let (mut bytes, mut rows, mut log) = (0, 0, 0);
        for replica in self.replicas.all() {
            let store = replica.data.store();
            bytes += store.memtable_bytes();
            rows += store.unflushed_rows();
            log += store.unflushed_log();
        }
        self.budget.set_exceeded(bytes > self.budget_bytes);
        let half = self.budget_bytes / 2;
        if bytes > half {
            Some(Store::memtable_bytes)
        } else if log > half {
            Some(Store::unflushed_log)
        } else {
            (rows > MOST_UNFLUSHED_ROWS).then_some(Store::unflushed_rows)
        }
    }
}
