//! This proxy's copy of the blocked sources. It is loaded once from each leader of the first shard,
//! and from then on takes only what has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::{Freshness, Moment};
use kidoku_model::{Name, Position, Query, Refusal, Reply, Span, Timestamp, Topic};
use kidoku_net::Clock;
use parking_lot::RwLock;
use tokio::time::{Instant, sleep, timeout_at};

use crate::cluster::{Cluster, Version, across_splits, unexpected_answer};
use crate::read::Reader;

const PAGE: u16 = 4_000;
/// The wait that a source is told when its block lasts until it is lifted.
const INDEFINITE: Span = Span::seconds(3_600);

pub struct Blocks {
    cluster: Arc<Cluster>,
    reader: Arc<Reader>,
    clock: Arc<Clock>,
    /// When the block on each source ends.
    until: RwLock<HashMap<Name, Timestamp>>,
    /// Locked for each refresh, so that a slow one cannot undo a newer one.
    copied: tokio::sync::Mutex<Option<Copied>>,
}

/// How far into the leader's journal of blocks the copy reaches.
#[derive(Clone, Copy)]
struct Copied {
    era: u64,
    through: u64,
}

impl Blocks {
    pub fn new(cluster: Arc<Cluster>, reader: Arc<Reader>, clock: Arc<Clock>) -> Self {
        Self { cluster, reader, clock, until: RwLock::default(), copied: Default::default() }
    }

    /// How much longer a source is blocked, if it is.
    pub fn blocked_for(&self, source: &Name) -> Option<Span> {
        match *self.until.read().get(source)? {
            Timestamp::NEVER => Some(INDEFINITE),
            until => Some(until - self.clock.now()).filter(|left| *left > Span::ZERO),
        }
    }

    /// Keeps the copy current for as long as the proxy runs.
    pub async fn run(self: Arc<Self>) {
        loop {
            let changes = &self.cluster.shard(self.cluster.first()).changes;
            match self.refresh(self.cluster.deadline()).await {
                Ok(version) => changes.wait_for_change(Topic::BLOCKS, version).await,
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    /// Returns a version that the copy is at least as new as.
    pub async fn refresh(&self, deadline: Instant) -> Result<Version, Refusal> {
        let late = |_| Refusal::unavailable("the list of blocks did not load in time");
        let mut copied = timeout_at(deadline, self.copied.lock()).await.map_err(late)?;
        let era = self.cluster.shard(self.cluster.first()).changes.era();
        let since = copied.filter(|copied| copied.era == era).map(|copied| copied.through);
        let (Reply::BlockChanges(changes), moment) =
            self.ask(Query::BlockChanges(since), deadline).await?
        else {
            return Err(unexpected_answer());
        };
        match changes.until {
            Some(changed) => self.update(changed),
            None => self.load(deadline).await?,
        }
        *copied = Some(Copied { era, through: changes.through });
        Ok(Version { era, index: moment.index })
    }

    fn update(&self, changed: Vec<(Name, Timestamp)>) {
        let (mut until, now) = (self.until.write(), self.clock.now());
        // Ended blocks go when the map would otherwise grow, which costs no more than growing.
        if until.len() + changed.len() > until.capacity() {
            until.retain(|_, until| *until > now);
            let in_force = until.len();
            until.reserve(in_force);
        }
        until.extend(changed);
    }

    async fn load(&self, deadline: Instant) -> Result<(), Refusal> {
        let (mut until, mut after) = (HashMap::new(), None);
        loop {
            let query = Query::Blocks { after, limit: PAGE };
            let (Reply::Blocks(page), _) = self.ask(query, deadline).await? else {
                return Err(unexpected_answer());
            };
            after = page.rows.last().map(|block| block.source.clone());
            let blocks = page.rows.into_iter();
            until.extend(blocks.map(|it| (it.source, it.until.unwrap_or(Timestamp::NEVER))));
            if !page.more {
                *self.until.write() = until;
                return Ok(());
            }
        }
    }

    async fn ask(&self, query: Query, deadline: Instant) -> Result<(Reply, Moment), Refusal> {
        let ask = |shard| {
            self.reader.ask(shard, query.clone(), Position::default(), Freshness::Fresh, deadline)
        };
        across_splits(|| ask(self.cluster.first())).await
    }
}
