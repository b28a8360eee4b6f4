//! Chooses how to answer a query: from the cache, from one shard, or from all of them.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::stream::{BoxStream, FuturesUnordered};
use futures_util::{StreamExt, TryFutureExt, TryStreamExt};
use http::StatusCode;
use kidoku_model::cart::CartQuery;
use kidoku_model::protocol::{Answer, Call, Freshness, Moment};
use kidoku_model::{Position, Query, Refusal, Reply, ShardId, Topic};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::cache::{Cache, Entry};
use super::gather::{falls_short, first_try, merge};
use super::hedge::Hedger;
use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::http::{CacheResult, Consistency, HttpReply, RequestOptions, Token};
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
        let awaited = options.wait_until.map(|_| query.clone());
        let (entry, served) =
            self.read_shard(self.cluster.shard_of(slot), topic, query, options).await?;
        Ok(match awaited.filter(|_| entry.is_pending) {
            Some(query) => {
                Box::pin(self.await_outcome(query, entry.version, served, options)).await
            }
            None => served,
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
        let (shard, topic) = (self.cluster.shard_of(id.slot()), id.topic());
        loop {
            let changed = timeout_at(
                until,
                self.cluster.shard(shard).changes.wait_for_change(topic, version),
            );
            let Some(Ok(())) = self.stopping.run_until_cancelled(changed).await else {
                return served;
            };
            let options = RequestOptions { deadline: self.cluster.deadline(), ..options.clone() };
            let Ok((entry, newer)) =
                self.read_shard(shard, Some(topic), query.clone(), &options).await
            else {
                return served;
            };
            (version, served) = (entry.version, newer);
            if !entry.is_pending {
                return served;
            }
        }
    }

    async fn read_shard(
        &self,
        shard: ShardId,
        topic: Option<Topic>,
        query: Query,
        options: &RequestOptions,
    ) -> Result<(Entry, HttpReply), Refusal> {
        let after = options.token.at(shard).join(query.needs());
        let required = self.cluster.shard(shard).changes.required(topic);
        let version = required.version;
        let fetch = |query, freshness| {
            Box::pin(self.fetch(shard, query, after, freshness, version.era, options.deadline))
        };
        let any_replica = Freshness::Index(version.index);
        // The cache is of use only if the feed is live, and would report a change to this answer.
        let feed = required.feed_position.filter(|_| self.cache.is_on() && topic.is_some());
        let (entry, result) = match (options.consistency, feed) {
            (Consistency::Fresh, _) => (fetch(query, Freshness::Fresh).await?, CacheResult::Bypass),
            (Consistency::Global, _) => {
                (fetch(query, Freshness::Global).await?, CacheResult::Bypass)
            }
            (Consistency::Cached, None) => (fetch(query, any_replica).await?, CacheResult::Miss),
            (Consistency::Cached, Some(feed)) => {
                // An entry that nothing has outdated is as good as one read at the feed's position.
                let is_current = |entry: &Entry| {
                    entry.version.satisfies(version) && entry.position.join(feed).includes(after)
                };
                match self.cache.get(&query, is_current) {
                    Some(entry) => (entry, CacheResult::Hit),
                    None if feed.includes(after) => {
                        let fetch = fetch(query.clone(), any_replica);
                        (Box::pin(self.cache.fill(query, version, fetch)).await?, CacheResult::Miss)
                    }
                    // The token is ahead of the feed, so another caller's fetch may not reach it.
                    None => {
                        let entry = fetch(query.clone(), any_replica).await?;
                        self.cache.put(query, entry.clone());
                        (entry, CacheResult::Miss)
                    }
                }
            }
        };
        let served = HttpReply::json(StatusCode::OK, entry.body.clone()).at(shard, entry.position);
        Ok((entry, HttpReply { cache: Some(result), ..served }))
    }

    async fn fetch(
        &self,
        shard: ShardId,
        query: Query,
        after: Position,
        freshness: Freshness,
        era: u64,
        deadline: Instant,
    ) -> Result<Entry, Refusal> {
        let (reply, Moment { index, position }) =
            self.ask(shard, query.clone(), after, freshness, deadline).await?;
        let body =
            self.renderer.render(&reply, Some(&query), position).ok_or_else(unexpected_answer)?;
        Ok(Entry {
            body,
            version: Version { era, index },
            position,
            is_pending: is_pending(&reply),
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
        let answer = match freshness {
            Freshness::Index(index) if index < u64::MAX => {
                self.hedger.read_anywhere(shard, &call, deadline).await?
            }
            _ => self.cluster.call(shard, &call, true, deadline).await?,
        };
        let Answer::Read(result, moment) = answer else { return Err(unexpected_answer()) };
        self.cluster.shard(shard).changes.note_read(moment.index);
        Ok((result?, moment))
    }

    /// Not cached, since any write to any shard might change the answer.
    async fn gather(&self, query: Query, options: &RequestOptions) -> Result<HttpReply, Refusal> {
        let share = first_try(&query, self.shards());
        let (mut reply, mut token) =
            self.merge_all(share.as_ref().unwrap_or(&query), &query, options).await?;
        if share.is_some() && falls_short(&query, &reply) {
            (reply, token) = self.ask_all(&query, options).await?;
        }
        let body = self.renderer.render(&reply, Some(&query), Position::default());
        Ok(Self::gathered(body.ok_or_else(unexpected_answer)?, token, options))
    }

    pub(super) fn gathered(body: Bytes, token: Token, options: &RequestOptions) -> HttpReply {
        let is_cached = options.consistency == Consistency::Cached;
        let cache = Some(if is_cached { CacheResult::Miss } else { CacheResult::Bypass });
        HttpReply { token, cache, ..HttpReply::json(StatusCode::OK, body) }
    }

    pub(super) fn shards(&self) -> u16 {
        self.cluster.ids().count() as u16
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
        self.merge_all(query, query, options).await
    }

    /// Puts `part` to every shard, and merges the answers into one to `whole`.
    async fn merge_all(
        &self,
        part: &Query,
        whole: &Query,
        options: &RequestOptions,
    ) -> Result<(Reply, Token), Refusal> {
        // Each part is merged as it comes, so that only about a page is held.
        let mut asks = self.ask_each(|_| Some(part.clone()), options);
        let (mut merged, mut token) = (None, Token::default());
        while let Some((shard, reply, moment)) = asks.try_next().await? {
            token.add(shard, moment.position);
            merged = Some(match merged {
                Some(merged) => merge(whole, merged, reply)?,
                None => reply,
            });
        }
        Ok((merged.ok_or_else(unexpected_answer)?, token))
    }

    /// Puts its own query, if any, to each shard.
    pub fn ask_each<'a>(
        &'a self,
        mut query_for: impl FnMut(ShardId) -> Option<Query>,
        options: &'a RequestOptions,
    ) -> BoxStream<'a, Result<(ShardId, Reply, Moment), Refusal>> {
        let asks = self.cluster.ids().filter_map(|shard| {
            let query = query_for(shard)?;
            let freshness = match options.consistency {
                Consistency::Cached => {
                    Freshness::Index(self.cluster.shard(shard).changes.required(None).version.index)
                }
                Consistency::Fresh => Freshness::Fresh,
                Consistency::Global => Freshness::Global,
            };
            let after = options.token.at(shard).join(query.needs());
            let ask = self.ask(shard, query, after, freshness, options.deadline);
            Some(ask.map_ok(move |(reply, moment)| (shard, reply, moment)))
        });
        asks.collect::<FuturesUnordered<_>>().boxed()
    }
}

/// Whether the reply shows a cart request whose outcome a caller may wait for.
pub fn is_pending(reply: &Reply) -> bool {
    reply.requests().iter().any(|request| request.status.is_pending())
}
