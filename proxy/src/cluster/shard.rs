//! Following one shard: finding its leader, and polling the feed in which the leader says what has
//! changed and where the replicas are.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_all;
use kidoku_model::ShardId;
use kidoku_model::protocol::{Answer, Call, Failure, Feed, Response};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::changes::{ChangeTracker, FEED_TIMEOUT};
use super::nodes::{NodeHandle, Nodes};
use super::settled::{Asked, Settled};

/// A search begins at the first interval, for a handover or a split is over within a few of those.
const SEARCH_INTERVALS: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(50)];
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
    /// How many shards an operator has asked for, or zero. `None` until the first feed.
    pub shards_wanted: Option<u16>,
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
    /// Cancelled once it is known to have split. Calls look at `is_split`, which takes no lock.
    pub split: CancellationToken,
    is_split: AtomicBool,
}

impl Shard {
    pub fn new(id: ShardId) -> Self {
        let placement = Placement { lost_at: Some(Instant::now()), ..Placement::default() };
        let (changes, settled) = (ChangeTracker::new(id), Settled::new());
        let (placement, split, is_split) =
            (watch::Sender::new(placement), Default::default(), false.into());
        Self { id, placement, changes, settled, split, is_split }
    }

    pub fn is_split(&self) -> bool {
        self.is_split.load(SeqCst)
    }

    /// Also wakes all who wait for its leader or for a change in it.
    pub fn note_split(&self) {
        self.is_split.store(true, SeqCst);
        self.split.cancel();
        self.placement.send_modify(|placement| placement.is_current = false);
        self.changes.end();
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

    /// Polls the shard's feed until it splits, finding its leader again whenever that fails.
    pub async fn follow(&self, nodes: &Nodes) {
        loop {
            let mut asked = Asked::now();
            let Ok((leader, mut polled)) =
                timeout(2 * FEED_TIMEOUT, find_leader(nodes, self.id)).await
            else {
                continue;
            };
            if matches!(polled, Err(Failure::Split)) {
                return self.note_split();
            }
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
                    Err(Failure::Split) => return self.note_split(),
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
                && placement.shards_wanted == Some(feed.shards_wanted)
                && placement.replicas.iter().map(|node| &node.name).eq(&feed.replicas);
            if !is_same {
                placement.replicas =
                    feed.replicas.iter().filter_map(|name| nodes.named(name)).collect();
                placement.decides_carts = feed.decides_carts;
                placement.shards_wanted = Some(feed.shards_wanted);
            }
            !is_same
        });
    }
}

/// Asks every node for the feed, until one answers as its leader, or knows that the shard has split.
async fn find_leader(nodes: &Nodes, id: ShardId) -> (Arc<NodeHandle>, Response) {
    let ask = async |node: Arc<NodeHandle>| {
        let [mut pause, longest] = SEARCH_INTERVALS;
        loop {
            match poll(&node, id, None).await {
                polled @ (Ok(_) | Err(Failure::Refused(_) | Failure::Split)) => {
                    return (node, polled);
                }
                _ => sleep(pause).await,
            }
            pause = longest.min(pause * 5 / 4);
        }
    };
    let asking = nodes.all().into_iter().map(|node| ask(node).boxed());
    select_all(asking.chain([std::future::pending().boxed()])).await.0
}

async fn poll(node: &NodeHandle, id: ShardId, after: Option<u64>) -> Response {
    let polled = timeout(FEED_TIMEOUT, node.call(id, Call::Feed { after }, FEED_TIMEOUT)).await;
    polled.unwrap_or(Err(Failure::Elsewhere(None)))
}
