//! Sending commands to shards. Begin at [`Writer::write`].
//!
//! A write is noted in its shard's `ChangeTracker` before its reply leaves, so no later read
//! through this proxy is served an answer from before it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::StatusCode;
use http::header::LOCATION;
use kidoku_model::cart::LineFound;
use kidoku_model::protocol::{Answer, Call, Outcome};
use kidoku_model::{Command, Position, Query, Refusal, Reply, ShardId, Topic, Weight};

use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::http::{HttpReply, RequestOptions};
use crate::read::{Cache, Entry, Reader, is_pending, is_queued};
use crate::render::Renderer;

/// A command's result, and the state of the shard that it reflects.
pub struct Written {
    pub outcome: Outcome,
    pub shard: ShardId,
    pub version: Version,
    pub position: Position,
}

pub struct Writer {
    cluster: Arc<Cluster>,
    cache: Arc<Cache>,
    /// For a caller who waits for the outcome of a cart request.
    reader: Arc<Reader>,
    renderer: Renderer,
}

impl Writer {
    pub fn new(
        cluster: Arc<Cluster>,
        cache: Arc<Cache>,
        reader: Arc<Reader>,
        renderer: Renderer,
    ) -> Self {
        Self { cluster, cache, reader, renderer }
    }

    pub async fn write(
        &self,
        command: Command,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        let slot = command.slot().ok_or_else(unexpected_answer)?;
        let written = self.write_one(self.cluster.shard_of(slot), command, options).await?;
        self.reply(written, options).await
    }

    /// Runs commands on one shard, in order. If the shard fails part way, `written` has those before.
    /// If it has split, they follow their slots; a command that has none is refused.
    /// A shard may answer in parts; `go_on` is told the weight of each that leaves commands to run.
    pub async fn write_many(
        &self,
        shard: ShardId,
        commands: Vec<Command>,
        options: &RequestOptions,
        written: &mut Vec<Written>,
        go_on: impl Fn(usize) -> Result<(), Refusal> + Sync,
    ) -> Result<(), Refusal> {
        let changes = &self.cluster.shard(shard).changes;
        let repeatable = commands.iter().all(Command::is_repeatable);
        let mut call = Call::Write {
            commands,
            after: options.token.at(shard),
            durability: options.durability,
        };
        loop {
            let era = changes.era();
            let answer = self.cluster.call(shard, &call, repeatable, options.deadline).await;
            let Call::Write { commands, after, .. } = &mut call else {
                return Err(unexpected_answer());
            };
            if answer.as_ref().is_err_and(|refusal| options.stale.excuses(refusal)) {
                *after = Position::default();
                continue;
            }
            if answer.as_ref().is_err_and(|refusal| refusal.is_split)
                && commands.iter().all(|command| command.slot().is_some())
            {
                let commands = std::mem::take(commands);
                return self.write_to_halves(shard, commands, options, written, &go_on).await;
            }
            let Answer::Written(outcomes, moment) = answer? else {
                return Err(unexpected_answer());
            };
            let weight = outcomes.weight();
            for (command, outcome) in
                commands.drain(..outcomes.len().min(commands.len())).zip(outcomes)
            {
                // A claim adds no work, and noting it would only wake other claimers.
                if command.topic() != Some(Topic::WORK) {
                    changes.note_write(command.topic(), moment.index);
                }
                for request in outcome.result.iter().flat_map(Reply::requests) {
                    changes.note_write(Some(request.id.topic()), moment.index);
                    changes.note_write(Some(Topic::of(&request.item)), moment.index);
                }
                if let Ok(Reply::Line(LineFound { changed: Some(item), .. })) = &outcome.result {
                    changes.note_write(Some(Topic::of(item)), moment.index);
                }
                let version = Version { era, index: moment.index };
                let position = outcome.shown.unwrap_or(moment.position);
                written.push(Written { outcome, shard, version, position });
            }
            if commands.is_empty() {
                return Ok(());
            }
            go_on(weight)?;
        }
    }

