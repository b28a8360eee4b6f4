//! Finding work across the shards, for a caller's workers and the built-in one alike.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join_all, select_all};
use kidoku_model::cart::{CartCommand, Claim, Lane, RequestView};
use kidoku_model::{Command, Name, Refusal, Reply, ShardId, Span, Topic};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use xxhash_rust::xxh3::xxh3_64;

use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::http::{RequestOptions, Token};
use crate::write::Writer;

/// A shard that had no more work: as of when, and when its rates would allow more.
#[derive(Clone, Copy)]
struct Idle {
    version: Version,
    until: Option<Instant>,
}

/// Claims requests for one worker. It remembers which shards had none, and asks those again only
/// once their feed or their rate says that there may be more.
pub struct Claimer<'a> {
    cluster: &'a Cluster,
    writer: &'a Writer,
    stopping: &'a CancellationToken,
    lane: Option<Lane>,
    lease: Span,
    idle: Vec<Option<Idle>>,
    pub token: Token,
}

impl<'a> Claimer<'a> {
    pub fn new(
        cluster: &'a Cluster,
        writer: &'a Writer,
        stopping: &'a CancellationToken,
        lane: Option<Lane>,
        lease: Span,
    ) -> Self {
        Self {
            cluster,
            writer,
            stopping,
            lane,
            lease,
            idle: vec![None; cluster.shard_count()],
            token: Token::default(),
        }
    }

    async fn claim_from(
        &self,
        shard: ShardId,
        limit: u16,
        key: Option<Name>,
        options: &RequestOptions,
    ) -> Result<(Vec<RequestView>, Idle, Token), Refusal> {
        let claim =
            Claim { lane: self.lane, limit, lease: self.lease, key, seed: fastrand::u64(..) };
        let written =
            self.writer.write_one(shard, Command::Cart(CartCommand::Claim(claim)), options).await?;
        let Reply::Claimed(claimed) = written.outcome.result? else {
            return Err(unexpected_answer());
        };
        // Work may have been queued later in the very batch that found none.
        let index = written.outcome.exact_at.unwrap_or(written.version.index.saturating_sub(1));
        let until = claimed.next_in.map(|next| Instant::now() + Duration::from(next));
        let mut token = Token::default();
        token.add(shard, written.position);
        Ok((claimed.requests, Idle { version: Version { index, ..written.version }, until }, token))
    }

    fn may_have_work(&self, shard: ShardId) -> bool {
        self.idle[shard.index()].is_none_or(|idle| {
            let required = self.cluster.shard(shard).changes.required(Some(Topic::WORK));
            !idle.version.satisfies(required.version)
                || idle.until.is_some_and(|until| until <= Instant::now())
        })
    }

    /// Takes up to `limit` requests from the `wanted` shards, starting at a different one each time.
    /// Once it has some it returns them, whatever another shard does.
    pub async fn take(
        &mut self,
        limit: u16,
        key: Option<&Name>,
        options: &RequestOptions,
        wanted: impl Fn(ShardId) -> bool,
    ) -> Result<Vec<RequestView>, Refusal> {
        let shards = self.idle.len();
        // Two calls with one key then meet in the same shard, which answers both alike.
        let first =
            key.map_or_else(|| fastrand::u64(..), |key| xxh3_64(key.as_bytes())) as usize % shards;
        let (mut taken, mut failure) = (Vec::new(), None);
        for shard in self.cluster.ids().cycle().skip(first).take(shards) {
            let room = limit.saturating_sub(taken.len() as u16);
            if !wanted(shard) {
                // Left as idle but never asked, it would end every `wait` at once.
                self.idle[shard.index()] = None;
                continue;
            }
            if room == 0 || !self.may_have_work(shard) {
                continue;
            }
            match self.claim_from(shard, room, key.cloned(), options).await {
                Ok((requests, idle, token)) => {
                    self.idle[shard.index()] = (requests.len() < room.into()).then_some(idle);
                    self.token.merge(&token);
                    taken.extend(requests);
                }
                Err(refusal) => failure = Some(refusal),
            }
        }
        failure.filter(|_| taken.is_empty()).map_or(Ok(taken), Err)
    }

    /// Returns when a shard that had no work may have some, or at `latest`.
    pub async fn wait(&self, latest: Instant) {
        let idle =
            self.cluster.ids().zip(&self.idle).filter_map(|(shard, idle)| Some((shard, (*idle)?)));
        let wake = idle.clone().filter_map(|(_, idle)| idle.until).fold(latest, Instant::min);
        let changes = idle.map(|(shard, idle)| {
            self.cluster.shard(shard).changes.wait_for_change(Topic::WORK, idle.version).boxed()
        });
        self.stopping
            .run_until_cancelled(select_all(changes.chain([sleep_until(wake).boxed()])))
            .await;
    }

    /// `POST /v1/cart/claims`. A repeat under a key gets what the first call got, which a claim
    /// with a limit of zero looks up.
    pub async fn claim_for_caller(
        &mut self,
        limit: u16,
        mut options: RequestOptions,
    ) -> Result<Vec<RequestView>, Refusal> {
        if options.key.is_some() {
            let mut before = Vec::new();
            for answer in join_all(
                self.cluster
                    .ids()
                    .map(|shard| self.claim_from(shard, 0, options.key.clone(), &options)),
            )
            .await
            {
                let (requests, _, token) = answer?;
                self.token.merge(&token);
                before.extend(requests);
            }
            if !before.is_empty() {
                before.sort_by_key(|request| request.born);
                return Ok(before);
            }
        }
        loop {
            let mut taken = self.take(limit, options.key.as_ref(), &options, |_| true).await?;
            let until = options
                .wait_until
                .filter(|until| *until > Instant::now() && !self.stopping.is_cancelled());
            let Some(until) = until.filter(|_| taken.is_empty()) else {
                taken.sort_by_key(|request| request.born);
                return Ok(taken);
            };
            self.wait(until).await;
            options.deadline = self.cluster.deadline();
        }
    }
}
