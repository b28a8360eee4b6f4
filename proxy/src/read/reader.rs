//! Chooses how to answer a query: from the cache, from one shard, or from all of them.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::{BoxStream, FuturesUnordered, select_all};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use http::StatusCode;
use kidoku_model::cart::{CartQuery, Status};
use kidoku_model::chat::ChatQuery;
use kidoku_model::protocol::{Answer, Call, Freshness, Moment, ShardAnswer, ShardRead};
use kidoku_model::{Position, Query, Refusal, Reply, ShardId, Slot, Topic};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::bundle::Bundle;
use super::cache::{Cache, Entry};
use super::gather::merge;
use super::hedge::Hedger;
use crate::cluster::{Cluster, Required, SHORT_LIST, Version, across_splits, unexpected_answer};
use crate::http::{CacheResult, Consistency, HttpReply, RequestOptions, Stale, Token, check_read};
use crate::render::Renderer;

pub struct Reader {
    cluster: Arc<Cluster>,
    cache: Arc<Cache>,
    hedger: Arc<Hedger>,
    renderer: Renderer,
    /// Ends the calls that wait for a cart request's outcome.
    stopping: CancellationToken,
}

impl Reader {
    pub fn new(
        cluster: Arc<Cluster>,
        cache: Arc<Cache>,
        hedger: Arc<Hedger>,
        renderer: Renderer,
        stopping: CancellationToken,
    ) -> Self {
        Self { cluster, cache, hedger, renderer, stopping }
    }

    pub async fn read(&self, query: Query, options: &RequestOptions) -> Result<HttpReply, Refusal> {
        // Rare paths are boxed, so that a cache hit does not carry their state.
        let Some((slot, topic)) = query.subject() else {
            return Box::pin(self.gather(query, options)).await;
        };
        let (entry, served) = self.read_slot(slot, topic, &query, options).await?;
        check_read(&options.only_if, entry.tag)?;
        Ok(match entry.is_pending && options.wait_until.is_some() {
            true => {
                let outcome = Box::pin(self.await_outcome(query, entry.version, served, options));
                HttpReply { has_waited: true, ..outcome.await }
            }
            false => served,
        })
    }

    /// `Prefer: wait`: reads a cart request again each time that the feed says it has changed,
    /// until it is finished or in doubt. On any failure it returns the last state it saw.
    pub async fn await_outcome(
        &self,
        query: Query,
        mut version: Version,
        mut served: HttpReply,
        options: &RequestOptions,
    ) -> HttpReply {
        let (Query::Cart(CartQuery::Request(id)), Some(until)) = (&query, options.wait_until)
        else {
            return served;
        };
        let (slot, topic) = (id.slot(), id.topic());
        loop {
            let shard = self.cluster.shard_of(slot);
            let changed = timeout_at(
                until,
                self.cluster.shard(shard).changes.wait_for_change(topic, version),
            );
            let Some(Ok(())) = self.stopping.run_until_cancelled(changed).await else {
                return served;
            };
            let options = RequestOptions { deadline: self.cluster.deadline(), ..options.clone() };
            let Ok((entry, newer)) = self.read_slot(slot, Some(topic), &query, &options).await
            else {
                return served;
            };
            (version, served) = (entry.version, newer);
            if !entry.is_pending {
                return served;
            }
        }
    }

    fn read_slot(
        &self,
        slot: Slot,
        topic: Option<Topic>,
        query: &Query,
        options: &RequestOptions,
    ) -> impl Future<Output = Result<(Entry, HttpReply), Refusal>> {
        across_splits(move || self.read_shard(self.cluster.shard_of(slot), topic, query, options))
    }

