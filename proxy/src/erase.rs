//! Carries an erasure to every shard, and finishes those that another proxy left half done.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use kidoku_model::protocol::Freshness;
use kidoku_model::{Command, Position, Query, Refusal, Reply, ShardId, Stamp, Topic, User};
use tokio::time::sleep;

use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::http::{HttpReply, RequestOptions};
use crate::read::Reader;
use crate::write::Writer;

/// How long the proxy that began an erasure has it to itself. Joining in sooner would be harmless.
const HEAD_START: Duration = Duration::from_secs(2);

pub struct Eraser {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    writer: Arc<Writer>,
}

impl Eraser {
    pub fn new(cluster: Arc<Cluster>, reader: Arc<Reader>, writer: Arc<Writer>) -> Self {
        Self { cluster, reader, writer }
    }

    pub async fn erase(&self, user: User, options: &RequestOptions) -> Result<HttpReply, Refusal> {
        let options = self.for_long_job(options).await?;
        let begun =
            self.writer.write_one(self.cluster.first(), Command::Erase(user.clone()), &options);
        let Reply::Erasing(call) = begun.await?.outcome.result? else {
            return Err(unexpected_answer());
        };
        self.spread(user, call, &options).await
    }

    async fn for_long_job(&self, options: &RequestOptions) -> Result<RequestOptions, Refusal> {
        let deadline = self.cluster.job_deadline(options.deadline).await?;
        Ok(RequestOptions { deadline, ..options.clone() })
    }

    /// A shard that `call` has reached before only waits for its work to end.
    async fn spread(
        &self,
        user: User,
        call: Stamp,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        let erase = |shard| {
            self.writer.write_one(shard, Command::EraseInShard(user.clone(), call), options)
        };
        let mut reply = HttpReply::empty();
        for written in self.cluster.in_every_shard(erase).await? {
            written.outcome.result?;
            reply.token.add(written.shard, written.position);
        }
        self.writer
            .write_one(self.cluster.first(), Command::EndErasure(user, call), options)
            .await?;
        Ok(reply)
    }

    pub async fn finish_abandoned(self: Arc<Self>) {
        loop {
            // It holds the list of erasures that may not have reached every shard.
            let first = self.cluster.first();
            if let Ok(Some(version)) = self.finish_listed(first).await {
                self.cluster.shard(first).changes.wait_for_change(Topic::ERASURES, version).await;
            }
            sleep(HEAD_START).await;
        }
    }

    /// Returns the version of the list, if it was empty.
    async fn finish_listed(&self, first: ShardId) -> Result<Option<Version>, Refusal> {
        let (era, deadline) = (self.cluster.shard(first).changes.era(), self.cluster.deadline());
        let list = self.reader.ask(
            first,
            Query::Erasures,
            Position::default(),
            Freshness::Fresh,
            deadline,
        );
        let (Reply::Erasures(list), moment) = list.await? else { return Err(unexpected_answer()) };
        if list.rows.is_empty() {
            return Ok(Some(Version { era, index: moment.index }));
        }
        let options = self.for_long_job(&RequestOptions::internal(deadline)).await?;
        try_join_all(list.rows.into_iter().map(|(user, call)| self.spread(user, call, &options)))
            .await?;
        Ok(None)
    }
}
