//! The node's background work: flushing memtables, compacting trees and trimming the WAL.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::{Damage, Span};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use crate::host::Host;
use crate::now;
use crate::server::Replicas;
use crate::shard::{Recent, Replica};
use crate::store::Compaction;
use crate::wal::Lsn;

const FLUSH_ROUND: Duration = Duration::from_millis(50);
const SLOW_ROUND: Duration = Duration::from_millis(500);
/// Rewrites cost the memtable nothing, but a restart has to replay them: about a second's worth.
const MOST_UNFLUSHED_ROWS: u64 = 1_000_000;
/// Flushes wait, and so in the end do writes, while compaction is this far behind.
const MOST_RUNS: usize = 16;
/// How long events can be replayed, and how long a quiet node's WAL segment stays open.
const EVENTS_KEPT: Span = Span::seconds(3_600);
/// A node that has had no write for this long has time to compact early.
const REST: Duration = Duration::from_secs(2);
/// Bounds how long removed text can remain in table files.
const COMPACT_ALL_EVERY: Duration = Duration::from_secs(24 * 3_600);
/// A tree is rewritten at once when it holds this many deletions, and they are a third of it.
const MANY_DELETIONS: u64 = 50_000;

/// Holds `apply` back while the memtables are over their budget.
#[derive(Default)]
pub struct Room(watch::Sender<bool>);

impl Room {
    pub async fn wait(&self) {
        if *self.0.borrow() {
            self.0.subscribe().wait_for(|is_full| !is_full).await.ok();
        }
    }
}

pub struct Upkeep {
    pub host: Arc<Host>,
    pub replicas: Arc<Replicas>,
}

async fn blocking<T: Send + 'static>(
    replica: &Arc<Replica>,
    work: impl FnOnce(&Replica) -> Result<T, Damage> + Send + 'static,
) -> Result<T, Damage> {
    let replica = replica.clone();
    spawn_blocking(move || work(&replica))
        .await
        .map_err(|cause| Damage::Storage(cause.to_string()))?
}

async fn flush(replica: &Arc<Replica>) -> Result<(), Damage> {
    blocking(replica, |replica| replica.applier.store.flush()).await
}

impl Upkeep {
    pub async fn run(self) {
        let Err(damage) =
            tokio::try_join!(self.keep_flushing(), self.keep_compacting(), self.keep_trimming())
        else {
            return;
        };
        self.host.halt.because(damage);
    }

    /// Notes whether the memtables are over their budget, and returns whether to flush one.
    fn measure(&self) -> bool {
        let (mut bytes, mut rows) = (0, 0);
        for replica in self.replicas.all() {
            bytes += replica.applier.store.memtable_bytes();
            rows += replica.applier.store.unflushed_rows();
        }
        let budget = self.host.settings.memtable_bytes;
        self.host.room.0.send_if_modified(|full| std::mem::replace(full, bytes > budget) != *full);
        bytes > budget / 2 || rows > MOST_UNFLUSHED_ROWS
    }

    async fn keep_flushing(&self) -> Result<(), Damage> {
        loop {
            let fullest = self
                .measure()
                .then(|| self.replicas.all().max_by_key(|r| r.applier.store.unflushed_rows()));
            match fullest
                .flatten()
                .filter(|replica| replica.applier.store.tree().runs() < MOST_RUNS)
            {
                None => sleep(FLUSH_ROUND).await,
                Some(replica) => {
                    let mut flushing = std::pin::pin!(flush(&replica));
                    while tokio::time::timeout(FLUSH_ROUND, &mut flushing)
                        .await
                        .ok()
                        .transpose()?
                        .is_none()
                    {
                        self.measure();
                    }
                }
            }
        }
    }