    /// Goes on with [`Self::write_many`] in the halves of a shard that has split.
    fn write_to_halves<'a>(
        &'a self,
        whole: ShardId,
        commands: Vec<Command>,
        options: &'a RequestOptions,
        written: &'a mut Vec<Written>,
        go_on: &'a (dyn Fn(usize) -> Result<(), Refusal> + Sync),
    ) -> BoxFuture<'a, Result<(), Refusal>> {
        let [left, right] = whole.halves();
        let is_left = move |command: &Command| command.slot().is_some_and(|slot| left.holds(slot));
        let write = async move |half, commands: Vec<_>| {
            let mut written = Vec::new();
            let ended = match commands.is_empty() {
                true => Ok(()),
                false => self.write_many(half, commands, options, &mut written, go_on).await,
            };
            (written.into_iter(), ended)
        };
        Box::pin(async move {
            let sides = Vec::from_iter(commands.iter().map(is_left));
            let (lefts, rights) = commands.into_iter().partition(is_left);
            let (mut lefts, mut rights) = tokio::join!(write(left, lefts), write(right, rights));
            let next = |is_left| if is_left { lefts.0.next() } else { rights.0.next() };
            written.extend(sides.into_iter().map_while(next));
            // One half went on past the other's failure, so no refusal may say that the rest did not run.
            let ran_further = lefts.0.len() + rights.0.len() > 0;
            lefts.1.and(rights.1).map_err(|refusal| match ran_further {
                true => Refusal::unavailable(format!("shard {whole} split, and then: {refusal}")),
                false => refusal,
            })
        })
    }

    pub async fn write_one(
        &self,
        shard: ShardId,
        command: Command,
        options: &RequestOptions,
    ) -> Result<Written, Refusal> {
        let mut written = Vec::with_capacity(1);
        self.write_many(shard, vec![command], options, &mut written, |_| Ok(())).await?;
        written.pop().ok_or_else(unexpected_answer)
    }

    /// Turns a write's result into its reply, and caches that as the answer to the matching read.
    pub async fn reply(
        &self,
        written: Written,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        let Written { outcome, shard, version, position } = written;
        let reply = outcome.result?;
        let Some(body) = self.renderer.render(&reply, None, position) else {
            return Ok(HttpReply::empty().at(shard, position));
        };
        let (echo, is_pending, tag) = (Query::answered_by(&reply), is_pending(&reply), reply.tag());
        // If a later command of the same batch outdated the reply, it counts as the oldest version.
        let version = Version { index: outcome.exact_at.unwrap_or(0), ..version };
        let is_rarely_read = matches!(reply, Reply::Sent(_) | Reply::Registered(_)) && !is_pending;
        let is_cached =
            outcome.exact_at.is_some() && (!is_rarely_read || self.cache.admits_rarely_read());
        if let Some(query) = echo.as_ref().filter(|_| is_cached) {
            self.cache.put(
                query.clone(),
                Entry {
                    body: body.clone(),
                    tag,
                    version,
                    position,
                    is_pending,
                    is_queued: is_queued(&reply),
                },
            );
        }
        let mut served =
            HttpReply { tag, ..HttpReply::json(StatusCode::OK, body).at(shard, position) };
        if let Some(query) = echo.filter(|_| is_pending && options.wait_until.is_some()) {
            served = Box::pin(self.reader.await_outcome(query, version, served, options)).await;
            (served.cache, served.has_waited) = (None, true);
        }
        Ok(match reply {
            Reply::Sent(_) => HttpReply { status: StatusCode::CREATED, ..served },
            Reply::Registered(request) => HttpReply { status: StatusCode::CREATED, ..served }
                .with(LOCATION, &format!("/v1/cart/requests/{}", request.id)),
            _ => served,
        })
    }
}
