//! Hedged reads: when one replica is slow, ask another as well, and take the first answer.
//!
//! The attempts are futures inside the caller's own task. No lock is held across the wait, the
//! loser is cancelled by being dropped, and a replica that never answers costs at most a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kidoku_model::protocol::{Answer, Call, Failure, Freshness};
use kidoku_model::{Refusal, ShardId};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::cluster::{Cluster, NodeHandle};

/// The delay is twice the 95th percentile of this many recent reads, within these bounds. At the
/// percentile itself, ordinary jitter would spend the budget that real stalls need.
const WINDOW: usize = 256;
const SHORTEST_DELAY: Duration = Duration::from_millis(1);
const LONGEST_DELAY: Duration = Duration::from_millis(50);
/// Every read earns one point and a hedge costs this many, so hedges add at most 4% to the load.
const HEDGE_COST: u32 = 25;
const MOST_POINTS: u32 = 200 * HEDGE_COST;
/// Half the budget is kept for reads that have waited this long, which are surely stuck.
pub(super) const STUCK_AFTER: Duration = Duration::from_millis(100);

/// When to hedge, and how many hedges can be afforded, from recent reads.
pub(super) struct Budget {
    latencies: Vec<Duration>,
    pub delay: Duration,
    points: u32,
}

impl Budget {
    fn new() -> Mutex<Self> {
        Mutex::new(Self { latencies: Vec::new(), delay: LONGEST_DELAY, points: MOST_POINTS })
    }

    pub fn observe(&mut self, latency: Duration) {
        self.points = MOST_POINTS.min(self.points + 1);
        self.latencies.push(latency);
        if self.latencies.len() == WINDOW {
            let p95 = *self.latencies.select_nth_unstable(WINDOW * 95 / 100).1;
            self.delay = (2 * p95).clamp(SHORTEST_DELAY, LONGEST_DELAY);
            self.latencies.clear();
        }
    }
}

pub struct Hedger {
    pub(super) cluster: Arc<Cluster>,
    enabled: bool,
    budget: Mutex<Budget>,
    /// Calls that read many shards take longer, so they are compared only with each other.
    pub(super) bundle_budget: Mutex<Budget>,
    pub sent: AtomicU64,
    pub won: AtomicU64,
    /// Hedges that the budget did not allow.
    pub refused: AtomicU64,
}

impl Hedger {
    pub fn new(cluster: Arc<Cluster>, enabled: bool) -> Self {
        Self {
            cluster,
            enabled,
            budget: Budget::new(),
            bundle_budget: Budget::new(),
            sent: 0.into(),
            won: 0.into(),
            refused: 0.into(),
        }
    }

    /// Whether a hedge may be sent, which is then paid for.
    ///
    /// A read that is stuck on a node which others already avoid moves on for free: no new ones
    /// go there, so there are only as many as were in flight.
    pub(super) fn spend(&self, budget: &Mutex<Budget>, is_stuck: bool, is_avoided: bool) -> bool {
        if is_stuck && is_avoided {
            self.sent.fetch_add(1, Relaxed);
            return true;
        }
        let points = &mut budget.lock().points;
        let is_allowed = *points >= HEDGE_COST + if is_stuck { 0 } else { MOST_POINTS / 2 };
        *points -= HEDGE_COST * u32::from(is_allowed);
        if is_allowed { &self.sent } else { &self.refused }.fetch_add(1, Relaxed);
        is_allowed
    }

    /// Whether such a read may go to any of several replicas, and not just to the leader.
    pub(super) fn may_race(&self, id: ShardId, freshness: Freshness) -> bool {
        self.enabled
            && matches!(freshness, Freshness::Index(index) if index < u64::MAX)
            && self.cluster.shard(id).placement.borrow().replicas.len() > 1
    }

    /// Makes a read that [may race](Self::may_race).
    pub(super) async fn read_anywhere(
        &self,
        id: ShardId,
        call: &Call,
        deadline: Instant,
    ) -> Result<Answer, Refusal> {
        let raced = timeout_at(deadline, Box::pin(self.race(id, call, deadline))).await;
        match raced.map_err(|_| self.cluster.timed_out(id))? {
            Some(answer) => answer,
            None => self.cluster.call(id, call, true, deadline).await,
        }
    }

    /// The replicas in the order to ask them: the leader first, since it never has to wait for an
    /// index, and nodes that have been slow last.
    pub(super) fn candidates(&self, id: ShardId) -> Vec<Arc<NodeHandle>> {
        let placement = self.cluster.shard(id).placement.borrow().clone();
        let mut nodes = placement.replicas;
        fastrand::shuffle(&mut nodes);
        let leads =
            |node| placement.leader.as_ref().is_some_and(|leader| Arc::ptr_eq(leader, node));
        let ranks: Vec<_> = nodes
            .iter()
            .map(|node| {
                (node.backoff.is_avoided() || (leads(node) && !placement.is_current), !leads(node))
            })
            .collect();
        let mut ranked: Vec<_> = ranks.into_iter().zip(nodes).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, node)| node).collect()
    }

    /// `None` if the read has to wait for a leader.
    async fn race(
        &self,
        id: ShardId,
        call: &Call,
        deadline: Instant,
    ) -> Option<Result<Answer, Refusal>> {
        let (nodes, began) = (self.candidates(id), Instant::now());
        let attempt = |turn: usize| {
            let node = &nodes[turn];
            async move { (turn, node.call(id, call.clone(), deadline - Instant::now()).await) }
        };
        let waits_on_avoided =
            |next: usize| nodes[next - 1].backoff.is_avoided() && !nodes[next].backoff.is_avoided();
        let delay = self.budget.lock().delay;
        let mut attempts = FuturesUnordered::from_iter([attempt(0)]);
        let (mut asked, mut declined, mut hedge_at) = (1, vec![false; nodes.len()], began + delay);
        loop {
            let answered = tokio::select! {
                biased;
                answered = attempts.next() => answered?,
                () = sleep_until(hedge_at) => {
                    if asked == nodes.len() {
                        // Those that answer have declined; the silent one may no longer lead.
                        if declined.contains(&true) {
                            return None;
                        }
                    } else if self.spend(&self.budget, began.elapsed() >= STUCK_AFTER, waits_on_avoided(asked)) {
                        attempts.push(attempt(asked));
                        asked += 1;
                    }
                    hedge_at = Instant::now() + STUCK_AFTER;
                    continue;
                }
            };
            let (turn, result) = match answered {
                (turn, Ok(answer)) => (turn, Ok(answer)),
                (turn, Err(Failure::Refused(refusal))) => (turn, Err(refusal)),
                (_, Err(Failure::Split)) => {
                    self.cluster.shard(id).note_split();
                    return None;
                }
                (turn, Err(_)) => {
                    declined[turn] = true;
                    if attempts.is_empty() && asked < nodes.len() {
                        attempts.push(attempt(asked));
                        asked += 1;
                    }
                    continue;
                }
            };
            self.budget.lock().observe(began.elapsed());
            nodes[turn].backoff.reset();
            let mut beaten =
                nodes[..turn].iter().zip(&declined).filter(|(_, declined)| !**declined).peekable();
            self.won.fetch_add(beaten.peek().is_some().into(), Relaxed);
            beaten.for_each(|(node, _)| node.backoff.note_slow());
            return Some(result);
        }
    }
}
