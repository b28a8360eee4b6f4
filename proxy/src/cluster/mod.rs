//! Reaching this datacenter's shards. Begin at [`Cluster::call`], then read `shard.rs`, which keeps
//! track of each shard's leader, and `changes.rs`, which keeps track of its writes.
//! `settled.rs` says what a token may leave out.
//!
//! Every call has a deadline. One that may have taken effect is sent again only if its caller says
//! that a repeat is harmless.

mod backoff;
mod changes;
mod datacenters;
mod nodes;
mod settled;
mod shard;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Freshness};
use kidoku_model::{Position, Query, Refusal, ShardId, Slot};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use changes::FEED_TIMEOUT;
use shard::{Placement, RETRY_AFTER, Shard};

pub use changes::Version;
pub use datacenters::Datacenters;
pub use nodes::{NodeHandle, Nodes};

/// Erasure and admin jobs take as long as they take; this only ends one that is stuck.
const JOB_TIMEOUT: Duration = Duration::from_secs(24 * 3_600);

pub struct Cluster {
    shards: Vec<Shard>,
    pub nodes: Nodes,
    pub datacenters: Datacenters,
    /// How long an ordinary call may take: the setting `proxy.deadline`.
    pub timeout: Duration,
}

/// For an answer of the wrong kind, which only a node of another version could give.
pub fn unexpected_answer() -> Refusal {
    Refusal::unavailable("a node gave an answer that this proxy does not understand")
}

impl Cluster {
    pub fn new(shards: u16, nodes: Nodes, datacenters: Datacenters, timeout: Duration) -> Self {
        let shards = (0..shards).map(|id| Shard::new(ShardId(id), shards)).collect();
        Self { shards, nodes, datacenters, timeout }
    }

    /// Keeps track of a shard for as long as the proxy runs.
    pub async fn follow(self: Arc<Self>, id: ShardId) {
        self.shard(id).follow(&self.nodes).await;
    }

    /// The deadline of an ordinary call that starts now.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    pub fn shard_count(&self) -> usize {
        self.shards.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = ShardId> + Clone + use<> {
        (0..self.shards.len() as u16).map(ShardId)
    }

    pub fn shard_of(&self, slot: Slot) -> ShardId {
        slot.shard(self.shards.len() as u16)
    }

    pub fn shard(&self, id: ShardId) -> &Shard {
        &self.shards[id.index()]
    }

    /// Calls the shard's leader, waiting out elections. A call that may have taken effect is made
    /// again only if it is `repeatable`.
    pub async fn call(
        &self,
        id: ShardId,
        call: &Call,
        repeatable: bool,
        deadline: Instant,
    ) -> Result<Answer, Refusal> {
        let mut placements = self.shard(id).placement.subscribe();
        let attempts = async {
            loop {
                let leader = placements
                    .wait_for(|placement| placement.is_current)
                    .await
                    .ok()
                    .and_then(|placement| placement.leader.clone());
                let leader = leader.ok_or_else(unexpected_answer)?;
                let is_replaced = |placement: &Placement| {
                    placement.leader.as_ref().is_some_and(|now| !Arc::ptr_eq(now, &leader))
                };
                let replaced = async {
                    placements.wait_for(is_replaced).await.ok();
                    // A leader that handed over cleanly still answers the calls that it had taken.
                    sleep(FEED_TIMEOUT / 2).await;
                };
                let response = tokio::select! {
                    biased;
                    response = leader.call(id, call.clone(), deadline - Instant::now()) => response,
                    () = replaced => Err(Failure::Lost(format!("{} stopped answering", leader.name))),
                };
                match response {
                    Ok(answer) => return Ok(answer),
                    Err(Failure::Refused(refusal)) => return Err(refusal),
                    Err(Failure::Lost(why)) if !repeatable => {
                        return Err(Refusal::unavailable(format!("shard {id}: {why}")));
                    }
                    Err(_) => drop(timeout(RETRY_AFTER, placements.changed()).await),
                }
            }
        };
        timeout_at(deadline, attempts).await.unwrap_or_else(|_| Err(self.timed_out(id)))
    }

    pub fn timed_out(&self, id: ShardId) -> Refusal {
        Refusal::unavailable(match self.shard(id).placement.borrow().is_current {
            true => format!("shard {id} did not answer in time"),
            false => {
                self.nodes.explain(format!("shard {id} has no leader that this proxy can reach"))
            }
        })
    }

    /// Outdates all that is cached. For use after an admin call that may have changed any answer,
    /// and that the feed may not have reported yet.
    pub async fn invalidate_cache(&self, deadline: Instant) {
        let invalidate = async |id| {
            if let Ok(Answer::Feed(feed)) =
                self.call(id, &Call::Feed { after: None }, true, deadline).await
            {
                self.shard(id).changes.note_write(None, feed.moment.index);
            }
        };
        join_all(self.ids().map(invalidate)).await;
    }

    /// The deadline for a long job. It is refused unless every shard answers by `ready_by`, so that
    /// a caller does not wait a day for a shard that is down.
    pub async fn job_deadline(&self, ready_by: Instant) -> Result<Instant, Refusal> {
        self.check_ready(ready_by).await?;
        Ok(Instant::now() + JOB_TIMEOUT)
    }

    /// Whether every shard has a leader that serves reads.
    pub async fn check_ready(&self, deadline: Instant) -> Result<(), Refusal> {
        let query = Query::Blocks { after: None, limit: 0 };
        let call = Call::Read { query, after: Position::default(), freshness: Freshness::Fresh };
        try_join_all(self.ids().map(|shard| self.call(shard, &call, true, deadline)))
            .await
            .map(drop)
    }

    /// The same repeatable call to every shard. It fails if any of them does.
    pub async fn admin_all(&self, admin: Admin, deadline: Instant) -> Result<Vec<Answer>, Refusal> {
        let call = Call::Admin(admin);
        join_all(self.ids().map(|id| self.call(id, &call, true, deadline)))
            .await
            .into_iter()
            .collect()
    }
}
