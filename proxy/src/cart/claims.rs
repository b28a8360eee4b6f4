//! `POST /v1/cart/claims`: repeats under a key, and waiting for work.
//!
//! Workers that wait stand in a line, and only its head watches the shards. So an order costs the
//! same however many wait. One who finds more work than it can take calls two others from the line,
//! which reaches them all in a few steps when a rush begins.

use std::iter::successors;

use futures_util::future::join_all;
use kidoku_model::cart::RequestView;
use kidoku_model::{Name, Refusal, ShardId};
use moka::policy::EvictionPolicy;
use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, sleep_until};

use super::claimer::{Backlogs, Claimer};
use super::shard_queue::Backlog;
use crate::cluster::Cluster;
use crate::http::RequestOptions;

/// An election is waited out for this part of `proxy.deadline`, which leaves time for the claim.
const ELECTION: u32 = 2;
const MOST_UNANSWERED: u64 = 16_384;

pub struct Claims {
    /// For both lanes, then for each.
    lines: [Line; 3],
    /// The keys under which a shard was asked for requests, and gave no answer.
    unanswered: moka::sync::Cache<(Name, ShardId), ()>,
}

impl Default for Claims {
    fn default() -> Self {
        let unanswered = moka::sync::Cache::builder()
            .max_capacity(MOST_UNANSWERED)
            .eviction_policy(EvictionPolicy::lru())
            .build();
        Self { lines: Default::default(), unanswered }
    }
}

#[derive(Default)]
struct Line {
    /// Held by the head, in the order of arrival. It passes on what each shard had last.
    head: Mutex<Backlogs>,
    more_work: Notify,
}

impl Claims {
    pub async fn answer(
        &self,
        claimer: &mut Claimer<'_>,
        limit: u16,
        mut options: RequestOptions,
    ) -> Result<Vec<RequestView>, Refusal> {
        let (cluster, stopping, deadline) =
            (claimer.queues.cluster, claimer.stopping, options.deadline);
        let line = &self.lines[claimer.queues.lane.map_or(0, |lane| 1 + lane as usize)];
        let mut head = None::<tokio::sync::MutexGuard<'_, Backlogs>>;
        loop {
            let mut taken = match self.search(claimer, limit, &options).await {
                Err(refusal) if refusal.is_split => continue,
                taken => taken?,
            };
            if let Some(head) = &mut head {
                claimer.backlogs.clone_into(head);
            }
            if !taken.is_empty() {
                if claimer.backlogs.values().any(Backlog::is_ready) {
                    (0..2).for_each(|_| line.more_work.notify_one());
                }
                taken.sort_by_key(|request| request.born);
                return Ok(taken);
            }
            let is_ahead = |until: &Instant| *until > Instant::now() && !stopping.is_cancelled();
            match options.wait_until.filter(is_ahead) {
                Some(until) if head.is_some() => claimer.wait(until).await,
                Some(until) => tokio::select! {
                    passed_on = line.head.lock() => {
                        adopt(claimer, head.insert(passed_on));
                        claimer.wait(until).await;
                    }
                    () = line.more_work.notified() => {}
                    _ = stopping.run_until_cancelled(sleep_until(until)) => return no_work(cluster),
                },
                None => {
                    match elections_end(claimer).map(|end| end.min(deadline)).filter(is_ahead) {
                        Some(until) => claimer.wait(until).await,
                        None => return no_work(cluster),
                    }
                }
            }
            if stopping.is_cancelled() {
                return no_work(cluster);
            }
            options.deadline = cluster.deadline();
        }
    }

    /// Once it has some requests it returns them, whatever another shard does.
    async fn search(
        &self,
        claimer: &mut Claimer<'_>,
        limit: u16,
        options: &RequestOptions,
    ) -> Result<Vec<RequestView>, Refusal> {
        if let Some(key) = &options.key {
            let before = self.taken_under(claimer, key, options).await?;
            if !before.is_empty() {
                return Ok(before);
            }
        }
        let haul = claimer.take(limit, options.key.as_ref(), options, |_| true).await;
        if let Some(key) = &options.key {
            haul.unanswered.iter().for_each(|id| self.unanswered.insert((key.clone(), *id), ()));
        }
        haul.failure.filter(|_| haul.requests.is_empty()).map_or(Ok(haul.requests), Err)
    }

    /// What earlier calls under `key` took, of which any shard may hold some. One that stays down
    /// is passed over, or it would stop every worker. But if it left a claim under this key
    /// unanswered, it must answer for as long as those leases may last.
    async fn taken_under(
        &self,
        claimer: &mut Claimer<'_>,
        key: &Name,
        options: &RequestOptions,
    ) -> Result<Vec<RequestView>, Refusal> {
        let queues = claimer.queues;
        let election = queues.cluster.timeout / ELECTION;
        let given_up = async |id| {
            let shard = queues.cluster.shard(id);
            shard.down_for(election).await;
            if successors(Some(id), |id| id.parent())
                .any(|id| self.unanswered.contains_key(&(key.clone(), id)))
            {
                shard.down_for(queues.lease.into()).await;
            }
        };
        let ask = async |id| {
            tokio::select! {
                biased;
                answer = queues.claim(id, 0, Some(key), options) => Some(answer),
                () = given_up(id) => None,
            }
        };
        let mut taken = Vec::new();
        for (shard, answer) in join_all(queues.cluster.ids().map(ask)).await.into_iter().flatten() {
            taken.extend(claimer.note(shard, answer?));
        }
        Ok(taken)
    }
}

/// Takes over what the last head knew, where one's own knowledge has become outdated in the line.
fn adopt(claimer: &mut Claimer<'_>, passed_on: &Backlogs) {
    for (&shard, &theirs) in passed_on {
        if claimer.backlogs.get(&shard).is_none_or(|own| !claimer.queues.is_current(shard, own)) {
            claimer.backlogs.insert(shard, theirs);
        }
    }
}

/// Until when the shards that the search passed over are waited for, as any call waits out an
/// election. One that has been down for a whole `proxy.deadline` no longer delays a claim.
fn elections_end(claimer: &Claimer<'_>) -> Option<Instant> {
    let cluster = claimer.queues.cluster;
    let passed_over =
        claimer.backlogs.iter().filter(|(_, backlog)| backlog.version == Backlog::DOWN.version);
    let since =
        passed_over.map(|(id, _)| cluster.shard(*id).down_since().unwrap_or_else(Instant::now));
    since.max().map(|since| since + cluster.timeout)
}

fn no_work(cluster: &Cluster) -> Result<Vec<RequestView>, Refusal> {
    match cluster.ids().all(|shard| cluster.shard(shard).down_since().is_some()) {
        true => Err(cluster.timed_out(cluster.first())),
        false => Ok(Vec::new()),
    }
}