    async fn keep_compacting(&self) -> Result<(), Damage> {
        let (mut compacted_all, mut written, mut applied) = (Instant::now(), Instant::now(), 0);
        loop {
            let is_daily = compacted_all.elapsed() > COMPACT_ALL_EVERY;
            if is_daily {
                compacted_all = Instant::now();
            }
            let (mut is_busy, mut has_time_passed) = (false, true);
            for replica in self.replicas.all() {
                // Only a sleep or a compaction takes long enough to look at every shard again.
                if has_time_passed {
                    let indexes = self.replicas.all().map(|each| each.applier.store.view().index());
                    if std::mem::replace(&mut applied, indexes.sum::<u64>()) != applied {
                        written = Instant::now();
                    }
                }
                let (deletions, entries) = replica.applier.store.tree().deletions_and_entries();
                let extent = if is_daily || (deletions > MANY_DELETIONS && 3 * deletions > entries)
                {
                    Compaction::Everything
                } else if written.elapsed() > REST {
                    Compaction::Early
                } else {
                    Compaction::Due
                };
                let compact = move |replica: &Replica| replica.applier.store.compact(extent);
                has_time_passed = blocking(&replica, compact).await?;
                // A reader's view can keep deletions alive through a rewrite, so that one is not rushed.
                is_busy |= has_time_passed && extent != Compaction::Everything;
            }
            if !is_busy {
                sleep(SLOW_ROUND).await;
            }
        }
    }

    async fn keep_trimming(&self) -> Result<(), Damage> {
        let (wal, mut rolled) = (&self.host.wal, now());
        loop {
            if now() - rolled > EVENTS_KEPT {
                wal.roll();
                rolled = now();
            }
            match wal.oldest_end() {
                Some(end) if self.release_before(end).await? => {
                    let wal = wal.clone();
                    let trimmed = spawn_blocking(move || wal.trim_oldest()).await;
                    trimmed
                        .unwrap_or(Ok(()))
                        .map_err(|error| Damage::Storage(error.to_string()))?;
                }
                _ => sleep(SLOW_ROUND).await,
            }
        }
    }

    /// Gets every replica to let go of the WAL before `end`, if none of them needs it.
    async fn release_before(&self, end: Lsn) -> Result<bool, Damage> {
        let is_over_budget = self.host.wal.bytes() > self.host.settings.wal_keep;
        let holders = || {
            self.replicas.all().filter_map(|replica| Some((replica.log.last_before(end)?, replica)))
        };
        for (last, replica) in holders() {
            let is_applied = replica.applier.store.view().index() >= last;
            if !is_applied
                || replica.link_needs_log()
                || (!is_over_budget && blocking(&replica, move |r| is_wanted(r, last)).await?)
            {
                return Ok(false);
            }
        }
        for (last, replica) in holders() {
            if replica.applier.store.flushed() < last {
                flush(&replica).await?;
            }
            replica.purge_through(last).await;
        }
        for replica in self.replicas.all() {
            if replica.log.last_before(end).is_some()
                || replica.log.carry_marks_past(end).await.is_err()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether the other datacenter, or a consumer of events, may yet ask for the log up to `last`.
fn is_wanted(replica: &Replica, last: u64) -> Result<bool, Damage> {
    let (view, policy) = (replica.applier.store.view(), &replica.host.settings.policy);
    let next =
        Recent { view: &view, log: &replica.log }.batches_from(last + 1).next().transpose()?;
    let position = next.map_or(view.state().position(), |batch| batch.before());
    let is_unshipped = policy.paired && position[policy.origin] > view.state().link.confirmed.stamp;
    Ok(is_unshipped || position.0.iter().any(|stamp| stamp.time() + EVENTS_KEPT > now()))
}

impl Replica {
    /// Raft purges only what a snapshot covers, and not while a follower is being sent it.
    async fn purge_through(&self, index: u64) {
        let wait = || self.raft.wait(Some(Duration::from_secs(1)));
        self.raft.trigger().snapshot().await.ok();
        wait()
            .metrics(|metrics| metrics.snapshot.is_some_and(|at| at.index >= index), "snapshot")
            .await
            .ok();
        self.raft.trigger().purge_log(index).await.ok();
        wait()
            .metrics(|metrics| metrics.purged.is_some_and(|at| at.index >= index), "purge")
            .await
            .ok();
    }
}
