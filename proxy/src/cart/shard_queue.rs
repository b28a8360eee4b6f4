//! One claim to one shard, and what its answer says of the work that is left there.

use std::time::Duration;

use kidoku_model::cart::{CartCommand, Claim, Lane, RequestView};
use kidoku_model::{Command, Name, Position, Refusal, Reply, ShardId, Span, Topic};
use tokio::time::Instant;

use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::http::RequestOptions;
use crate::write::Writer;

/// What a shard had left for workers when it was last asked.
#[derive(Clone, Copy)]
pub struct Backlog {
    /// It holds until the shard's feed reports work after this.
    pub version: Version,
    /// When the next request may start.
    pub ready_at: Option<Instant>,
    pub queued: u64,
}

impl Backlog {
    /// Of a shard that is down. No era has this number, so any word from its feed outdates this.
    pub const DOWN: Self =
        Self { version: Version { era: u64::MAX, index: 0 }, ready_at: None, queued: 0 };

    pub fn is_ready(&self) -> bool {
        self.ready_at.is_some_and(|ready_at| ready_at <= Instant::now())
    }
}

pub struct Answered {
    pub requests: Vec<RequestView>,
    pub backlog: Backlog,
    pub position: Position,
}

/// The shards' queues, as a worker with these terms sees them.
#[derive(Clone, Copy)]
pub struct ShardQueues<'a> {
    pub cluster: &'a Cluster,
    pub writer: &'a Writer,
    pub lane: Option<Lane>,
    pub lease: Span,
}

impl ShardQueues<'_> {
    /// Whether no work can have been added since `backlog`.
    pub fn is_current(&self, shard: ShardId, backlog: &Backlog) -> bool {
        let required = self.cluster.shard(shard).changes.required(Some(Topic::WORK));
        backlog.version.satisfies(required.version)
    }

    /// A `limit` of zero takes nothing, so such a call may be abandoned.
    pub async fn claim(
        self,
        shard: ShardId,
        limit: u16,
        key: Option<&Name>,
        options: &RequestOptions,
    ) -> (ShardId, Result<Answered, Refusal>) {
        // Noted before asking, so that work which is queued meanwhile counts as news.
        let known = self.cluster.shard(shard).changes.required(Some(Topic::WORK));
        let index = if known.feed_position.is_some() { known.version.index } else { 0 };
        let version = Version { index, ..known.version };
        let Self { lane, lease, .. } = self;
        let claim = Claim { lane, limit, lease, key: key.cloned(), seed: fastrand::u64(..) };
        let written =
            self.writer.write_one(shard, Command::Cart(CartCommand::Claim(claim)), options).await;
        let answered = written.and_then(|written| {
            let Reply::Claimed(claimed) = written.outcome.result? else {
                return Err(unexpected_answer());
            };
            let ready_at = claimed.next_in.map(|next| Instant::now() + Duration::from(next));
            let backlog = Backlog { version, ready_at, queued: claimed.queued };
            Ok(Answered { requests: claimed.requests, backlog, position: written.position })
        });
        (shard, answered)
    }
}
