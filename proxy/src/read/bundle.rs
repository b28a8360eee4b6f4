//! Reads of many shards, sent to their node as one call.
//!
//! This is only a shortcut. A read that it leaves unanswered, for any reason, is then made by itself,
//! which is what waits out elections and reports a missed deadline. A slow node is hedged as in
//! `hedge.rs`: each shard's next replica is asked, again in one call to each node.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use kidoku_model::ShardId;
use kidoku_model::protocol::{Answer, Call, ShardAnswer, ShardRead};
use tokio::time::{Instant, sleep_until};

use super::hedge::{Hedger, STUCK_AFTER};
use crate::cluster::NodeHandle;

/// Reads that go first to the same node, or that have none to go to.
pub struct Bundle<'a> {
    hedger: &'a Hedger,
    reads: Vec<Routed>,
}

struct Routed {
    read: ShardRead,
    /// Those that may answer it, in the order to ask them.
    nodes: Vec<Arc<NodeHandle>>,
    /// The shard's leader when those were chosen.
    leader: Option<Arc<NodeHandle>>,
}

/// In the order of a bundle's reads.
type Answers = Vec<Option<ShardAnswer>>;

impl<'a> Bundle<'a> {
    pub fn by_node(hedger: &'a Hedger, reads: impl Iterator<Item = ShardRead>) -> Vec<Self> {
        let mut by_node = BTreeMap::<_, Vec<_>>::new();
        for read in reads {
            let leader = hedger.cluster.shard(read.shard).leader();
            let nodes = match hedger.may_race(read.shard, read.freshness) {
                true => hedger.candidates(read.shard),
                false => Vec::from_iter(leader.clone()),
            };
            let first = nodes.first().map(Arc::as_ptr);
            by_node.entry(first).or_default().push(Routed { read, nodes, leader });
        }
        by_node.into_values().map(|reads| Self { hedger, reads }).collect()
    }

    /// Each read, with its answer if it got one.
    pub async fn ask(
        self,
        deadline: Instant,
    ) -> impl Iterator<Item = (ShardRead, Option<ShardAnswer>)> + use<> {
        let mut answers = self.race(deadline).await.unwrap_or_default().into_iter();
        self.reads.into_iter().map(move |routed| (routed.read, answers.next().flatten()))
    }

    async fn race(&self, deadline: Instant) -> Option<Answers> {
        let (hedger, first) = (self.hedger, self.reads.first()?.nodes.first()?);
        let turns = self.reads.iter().map(|routed| routed.nodes.len()).max()?;
        let attempt = |turn| async move { (turn, self.take_turn(turn, deadline).await) };
        let mut attempts = FuturesUnordered::from_iter([attempt(0)]);
        let (began, mut asked, mut has_first_declined) = (Instant::now(), 1, false);
        let mut look_at = began + hedger.bundle_budget.lock().delay;
        loop {
            let (turn, answers) = tokio::select! {
                biased;
                answered = attempts.next() => answered?,
                () = sleep_until(look_at.min(deadline)) => {
                    if Instant::now() >= deadline || self.has_a_leader_changed() {
                        return None;
                    }
                    let (is_stuck, is_avoided) =
                        (began.elapsed() >= STUCK_AFTER, first.backoff.is_avoided());
                    if asked < turns && hedger.spend(&hedger.bundle_budget, is_stuck, is_avoided) {
                        attempts.push(attempt(asked));
                        asked += 1;
                    }
                    look_at = Instant::now() + STUCK_AFTER;
                    continue;
                }
            };
            if answers.iter().all(Option::is_none) {
                has_first_declined |= turn == 0;
                if attempts.is_empty() && asked < turns {
                    attempts.push(attempt(asked));
                    asked += 1;
                }
                continue;
            }
            if turns > 1 {
                hedger.bundle_budget.lock().observe(began.elapsed());
            }
            if turn == 0 {
                first.backoff.reset();
            } else if !has_first_declined {
                hedger.won.fetch_add(1, Relaxed);
                first.backoff.note_slow();
            }
            return Some(answers);
        }
    }

    /// Puts each read to the node that has this place in its list.
    async fn take_turn(&self, turn: usize, deadline: Instant) -> Answers {
        let mut by_node = BTreeMap::<&str, (&NodeHandle, Vec<usize>)>::new();
        for (place, routed) in self.reads.iter().enumerate() {
            if let Some(node) = routed.nodes.get(turn) {
                by_node.entry(&node.name).or_insert((node, Vec::new())).1.push(place);
            }
        }
        let calls = by_node.values().map(|(node, places)| {
            let reads = places.iter().map(|place| self.reads[*place].read.clone()).collect();
            node.call(ShardId::WHOLE, Call::ReadEach(reads), deadline - Instant::now())
        });
        let responses = join_all(Vec::from_iter(calls)).await;
        let mut answers = vec![None; self.reads.len()];
        for ((_, places), response) in by_node.values().zip(responses) {
            if let Ok(Answer::Each(given)) = response {
                places.iter().zip(given).for_each(|(place, answer)| answers[*place] = answer);
            }
        }
        answers
    }

    /// A node that has died answers nothing, but its shards' feeds soon show it.
    fn has_a_leader_changed(&self) -> bool {
        self.reads.iter().any(|Routed { read, leader, .. }| {
            let now = self.hedger.cluster.shard(read.shard).leader();
            now.as_ref().map(Arc::as_ptr) != leader.as_ref().map(Arc::as_ptr)
        })
    }
}
