//! This proxy's copy of the blocked sources, kept current by the first shard's feed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::Freshness;
use kidoku_model::{Name, Position, Query, Refusal, Reply, ShardId, Timestamp, Topic};
use kidoku_net::Clock;
use parking_lot::RwLock;
use tokio::time::{Instant, sleep};

use crate::cluster::{Cluster, Version, unexpected_answer};
use crate::read::Reader;

pub struct Blocks {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    clock: Arc<Clock>,
    /// When the block on each source ends.
    until: RwLock<HashMap<Name, Timestamp>>,
    /// One load at a time, so that a slow one cannot replace a newer list.
    loading: tokio::sync::Mutex<()>,
}

impl Blocks {
    pub fn new(cluster: Arc<Cluster>, reader: Arc<Reader>, clock: Arc<Clock>) -> Self {
        Self { cluster, reader, clock, until: RwLock::default(), loading: Default::default() }
    }

    pub fn is_blocked(&self, source: &Name) -> bool {
        self.until.read().get(source).is_some_and(|until| *until > self.clock.now())
    }

    /// Loads the list, and again whenever it changes.
    pub async fn run(self: Arc<Self>) {
        loop {
            match self.reload(self.cluster.deadline()).await {
                Ok(version) => {
                    self.cluster
                        .shard(ShardId(0))
                        .changes
                        .wait_for_change(Topic::BLOCKS, version)
                        .await
                }
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    /// Returns the version of the first page, since later ones can only be newer.
    pub async fn reload(&self, deadline: Instant) -> Result<Version, Refusal> {
        let late = |_| Refusal::unavailable("the list of blocks did not load in time");
        let _loading =
            tokio::time::timeout_at(deadline, self.loading.lock()).await.map_err(late)?;
        let era = self.cluster.shard(ShardId(0)).changes.era();
        let (mut until, mut after, mut first) = (HashMap::new(), None, None);
        loop {
            let query = Query::Blocks { after, limit: u16::MAX };
            let (Reply::Blocks(page), moment) = self
                .reader
                .ask(ShardId(0), query, Position::default(), Freshness::Fresh, deadline)
                .await?
            else {
                return Err(unexpected_answer());
            };
            let index = *first.get_or_insert(moment.index);
            after = page.rows.last().map(|block| block.source.clone());
            until.extend(
                page.rows
                    .into_iter()
                    .map(|block| (block.source, block.until.unwrap_or(Timestamp::NEVER))),
            );
            if !page.more {
                *self.until.write() = until;
                return Ok(Version { era, index });
            }
        }
    }
}
