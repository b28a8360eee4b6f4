//! Carries out what a route asks for, on the terms of the request.

use std::time::Duration;

use futures_util::future::{BoxFuture, try_join_all};
use http::StatusCode;
use http::header::LOCATION;
use kidoku_model::cart::CartQuery;
use kidoku_model::protocol::{Answer, Call, Freshness, Moment, Outcome};
use kidoku_model::{Command, Position, Query, Refusal, Reply, ShardId, Topic};
use tokio::time::{Instant, timeout_at};

use crate::Proxy;
use crate::cluster::{Version, unexpected};
use crate::http::options::{Consistency, Terms};
use crate::http::{CacheResult, Served};
use crate::read::cache::Entry;

/// Erasure and admin jobs take as long as they take; this only ends one that is stuck.
const JOB_PATIENCE: Duration = Duration::from_secs(24 * 3_600);

pub enum Action {
    Write(Command),
    Read(Query),
    /// A command that the proxy turns away by itself, but that still counts in its insights.
    Refuse(Command, Refusal),
    Run(BoxFuture<'static, Result<Served, Refusal>>),
}

impl Action {
    pub fn run(
        work: impl Future<Output = Result<Served, Refusal>> + Send + 'static,
    ) -> Result<Self, Refusal> {
        Ok(Self::Run(Box::pin(work)))
    }
}

/// A command's result, and the state of the shard that it reflects.
pub struct Written {
    pub outcome: Outcome,
    pub shard: ShardId,
    pub version: Version,
    pub position: Position,
}

impl Proxy {
    pub(crate) async fn perform(&self, action: Action, terms: &Terms) -> Result<Served, Refusal> {
        match action {
            Action::Write(command) => match command.slot() {
                Some(slot) => {
                    self.finish(
                        self.write_one(self.cluster.shard_of(slot), command, terms).await?,
                        terms,
                    )
                    .await
                }
                None => Box::pin(self.write_everywhere(command, terms)).await,
            },
            Action::Read(query) => match query.subject() {
                Some((slot, topic)) => {
                    let shard = self.cluster.shard_of(slot);
                    let waited = terms.wait_until.map(|_| query.clone());
                    let (entry, served) = self.read(shard, topic, query, terms).await?;
                    match waited.filter(|_| entry.is_pending) {
                        Some(query) => {
                            Ok(Box::pin(self.await_outcome(query, entry.version, served, terms))
                                .await)
                        }
                        None => Ok(served),
                    }
                }
                None => Box::pin(self.gather(query, terms)).await,
            },
            Action::Refuse(_, refusal) => Err(refusal),
            Action::Run(work) => work.await,
        }
    }

    /// A deadline for work that has none, once every shard has shown that it is there to do it.
    pub(crate) async fn job_deadline(&self, terms: &Terms) -> Result<Instant, Refusal> {
        self.check_ready(terms.deadline).await?;
        Ok(Instant::now() + JOB_PATIENCE)
    }

    pub(crate) async fn check_ready(&self, deadline: Instant) -> Result<(), Refusal> {
        let query = Query::Blocks { after: None, limit: 0 };
        let call = Call::Read { query, after: Position::default(), freshness: Freshness::Fresh };
        try_join_all(
            self.cluster.ids().map(|shard| self.cluster.call(shard, &call, true, deadline)),
        )
        .await
        .map(drop)
    }

    /// Runs commands on one shard, in order. If the shard fails part way, `written` has those before.
    pub(crate) async fn write(
        &self,
        shard: ShardId,
        commands: Vec<Command>,
        terms: &Terms,
        written: &mut Vec<Written>,
    ) -> Result<(), Refusal> {
        let changes = &self.cluster.shard(shard).changes;
        let repeatable = commands.iter().all(Command::is_repeatable);
        let mut call = Call::Write { commands, after: terms.token.at(shard), remote: terms.remote };
        loop {
            let era = changes.era();
            let answer = self.cluster.call(shard, &call, repeatable, terms.deadline).await?;
            let (Answer::Written(outcomes, moment), Call::Write { commands, .. }) =
                (answer, &mut call)
            else {
                return Err(unexpected());
            };
            for (command, outcome) in
                commands.drain(..outcomes.len().min(commands.len())).zip(outcomes)
            {
                // Noting a claim as work would only wake other claims.
                if command.topic() != Some(Topic::WORK) {
                    changes.wrote(command.topic(), moment.index);
                }
                for request in outcome.result.iter().flat_map(Reply::requests) {
                    changes.wrote(Some(request.id.topic()), moment.index);
                    changes.wrote(Some(Topic::of(&request.item)), moment.index);
                }
                let version = Version { era, index: moment.index };
                written.push(Written { outcome, shard, version, position: moment.position });
            }
            if commands.is_empty() {
                return Ok(());
            }
        }
    }

    pub(crate) async fn write_one(
        &self,
        shard: ShardId,
        command: Command,
        terms: &Terms,
    ) -> Result<Written, Refusal> {
        let mut written = Vec::with_capacity(1);
        self.write(shard, vec![command], terms, &mut written).await?;
        written.pop().ok_or_else(unexpected)
    }

