//! Keeps the node's memtables within their budget, by flushing the fullest one.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::Damage;
use tokio::time::{sleep, timeout};

use super::blocking::blocking;
use crate::shard::Replicas;
use crate::store::MemtableBudget;

const ROUND: Duration = Duration::from_millis(50);
/// Rewrites cost the memtable nothing, but a restart has to replay them: about a second's worth.
const MOST_UNFLUSHED_ROWS: u64 = 1_000_000;
/// Flushes wait, and so in the end do writes, while compaction is this far behind.
const MOST_RUNS: usize = 16;

pub struct Flusher<'a> {
    pub replicas: &'a Replicas,
    pub budget: &'a MemtableBudget,
    pub budget_bytes: u64,
}

impl Flusher<'_> {
    pub async fn run(self) -> Result<Infallible, Damage> {
        loop {
            let fullest = self
                .measure()
                .then(|| self.replicas.all().max_by_key(|r| r.data.store().unflushed_rows()));
            match fullest.flatten().filter(|replica| replica.data.store().tree().runs() < MOST_RUNS)
            {
                None => sleep(ROUND).await,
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

    /// Notes whether the memtables are over their budget, and returns whether to flush one.
    fn measure(&self) -> bool {
        let (mut bytes, mut rows) = (0, 0);
        for replica in self.replicas.all() {
            bytes += replica.data.store().memtable_bytes();
            rows += replica.data.store().unflushed_rows();
        }
        self.budget.set_exceeded(bytes > self.budget_bytes);
        bytes > self.budget_bytes / 2 || rows > MOST_UNFLUSHED_ROWS
    }
}