    async fn read_shard(
        &self,
        shard: ShardId,
        topic: Option<Topic>,
        query: &Query,
        options: &RequestOptions,
    ) -> Result<(Entry, HttpReply), Refusal> {
        let after = options.token.at(shard).join(query.needs());
        let needs_leader = self.leader_freshness(shard, options);
        let required = self.cluster.shard(shard).changes.required(topic);
        let version = required.version;
        let freshness = needs_leader.unwrap_or(Freshness::Index(version.index));
        let fetch = |stale| {
            let read = ShardRead { shard, query: query.clone(), after, freshness };
            Box::pin(self.fetch(read, stale, version.era, options.deadline))
        };
        // The cache is of use only if the feed is live, and would report a change to this answer.
        let watched = required.feed_position.zip(topic).filter(|_| self.cache.is_on());
        // An entry that nothing has outdated is as good as one read at the feed's position.
        let current = |feed| {
            self.cache.get(query, |entry| {
                entry.version.satisfies(version) && entry.position.join(feed).includes(after)
            })
        };
        let (entry, result) = match (watched, needs_leader) {
            (Some((feed, topic)), Some(Freshness::Fresh)) if is_worth_revalidating(query) => {
                let entry = match current(feed) {
                    Some(entry) if self.still_stands(shard, topic, required, options).await? => {
                        entry
                    }
                    _ => self.keep(query, fetch(&options.stale).await?, options),
                };
                (entry, past_the_cache(options))
            }
            (None, _) | (_, Some(_)) => (fetch(&options.stale).await?, past_the_cache(options)),
            (Some((feed, _)), None) => {
                match current(feed) {
                    Some(entry) => (entry, CacheResult::Hit),
                    // Other callers share this fetch, so it may not settle for a stale answer.
                    None if feed.includes(after) => {
                        let fetch = fetch(Stale::REFUSED);
                        (
                            Box::pin(self.cache.fill(query.clone(), version, fetch)).await?,
                            CacheResult::Miss,
                        )
                    }
                    // The token is ahead of the feed, so another caller's fetch may not reach it.
                    None => {
                        (self.keep(query, fetch(&options.stale).await?, options), CacheResult::Miss)
                    }
                }
            }
        };
        let served = HttpReply::json(StatusCode::OK, entry.body.clone()).at(shard, entry.position);
        let served = HttpReply { cache: Some(result), tag: entry.tag, ..served };
        Ok((entry, served))
    }

    fn keep(&self, query: &Query, entry: Entry, options: &RequestOptions) -> Entry {
        // A stale answer would pass for a whole one once the feed has caught up.
        if !options.stale.was_applied() {
            self.cache.put(query.clone(), entry.clone());
        }
        entry
    }

    /// Whether the leader, under its lease, knows of no change to `topic` beyond what the feed had
    /// told when an answer was found to meet `required`.
    async fn still_stands(
        &self,
        shard: ShardId,
        topic: Topic,
        required: Required,
        options: &RequestOptions,
    ) -> Result<bool, Refusal> {
        let call = Call::IsUnchanged { topic, since: required.feed_index };
        let answer = Box::pin(self.cluster.call(shard, &call, true, options.deadline)).await?;
        // In another era, the same index may be of another log.
        let is_same_era = self.cluster.shard(shard).changes.era() == required.version.era;
        Ok(is_same_era && matches!(answer, Answer::IsUnchanged(true)))
    }

    /// `None` if the cache or any replica may answer, at the version that is required after this call.
    fn leader_freshness(&self, shard: ShardId, options: &RequestOptions) -> Option<Freshness> {
        match options.consistency {
            Consistency::Fresh => Some(Freshness::Fresh),
            Consistency::Global => Some(Freshness::Global),
            // Only the leader is then sure to hold what the token has shed.
            Consistency::Cached => (options.token.is_present()
                && !self.cluster.shard(shard).settled.is_feed_recent())
            .then_some(Freshness::Fresh),
        }
    }

    async fn fetch(
        &self,
        read: ShardRead,
        stale: &Stale,
        era: u64,
        deadline: Instant,
    ) -> Result<Entry, Refusal> {
        let query = read.query.clone();
        let (reply, Moment { index, position }) = self.finish(read, None, stale, deadline).await?;
        let body =
            self.renderer.render(&reply, Some(&query), position).ok_or_else(unexpected_answer)?;
        Ok(Entry {
            body,
            tag: reply.tag(),
            version: Version { era, index },
            position,
            is_pending: is_pending(&reply),
            is_queued: is_queued(&reply),
        })
    }

    /// Puts a query to one shard, past the cache, and leaves the reply unrendered.
    pub async fn ask(
        &self,
        shard: ShardId,
        query: Query,
        after: Position,
        freshness: Freshness,
        deadline: Instant,
    ) -> Result<(Reply, Moment), Refusal> {
        let call = Call::Read { query, after, freshness };
        let answer = match self.hedger.may_race(shard, freshness) {
            true => self.hedger.read_anywhere(shard, &call, deadline).await?,
            false => self.cluster.call(shard, &call, true, deadline).await?,
        };
        let Answer::Read(result, moment) = answer else { return Err(unexpected_answer()) };
        self.note(shard, (result, moment))
    }

    /// Not cached, since any write to any shard might change the answer.
    async fn gather(&self, query: Query, options: &RequestOptions) -> Result<HttpReply, Refusal> {
        let (reply, token) = self.ask_all(&query, options).await?;
        let body = self.renderer.render(&reply, Some(&query), Position::default());
        Ok(Self::gathered(body.ok_or_else(unexpected_answer)?, token, options))
    }

    pub(super) fn gathered(body: Bytes, token: Token, options: &RequestOptions) -> HttpReply {
        let cache = Some(past_the_cache(options));
        HttpReply { token, cache, ..HttpReply::json(StatusCode::OK, body) }
    }

