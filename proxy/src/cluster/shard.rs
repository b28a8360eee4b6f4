//! Following one shard: finding its leader, and polling the feed in which the leader says what has
//! changed and where the replicas are.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_all;
use kidoku_model::ShardId;
use kidoku_model::protocol::{Answer, Call, Failure, Feed, Response};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::changes::{ChangeTracker, FEED_TIMEOUT};
use super::nodes::{NodeHandle, Nodes};
use super::settled::{Asked, Settled};

const SEARCH_INTERVAL: Duration = Duration::from_millis(50);
pub const RETRY_AFTER: Duration = Duration::from_millis(20);

/// Where a shard's replicas are, as far as this proxy knows.
#[derive(Clone, Default)]
pub struct Placement {
    /// The last node that was found to lead.
    pub leader: Option<Arc<NodeHandle>>,
    /// Whether it still answers its feed.
    pub is_current: bool,
    /// When it last stopped doing so, or else when this proxy started.
    lost_at: Option<Instant>,
    pub replicas: Vec<Arc<NodeHandle>>,
    /// Whether this datacenter is the shard's cart home.
    pub decides_carts: bool,
}

impl Placement {
    pub fn replica_names(&self) -> Vec<String> {
        self.replicas.iter().map(|node| node.name.clone()).collect()
    }
}

pub struct Shard {
    id: ShardId,
    pub placement: watch::Sender<Placement>,
    pub changes: ChangeTracker,
    pub settled: Settled,
}

impl Shard {
    pub fn new(id: ShardId, shards: u16) -> Self {
        let placement = Placement { lost_at: Some(Instant::now()), ..Placement::default() };
        let (changes, settled) = (ChangeTracker::new(shards), Settled::new());
        Self { id, placement: watch::Sender::new(placement), changes, settled }
    }

    /// `None` unless it still answers its feed.
    pub fn leader(&self) -> Option<Arc<NodeHandle>> {
        let placement = self.placement.borrow();
        placement.leader.clone().filter(|_| placement.is_current)
    }

    /// Since when this proxy has been without a leader for it, if it is.
    pub fn down_since(&self) -> Option<Instant> {
        let placement = self.placement.borrow();
        placement.lost_at.filter(|_| !placement.is_current)
    }

    /// Returns once this proxy has been without a leader for it for `time` on end.
    pub async fn down_for(&self, time: Duration) {
        let mut placements = self.placement.subscribe();
        loop {
            match self.down_since().map(|since| time.saturating_sub(since.elapsed())) {
                Some(Duration::ZERO) => return,
                Some(left) => drop(timeout(left, placements.changed()).await),
                None => drop(placements.changed().await),
            }
        }
    }

    /// Polls the shard's feed for good, finding its leader again whenever that fails.
    pub async fn follow(&self, nodes: &Nodes) {
        loop {
            let mut asked = Asked::now();
            let Ok((leader, mut polled)) =
                timeout(2 * FEED_TIMEOUT, find_leader(nodes, self.id)).await
            else {
                continue;
            };
            self.placement.send_modify(|placement| {
                (placement.leader, placement.is_current) = (Some(leader.clone()), true)
            });
            tracing::debug!(shard = %self.id, "following the feed of {}", leader.name);
            let mut after = None;
            loop {
                match polled {
                    Ok(Answer::Feed(feed)) => {
                        after = Some(feed.moment.index);
                        self.apply_feed(&feed, nodes);
                        self.settled.note_feed(asked, feed.everywhere);
                    }
                    // It leads, but does not serve yet.
                    Err(Failure::Refused(_)) if after.is_none() => sleep(RETRY_AFTER).await,
                    _ => break,
                }
                asked = Asked::now();
                polled = poll(&leader, self.id, after).await;
            }
            tracing::debug!(shard = %self.id, "lost the feed of {}", leader.name);
            self.placement.send_modify(|placement| {
                (placement.is_current, placement.lost_at) = (false, Some(Instant::now()))
            });
            self.changes.begin_era();
        }
    }

    fn apply_feed(&self, feed: &Feed, nodes: &Nodes) {
        self.changes.apply_feed(feed);
        self.placement.send_if_modified(|placement| {
            let is_same = placement.decides_carts == feed.decides_carts
                && placement.replicas.iter().map(|node| &node.name).eq(&feed.replicas);
            if !is_same {
                placement.replicas =
                    feed.replicas.iter().filter_map(|name| nodes.named(name)).collect();
                placement.decides_carts = feed.decides_carts;
            }
            !is_same
        });
    }
}

/// Asks every node for the feed, until one answers as its leader.
async fn find_leader(nodes: &Nodes, id: ShardId) -> (Arc<NodeHandle>, Response) {
    let ask = async |node: Arc<NodeHandle>| {
        loop {
            match poll(&node, id, None).await {
                polled @ (Ok(_) | Err(Failure::Refused(_))) => return (node, polled),
                _ => sleep(SEARCH_INTERVAL).await,
            }
        }
    };
    let asking = nodes.all().into_iter().map(|node| ask(node).boxed());
    select_all(asking.chain([std::future::pending().boxed()])).await.0
}

async fn poll(node: &NodeHandle, id: ShardId, after: Option<u64>) -> Response {
    let polled = timeout(FEED_TIMEOUT, node.call(id, Call::Feed { after }, FEED_TIMEOUT)).await;
    polled.unwrap_or(Err(Failure::Elsewhere(None)))
}
