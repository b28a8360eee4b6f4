//! Reaching this datacenter's shards: following each leader by its feed, and calling it.

mod changes;
mod nodes;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join_all, select_all};
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Feed, Request, Response};
use kidoku_model::{Refusal, ShardId, Slot};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use changes::SILENCE;
pub use changes::{Changes, Version};
pub use nodes::{Known, Nodes};

use crate::Settings;
use crate::read::hedge::Hedger;

const SEARCH_INTERVAL: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Clone, Default)]
pub struct Route {
    /// The last node that was found to lead.
    pub leader: Option<Arc<Known>>,
    /// Whether it still answers its feed.
    pub is_current: bool,
    pub replicas: Vec<Arc<Known>>,
    pub decides_carts: bool,
}

impl Route {
    pub fn replica_names(&self) -> Vec<String> {
        self.replicas.iter().map(|node| node.name.clone()).collect()
    }
}

pub struct Shard {
    pub route: watch::Sender<Route>,
    pub changes: Changes,
}

pub struct Cluster {
    shards: Vec<Shard>,
    pub nodes: Nodes,
    pub hedger: Hedger,
}

impl Known {
    pub async fn call(&self, shard: ShardId, call: Call, patience: Duration) -> Response {
        self.node.call(Request { shard, patience: patience.into(), call }).await
    }
}

/// For an answer of the wrong kind, which only a node of another version could give.
pub fn unexpected() -> Refusal {
    Refusal::unavailable("a node gave an answer that this proxy does not understand")
}

impl Cluster {
    pub fn new(settings: &Settings, nodes: Nodes) -> Self {
        let shard =
            |_| Shard { route: watch::Sender::default(), changes: Changes::new(settings.shards) };
        Self {
            shards: (0..settings.shards).map(shard).collect(),
            nodes,
            hedger: Hedger::new(settings.hedge),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = ShardId> + Clone + use<> {
        (0..self.shards.len() as u16).map(ShardId)
    }

    pub fn shard_of(&self, slot: Slot) -> ShardId {
        slot.shard(self.shards.len() as u16)
    }

    pub fn shard(&self, id: ShardId) -> &Shard {
        &self.shards[id.index()]
    }

    /// Polls the shard's feed for good, finding its leader again whenever that fails.
    pub async fn follow(&self, id: ShardId) {
        let shard = self.shard(id);
        loop {
            let Ok((leader, mut polled)) = timeout(2 * SILENCE, self.find_leader(id)).await else {
                continue;
            };
            shard.route.send_modify(|route| {
                (route.leader, route.is_current) = (Some(leader.clone()), true)
            });
            let mut after = None;
            loop {
                match polled {
                    Ok(Answer::Feed(feed)) => {
                        after = Some(feed.moment.index);
                        self.take(shard, &feed);
                    }
                    // It leads, but does not serve yet.
                    Err(Failure::Refused(_)) if after.is_none() => sleep(RETRY_AFTER).await,
                    _ => break,
                }
                polled = poll(&leader, id, after).await;
            }
            shard.route.send_modify(|route| route.is_current = false);
            shard.changes.lost_feed();
        }
    }

    async fn find_leader(&self, id: ShardId) -> (Arc<Known>, Response) {
        let ask = async |node: Arc<Known>| {
            loop {
                match poll(&node, id, None).await {
                    polled @ (Ok(_) | Err(Failure::Refused(_))) => return (node, polled),
                    _ => sleep(SEARCH_INTERVAL).await,
                }
            }
        };
        let asking = self.nodes.all().into_iter().map(|node| ask(node).boxed());
        select_all(asking.chain([std::future::pending().boxed()])).await.0
    }

    fn take(&self, shard: &Shard, feed: &Feed) {
        shard.changes.take(feed);
        shard.route.send_if_modified(|route| {
            let is_same = route.decides_carts == feed.decides_carts
                && route.replicas.iter().map(|node| &node.name).eq(&feed.replicas);
            if !is_same {
                route.replicas =
                    feed.replicas.iter().filter_map(|name| self.nodes.named(name)).collect();
                route.decides_carts = feed.decides_carts;
            }
            !is_same
        });
    }

    /// Calls the shard's leader, waiting out elections. A call that may have taken effect is made
    /// again only if it is `repeatable`.
    pub async fn call(
        &self,
        id: ShardId,
        call: &Call,
        repeatable: bool,
        deadline: Instant,
    ) -> Result<Answer, Refusal> {
        let mut routes = self.shard(id).route.subscribe();
        let attempts = async {
            loop {
                let leader = routes
                    .wait_for(|route| route.is_current)
                    .await
                    .ok()
                    .and_then(|route| route.leader.clone());
                let leader = leader.ok_or_else(unexpected)?;
                let is_replaced = |route: &Route| {
                    route.leader.as_ref().is_some_and(|now| !Arc::ptr_eq(now, &leader))
                };
                let replaced = async {
                    routes.wait_for(is_replaced).await.ok();
                    // One that handed over in good order is about to answer.
                    sleep(SILENCE / 2).await;
                };
                let response = tokio::select! {
                    biased;
                    response = leader.call(id, call.clone(), deadline - Instant::now()) => response,
                    () = replaced => Err(Failure::Lost(format!("{} stopped answering", leader.name))),
                };
                match response {
                    Ok(answer) => return Ok(answer),
                    Err(Failure::Refused(refusal)) => return Err(refusal),
                    Err(Failure::Lost(why)) if !repeatable => {
                        return Err(Refusal::unavailable(format!("shard {id}: {why}")));
                    }
                    Err(_) => drop(timeout(RETRY_AFTER, routes.changed()).await),
                }
            }
        };
        timeout_at(deadline, attempts).await.unwrap_or_else(|_| Err(self.too_late(id)))
    }

    pub fn too_late(&self, id: ShardId) -> Refusal {
        Refusal::unavailable(match self.shard(id).route.borrow().is_current {
            true => format!("shard {id} did not answer in time"),
            false => format!("shard {id} has no leader that this proxy can reach"),
        })
    }

    /// After an admin call that may have changed any answer, and that the feed may not have told yet.
    pub async fn distrust_cache(&self, deadline: Instant) {
        let distrust = async |id| {
            if let Ok(Answer::Feed(feed)) =
                self.call(id, &Call::Feed { after: None }, true, deadline).await
            {
                self.shard(id).changes.wrote(None, feed.moment.index);
            }
        };
        join_all(self.ids().map(distrust)).await;
    }

    /// The same repeatable call to every shard. If one does not answer, none has.
    pub async fn administer(
        &self,
        admin: Admin,
        deadline: Instant,
    ) -> Result<Vec<Answer>, Refusal> {
        let call = Call::Admin(admin);
        join_all(self.ids().map(|id| self.call(id, &call, true, deadline)))
            .await
            .into_iter()
            .collect()
    }
}

async fn poll(node: &Known, id: ShardId, after: Option<u64>) -> Response {
    let polled = timeout(SILENCE, node.call(id, Call::Feed { after }, SILENCE)).await;
    polled.unwrap_or(Err(Failure::Elsewhere(None)))
}