    pub(super) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(super) fn renderer(&self) -> Renderer {
        self.renderer
    }

    /// Puts a query to every shard. If one does not answer, the result is an error, never a short
    /// list.
    pub async fn ask_all(
        &self,
        query: &Query,
        options: &RequestOptions,
    ) -> Result<(Reply, Token), Refusal> {
        across_splits(|| self.merge_all(query, options)).await
    }

    /// Each part is merged as it comes, so that little more than a node's answer is held.
    async fn merge_all(
        &self,
        query: &Query,
        options: &RequestOptions,
    ) -> Result<(Reply, Token), Refusal> {
        let queries = self.cluster.ids().map(|shard| (shard, query.clone()));
        let mut asks = self.ask_each(queries, options);
        let (mut merged, mut token) = (None, Token::default());
        while let Some((shard, reply, moment)) = asks.try_next().await? {
            token.add(shard, moment.position);
            merged = Some(match merged {
                Some(merged) => merge(query, merged, reply)?,
                None => reply,
            });
        }
        Ok((merged.ok_or_else(unexpected_answer)?, token))
    }

    /// Puts its own query to each of some shards, in one call to each node and past the cache.
    /// Yields every one's reply or refusal, in no order. Each waits for the token and for its
    /// [`Query::needs`], unless `Prefer: stale` applies.
    pub fn ask_each<'a>(
        &'a self,
        queries: impl IntoIterator<Item = (ShardId, Query)>,
        options: &'a RequestOptions,
    ) -> BoxStream<'a, Result<(ShardId, Reply, Moment), Refusal>> {
        let reads = queries.into_iter().map(|(shard, query)| {
            let freshness = self.leader_freshness(shard, options).unwrap_or_else(|| {
                Freshness::Index(self.cluster.shard(shard).changes.required(None).version.index)
            });
            let after = options.token.at(shard).join(query.needs());
            ShardRead { shard, query, after, freshness }
        });
        let ask_node = |bundle: Bundle<'a>| async move {
            let answers = bundle.ask(options.deadline).await;
            let finish = |(read, answer): (ShardRead, _)| {
                let shard = read.shard;
                self.finish(read, answer, &options.stale, options.deadline)
                    .map_ok(move |(reply, moment)| (shard, reply, moment))
            };
            answers.map(finish).collect::<FuturesUnordered<_>>()
        };
        let bundles = Bundle::by_node(&self.hedger, reads).into_iter();
        select_all(bundles.map(|bundle| ask_node(bundle).flatten_stream().boxed())).boxed()
    }

    /// Makes `read` by itself unless it has an `answer` already, and again if it may be stale.
    async fn finish(
        &self,
        ShardRead { shard, query, after, freshness }: ShardRead,
        answer: Option<ShardAnswer>,
        stale: &Stale,
        deadline: Instant,
    ) -> Result<(Reply, Moment), Refusal> {
        let again = stale.is_preferred().then(|| query.clone());
        let result = match answer {
            Some(answer) => self.note(shard, answer),
            None => Box::pin(self.ask(shard, query, after, freshness, deadline)).await,
        };
        match (result, again) {
            (Err(refusal), Some(query)) if stale.excuses(&refusal) => {
                // The leader has all that is here, and so the part of the token that has arrived.
                let freshness = match freshness {
                    Freshness::Index(_) => Freshness::Fresh,
                    at_leader => at_leader,
                };
                Box::pin(self.ask(shard, query, Position::default(), freshness, deadline)).await
            }
            (result, _) => result,
        }
    }

    fn note(&self, shard: ShardId, answer: ShardAnswer) -> Result<(Reply, Moment), Refusal> {
        let (result, moment) = answer;
        self.cluster.shard(shard).changes.note_read(moment.index);
        Ok((result?, moment))
    }
}

/// A page costs far more to read again than to ask the leader about. Long ones are those of scans,
/// which would only push others out of the cache.
fn is_worth_revalidating(query: &Query) -> bool {
    matches!(query, Query::Chat(_, ChatQuery::Page(page)) if page.limit <= SHORT_LIST)
}

fn past_the_cache(options: &RequestOptions) -> CacheResult {
    match options.consistency {
        Consistency::Cached => CacheResult::Miss,
        Consistency::Fresh | Consistency::Global => CacheResult::Bypass,
    }
}

/// Whether the reply shows a cart request whose outcome a caller may wait for.
pub fn is_pending(reply: &Reply) -> bool {
    reply.requests().iter().any(|request| request.status.is_pending())
}

pub fn is_queued(reply: &Reply) -> bool {
    reply.requests().iter().any(|request| request.status == Status::IsQueuing)
}
