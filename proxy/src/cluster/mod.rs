//! Reaching this datacenter's shards. Begin at [`Cluster::call`], then read `shard.rs`, which keeps
//! track of each shard's leader, and `changes.rs`, which keeps track of its writes.
//! `settled.rs` says what a token may leave out.
//!
//! Every call has a deadline. One that may have taken effect is sent again only if its caller says
//! that a repeat is harmless. One to a shard that has split is refused as
//! [split](Refusal::is_split), having done nothing, and its caller turns to the halves.

mod backoff;
mod changes;
mod datacenters;
mod map;
mod nodes;
mod settled;
mod shard;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join_all, try_join_all};
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Freshness};
use kidoku_model::{Position, Query, Refusal, ShardId, Slot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use changes::FEED_TIMEOUT;
use map::ShardMap;
use shard::{Placement, RETRY_AFTER, Shard};

pub use changes::{Required, Version};
pub use datacenters::Datacenters;
pub use nodes::{NodeHandle, Nodes};
pub use traffic::SHORT_LIST;

/// Erasure and admin jobs take as long as they take; this only ends one that is stuck.
const JOB_TIMEOUT: Duration = Duration::from_secs(24 * 3_600);

pub struct Cluster {
    map: ShardMap,
    pub nodes: Nodes,
    pub datacenters: Datacenters,
    /// How long an ordinary call may take: the setting `proxy.deadline`.
    pub timeout: Duration,
}

/// For an answer of the wrong kind, which only a node of another version could give.
pub fn unexpected_answer() -> Refusal {
    Refusal::unavailable("a node gave an answer that this proxy does not understand")
}

/// Does repeatable `work` again whenever a shard has split under it.
pub async fn across_splits<T, F: Future<Output = Result<T, Refusal>>>(
    mut work: impl FnMut() -> F,
) -> Result<T, Refusal> {
    loop {
        match work().await {
            Err(refusal) if refusal.is_split => {}
            done => return done,
        }
    }
}

impl Cluster {
    pub fn new(shards: u16, nodes: Nodes, datacenters: Datacenters, timeout: Duration) -> Self {
        Self { map: ShardMap::new(shards), nodes, datacenters, timeout }
    }

    /// Runs a task for each shard for as long as the proxy does. A split ends the shard's, and starts
    /// one for each half.
    pub fn spawn_for_each<F>(self: &Arc<Self>, task: impl Fn(ShardId) -> F + Send + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let cluster = self.clone();
        tokio::spawn(async move {
            let (mut tasks, mut new) = (JoinSet::new(), Vec::from_iter(cluster.ids()));
            loop {
                for id in new {
                    let (cluster, task) = (cluster.clone(), task(id));
                    tasks.spawn(async move {
                        cluster.shard(id).split.run_until_cancelled(task).await;
                        cluster.shard(id).split.cancelled().await;
                        id
                    });
                }
                let Some(Ok(split)) = tasks.join_next().await else { return };
                new = split.halves().to_vec();
            }
        });
    }

    /// Keeps track of a shard.
    pub async fn follow(self: Arc<Self>, id: ShardId) {
        self.shard(id).follow(&self.nodes).await;
    }

    /// The deadline of an ordinary call that starts now.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// How many shards the cluster started with.
    pub fn initial_count(&self) -> u16 {
        self.map.initial_count()
    }

    /// In the order of their slots.
    pub fn ids(&self) -> std::vec::IntoIter<ShardId> {
        self.map.parts(ShardId::all_initial(self.initial_count())).into_iter()
    }

    /// The shards that this one has become; itself, unless it has split.
    pub fn parts_of(&self, id: ShardId) -> Vec<ShardId> {
        self.map.parts([id].into_iter())
    }

    pub fn is_split(&self, id: ShardId) -> bool {
        self.map.is_split(id)
    }

    pub fn shard_of(&self, slot: Slot) -> ShardId {
        self.map.shard_of(slot)
    }

    /// The shard that holds what belongs to no chat or item.
    pub fn first(&self) -> ShardId {
        self.shard_of(Slot::FIRST)
    }

    pub fn shard(&self, id: ShardId) -> &Shard {
        self.map.get(id)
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
                    .wait_for(|placement| placement.is_current || self.is_split(id))
                    .await
                    .ok()
                    .and_then(|placement| placement.leader.clone());
                if self.is_split(id) {
                    let refusal = Refusal::unavailable(format!("shard {id} has just been split"));
                    return Err(Refusal { is_split: true, ..refusal });
                }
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
                    Err(Failure::Split) => self.shard(id).note_split(),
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
        self.in_every_shard(|shard| self.call(shard, &call, true, deadline)).await.map(drop)
    }

    /// The same repeatable call to every shard. It fails if any of them does.
    pub async fn admin_all(&self, admin: Admin, deadline: Instant) -> Result<Vec<Answer>, Refusal> {
        let call = Call::Admin(admin);
        let each = || join_all(self.ids().map(|id| self.call(id, &call, true, deadline)));
        across_splits(|| each().map(Result::from_iter)).await
    }

    /// Does repeatable `work` for all shards at once. It ends at the first failure.
    pub async fn in_every_shard<T, F: Future<Output = Result<T, Refusal>>>(
        &self,
        work: impl Fn(ShardId) -> F,
    ) -> Result<Vec<T>, Refusal> {
        across_splits(|| try_join_all(self.ids().map(&work))).await
    }
}
