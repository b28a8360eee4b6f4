//! Finding work across the shards, for a caller's workers and the built-in one alike.
//!
//! A claim that a shard has committed cannot be given back. So the shards are first asked side by
//! side what they have, which takes nothing, and the limit is then divided among those with work.

use std::collections::{BTreeMap, VecDeque};

use futures_util::future::{join_all, select_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use kidoku_model::cart::{Lane, RequestView};
use kidoku_model::{Name, PAGE_BYTES, Refusal, ShardId, Span, Topic, Weight};
use tokio::time::{Instant, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use xxhash_rust::xxh3::xxh3_64;

use super::shard_queue::{Answered, Backlog, ShardQueues};
use crate::cluster::Cluster;
use crate::http::{RequestOptions, Token};
use crate::write::Writer;

/// Once some work is found, more is sought for this part of `proxy.deadline` at most.
const LINGER: u32 = 5;
/// Each shard may hand out about 1 MiB, so this bounds how far a claim passes [`PAGE_BYTES`].
const SHARDS_AT_ONCE: usize = 16;

/// Claims requests for one worker. It remembers which shards had none, and asks those again only
/// once their feed or their rate says that there may be more.
pub struct Claimer<'a> {
    pub(super) queues: ShardQueues<'a>,
    pub(super) stopping: &'a CancellationToken,
    pub(super) backlogs: Backlogs,
    pub token: Token,
}

pub(super) type Backlogs = BTreeMap<ShardId, Backlog>;

/// What one search of the shards came to.
#[derive(Default)]
pub(super) struct Haul {
    pub requests: Vec<RequestView>,
    /// The first.
    pub failure: Option<Refusal>,
    /// The shards that were asked for requests and gave no answer. They may have handed some out.
    pub unanswered: Vec<ShardId>,
}

impl<'a> Claimer<'a> {
    pub fn new(
        cluster: &'a Cluster,
        writer: &'a Writer,
        stopping: &'a CancellationToken,
        lane: Option<Lane>,
        lease: Span,
    ) -> Self {
        let queues = ShardQueues { cluster, writer, lane, lease };
        Self { queues, stopping, backlogs: Backlogs::new(), token: Token::default() }
    }

    /// Remembers a shard's answer, and returns the requests in it.
    pub(super) fn note(&mut self, shard: ShardId, answered: Answered) -> Vec<RequestView> {
        self.backlogs.insert(shard, answered.backlog);
        self.token.add(shard, answered.position);
        answered.requests
    }

    /// Takes up to `limit` requests from those `wanted` shards that have a leader.
    pub(super) async fn take(
        &mut self,
        limit: u16,
        key: Option<&Name>,
        options: &RequestOptions,
        wanted: impl Fn(ShardId) -> bool,
    ) -> Haul {
        let (queues, mut haul) = (self.queues, Haul::default());
        let (mut ready, unknown) = self.candidates(key, wanted);
        // None of these is sent unless the shards that are ready leave room.
        let mut probes: FuturesUnordered<_> =
            unknown.into_iter().map(|shard| queues.claim(shard, 0, None, options)).collect();
        let linger = queues.cluster.timeout / LINGER;
        let enough_at = Instant::now() + linger;
        loop {
            let room = limit.saturating_sub(haul.requests.len() as u16);
            let mut queued = ready.iter().map(|(_, queued)| *queued).fold(0, u64::saturating_add);
            while queued < room.into() {
                let has_some = queued > 0 || !haul.requests.is_empty();
                let probed = match has_some {
                    true => timeout_at(enough_at, probes.next()).await.ok().flatten(),
                    false => probes.next().await,
                };
                match probed {
                    Some((shard, Ok(answered))) => {
                        if answered.backlog.is_ready() {
                            ready.push_back((shard, answered.backlog.queued));
                            queued += answered.backlog.queued;
                        }
                        self.note(shard, answered);
                    }
                    Some((_, Err(refusal))) => _ = haul.failure.get_or_insert(refusal),
                    None => break,
                }
            }
            if room == 0 || ready.is_empty() {
                return haul;
            }
            // A claim that is sent with no time left would commit after its caller has gone.
            if Instant::now() + linger / 2 > options.deadline {
                haul.failure.get_or_insert(Refusal::unavailable("no time was left for the claim"));
                return haul;
            }
            let shares = divide(room, &mut ready).into_iter();
            let claims = shares.map(|(shard, share)| queues.claim(shard, share, key, options));
            for (shard, answer) in join_all(claims).await {
                match answer {
                    Ok(answered) => haul.requests.extend(self.note(shard, answered)),
                    Err(refusal) if refusal.is_split => _ = haul.failure.get_or_insert(refusal),
                    Err(refusal) => {
                        haul.failure.get_or_insert(refusal);
                        haul.unanswered.push(shard);
                    }
                }
            }
            let is_enough = Instant::now() >= enough_at || haul.requests.weight() >= PAGE_BYTES;
            if !haul.requests.is_empty() && is_enough {
                return haul;
            }
        }
    }

    /// The shards to claim from, with what each has queued, and those that have to be asked first.
    /// The order starts at a different shard each time, so that none is starved.
    fn candidates(
        &mut self,
        key: Option<&Name>,
        wanted: impl Fn(ShardId) -> bool,
    ) -> (VecDeque<(ShardId, u64)>, Vec<ShardId>) {
        let (cluster, shards) = (self.queues.cluster, self.queues.cluster.ids());
        let count = shards.len();
        self.backlogs.retain(|shard, _| !cluster.is_split(*shard));
        // Two calls with one key meet in the same shard, which answers both alike.
        let first =
            key.map_or_else(|| fastrand::u64(..), |key| xxh3_64(key.as_bytes())) as usize % count;
        let (mut ready, mut unknown) = (VecDeque::new(), Vec::new());
        for shard in shards.cycle().skip(first).take(count) {
            match self.backlogs.get(&shard).copied() {
                // Left outdated and never asked, it would end every `wait` at once.
                _ if !wanted(shard) => _ = self.backlogs.remove(&shard),
                _ if cluster.shard(shard).down_since().is_some() => {
                    _ = self.backlogs.insert(shard, Backlog::DOWN)
                }
                Some(known) if known.is_ready() => ready.push_back((shard, known.queued)),
                Some(known) if self.queues.is_current(shard, &known) => {}
                // The first may have all that is needed, which saves asking any.
                _ if ready.is_empty() => ready.push_back((shard, u64::MAX)),
                _ => unknown.push(shard),
            }
        }
        (ready, unknown)
    }

    /// Returns when a shard may have work, or at `latest`.
    pub(super) async fn wait(&self, latest: Instant) {
        let cluster = self.queues.cluster;
        let known = self.backlogs.iter().map(|(id, known)| (*id, *known));
        let wake = known.clone().filter_map(|(_, known)| known.ready_at).fold(latest, Instant::min);
        let changes = known.map(|(shard, known)| {
            cluster.shard(shard).changes.wait_for_change(Topic::WORK, known.version).boxed()
        });
        self.stopping
            .run_until_cancelled(select_all(changes.chain([sleep_until(wake).boxed()])))
            .await;
    }
}

/// Shares out `room` among the first of the `ready` shards. None is asked twice in one search,
/// since under a key it would only repeat its answer; so the last gets whatever is over.
fn divide(mut room: u16, ready: &mut VecDeque<(ShardId, u64)>) -> Vec<(ShardId, u16)> {
    let mut shares = Vec::new();
    while room > 0
        && shares.len() < SHARDS_AT_ONCE
        && let Some((shard, queued)) = ready.pop_front()
    {
        let share = if ready.is_empty() { room } else { queued.clamp(1, room.into()) as u16 };
        shares.push((shard, share));
        room -= share;
    }
    shares
}
