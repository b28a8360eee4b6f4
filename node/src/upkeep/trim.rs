//! Deletes the oldest WAL segment once no replica needs it, for recovery, a follower, the peer or events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::{Damage, Span, Stamp};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};

use super::blocking::blocking;
use crate::raft::applied_log::AppliedLog;
use crate::shard::{Replica, Replicas, ShardData};
use crate::store::Store;
use crate::wal::{Lsn, Wal};

const ROUND: Duration = Duration::from_millis(500);
/// A quiet node's WAL segment stays open for as long as events are kept, but no longer than this.
const LONGEST_OPEN: Duration = Duration::from_secs(3_600);
/// A replica that has entries to apply, and applies none for this long, has lost its majority.
const STALLED_AFTER: Duration = Duration::from_secs(1);

pub struct Trimmer<'a> {
    pub replicas: &'a Replicas,
    pub wal: &'a Arc<Wal>,
    /// The most WAL to keep for an absent peer or for events.
    pub keep_bytes: u64,
    pub events_keep: Duration,
}

impl Trimmer<'_> {
    pub async fn run(self) -> Result<Infallible, Damage> {
        let (wal, mut rolled, mut carry_after) = (self.wal, Instant::now(), Lsn(0));
        loop {
            if rolled.elapsed() > self.events_keep.min(LONGEST_OPEN) {
                wal.roll();
                rolled = Instant::now();
            }
            match wal.oldest_end() {
                Some(end) if self.release_before(end, &mut carry_after).await? => {
                    let wal = wal.clone();
                    let trimmed = spawn_blocking(move || wal.trim_oldest()).await;
                    trimmed
                        .unwrap_or(Ok(()))
                        .map_err(|error| Damage::Storage(error.to_string()))?;
                }
                _ => sleep(ROUND).await,
            }
        }
    }

    /// Gets every replica to let go of the WAL before `end`, if none of them needs it.
    async fn release_before(&self, end: Lsn, carry_after: &mut Lsn) -> Result<bool, Damage> {
        // The log of a damaged replica is kept until others are known to have what it held.
        if !self.replicas.are_all_running() {
            return Ok(false);
        }
        let is_over_budget = self.wal.bytes() > self.keep_bytes;
        // A log that is larger than the tables would catch a follower up no sooner than another snapshot.
        let may_pin = self.wal.bytes() <= self.keep_bytes.saturating_add(self.table_bytes());
        let (mut holders, mut behind) = (Vec::new(), Vec::new());
        for replica in self.replicas.all() {
            let Some(last) = replica.data.history.last_before(end) else { continue };
            let applied = replica.data.view().index();
            if applied < last {
                behind.push((applied, replica.clone()));
            }
            let last = last.min(applied);
            if replica.link_needs_log()
                || (may_pin && replica.data.log.is_pinned())
                || (!is_over_budget
                    && blocking(&replica.data, move |data| is_wanted(data, last)).await?)
            {
                return Ok(false);
            }
            holders.push((last, replica));
        }
        if !behind.is_empty() && !self.carry_if_stalled(behind, carry_after).await? {
            return Ok(false);
        }
        for (last, replica) in holders {
            if replica.data.store().flushed() < last {
                blocking(&replica.data, |data| data.store().flush()).await?;
            }
            replica.data.history.forget_inherited_through(last);
            if replica.data.log.last_before(end).is_some() {
                replica.group.purge_log_through(last).await;
            }
        }
        for replica in self.replicas.all() {
            if replica.data.log.last_before(end).is_some()
                || replica.data.log.carry_hard_state_past(end).await.is_err()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn table_bytes(&self) -> u64 {
        let bytes = |store: &Store| store.table_bytes() + store.memtable_bytes();
        self.replicas.all().map(|replica| bytes(replica.data.store())).sum()
    }

    /// Entries that are not applied cannot be purged, so they are copied to the end of the WAL.
    /// That is done again only once as much else has been written, lest the copies chase themselves.
    async fn carry_if_stalled(
        &self,
        behind: Vec<(u64, Arc<Replica>)>,
        carry_after: &mut Lsn,
    ) -> Result<bool, Damage> {
        if self.wal.synced() < *carry_after {
            return Ok(false);
        }
        sleep(STALLED_AFTER).await;
        if behind.iter().any(|(applied, replica)| replica.data.view().index() != *applied) {
            return Ok(false);
        }
        let mut copied = 0;
        for (applied, replica) in behind {
            copied += replica.data.log.carry_entries_after(applied).await?;
        }
        *carry_after = Lsn(self.wal.synced().0 + copied);
        Ok(true)
    }
}

/// Whether the other datacenter, or a consumer of events, may yet ask for the log up to `last`.
fn is_wanted(data: &ShardData, last: u64) -> Result<bool, Damage> {
    let (view, policy) = (data.view(), data.policy());
    let next =
        AppliedLog { view: &view, log: &data.history }.batches_from(last + 1).next().transpose()?;
    let position = next.map_or(view.state().position(), |batch| batch.before());
    let is_unshipped = policy.paired && position[policy.origin] > view.state().link.confirmed.stamp;
    let (now, keep) = (data.host.clock.settled_now(), Span::from(data.host.settings.events_keep));
    let is_recent = |stamp: &Stamp| now.is_none_or(|now| stamp.time() + keep > now);
    Ok(is_unshipped || position.0.iter().any(is_recent))
}