    async fn write_everywhere(&self, command: Command, terms: &Terms) -> Result<Served, Refusal> {
        let terms = Terms { deadline: self.job_deadline(terms).await?, ..terms.clone() };
        let mut served = Served::empty();
        for written in try_join_all(
            self.cluster.ids().map(|shard| self.write_one(shard, command.clone(), &terms)),
        )
        .await?
        {
            written.outcome.result?;
            served.token.add(written.shard, written.position);
        }
        Ok(served)
    }

    /// Turns a write's result into its reply, and leaves that in the cache.
    pub(crate) async fn finish(&self, written: Written, terms: &Terms) -> Result<Served, Refusal> {
        let Written { outcome, shard, version, position } = written;
        let reply = outcome.result?;
        let Some(body) = self.render(&reply, None, position) else {
            return Ok(Served::empty().at(shard, position));
        };
        let (echo, is_pending) = (reply.echo(), is_pending(&reply));
        // A reply that a later command of its batch outdated is as old as any.
        let version = Version { index: outcome.exact_at.unwrap_or(0), ..version };
        if let Some(query) =
            echo.as_ref().filter(|_| outcome.exact_at.is_some() && self.cache.is_on())
        {
            self.cache
                .put(query.clone(), Entry { body: body.clone(), version, position, is_pending });
        }
        let mut served = Served::json(StatusCode::OK, body).at(shard, position);
        if let Some(query) = echo.filter(|_| is_pending && terms.wait_until.is_some()) {
            served = Box::pin(self.await_outcome(query, version, served, terms)).await;
            served.cache = None;
        }
        Ok(match reply {
            Reply::Sent(_) => Served { status: StatusCode::CREATED, ..served },
            Reply::Ordered(request) => Served { status: StatusCode::CREATED, ..served }
                .with(LOCATION, &format!("/v1/cart/requests/{}", request.id)),
            _ => served,
        })
    }

    /// `Prefer: wait`: reads a cart request again each time that the feed says it has changed,
    /// until it is finished or in doubt. Whatever goes wrong, what was last known is still true.
    async fn await_outcome(
        &self,
        query: Query,
        mut version: Version,
        mut served: Served,
        terms: &Terms,
    ) -> Served {
        let (Query::Cart(CartQuery::Request(id)), Some(until)) = (&query, terms.wait_until) else {
            return served;
        };
        let (shard, topic) = (self.cluster.shard_of(id.slot()), id.topic());
        loop {
            let changed =
                timeout_at(until, self.cluster.shard(shard).changes.outdates(topic, version));
            let Some(Ok(())) = self.stopping.run_until_cancelled(changed).await else {
                return served;
            };
            let terms =
                Terms { deadline: Instant::now() + self.settings.deadline, ..terms.clone() };
            let Ok((entry, newer)) = self.read(shard, Some(topic), query.clone(), &terms).await
            else {
                return served;
            };
            (version, served) = (entry.version, newer);
            if !entry.is_pending {
                return served;
            }
        }
    }

    async fn read(
        &self,
        shard: ShardId,
        topic: Option<Topic>,
        query: Query,
        terms: &Terms,
    ) -> Result<(Entry, Served), Refusal> {
        let after = terms.token.at(shard).join(query.needs());
        let need = self.cluster.shard(shard).changes.need(topic);
        let fetch = |query, freshness| {
            Box::pin(self.fetch(shard, query, after, freshness, need.version.era, terms.deadline))
        };
        let any_replica = Freshness::Index(need.version.index);
        let (entry, result) =
            match (terms.consistency, need.fed.filter(|_| self.cache.is_on() && topic.is_some())) {
                (Consistency::Fresh, _) => {
                    (fetch(query, Freshness::Fresh).await?, CacheResult::Bypass)
                }
                (Consistency::Global, _) => {
                    (fetch(query, Freshness::Global).await?, CacheResult::Bypass)
                }
                (Consistency::Cached, None) => {
                    (fetch(query, any_replica).await?, CacheResult::Miss)
                }
                (Consistency::Cached, Some(fed)) => {
                    // An entry that is still good at the feed's position is as good as one read there.
                    let is_reached = |entry: &Entry| entry.position.join(fed).includes(after);
                    match self.cache.get(&query, need.version).filter(is_reached) {
                        Some(entry) => (entry, CacheResult::Hit),
                        None if fed.includes(after) => {
                            let fetch = fetch(query.clone(), any_replica);
                            let fill = self.cache.fill(query, need.version, fetch);
                            (Box::pin(fill).await?, CacheResult::Miss)
                        }
                        None => {
                            let entry = fetch(query.clone(), any_replica).await?;
                            self.cache.put(query, entry.clone());
                            (entry, CacheResult::Miss)
                        }
                    }
                }
            };
        let served = Served::json(StatusCode::OK, entry.body.clone()).at(shard, entry.position);
        Ok((entry, Served { cache: Some(result), ..served }))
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
        let body = self.render(&reply, Some(&query), position).ok_or_else(unexpected)?;
        Ok(Entry {
            body,
            version: Version { era, index },
            position,
            is_pending: is_pending(&reply),
        })
    }

    pub(crate) async fn ask(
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
                self.cluster.read_anywhere(shard, &call, deadline).await?
            }
            _ => self.cluster.call(shard, &call, true, deadline).await?,
        };
        let Answer::Read(result, moment) = answer else { return Err(unexpected()) };
        Ok((result?, moment))
    }
}

fn is_pending(reply: &Reply) -> bool {
    reply.requests().iter().any(|request| request.status.is_pending())
}
