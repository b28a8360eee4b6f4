//! One poll of each shard's events, shared by all of a proxy's listeners.
//!
//! Chats and carts have a hub each, since cart events wait for the other datacenter.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::chat::ChatName;
use kidoku_model::protocol::{Answer, Call};
use kidoku_model::{AnyEvent, Code, Position, Refusal, ShardId};
use parking_lot::{Mutex, MutexGuard};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::filter::{Filter, Index, membership};
use super::queue::{Delivery, Sender};
use super::selection::Selection;
use crate::cluster::{Cluster, unexpected_answer};

struct Listener {
    filter: Filter,
    selection: Selection,
    groups: HashSet<ChatName>,
    queue: Sender,
}

/// The listeners of one shard.
struct ShardListeners {
    position: Position,
    by_id: HashMap<u64, Listener>,
    index: Index,
}

impl ShardListeners {
    fn remove(&mut self, id: u64) {
        if let Some(listener) = self.by_id.remove(&id) {
            self.index.set(id, &listener.filter, &listener.groups, false);
        }
    }

    /// Returns the listeners that could not keep up.
    fn deliver(&mut self, shard: ShardId, events: Vec<AnyEvent>, through: Position) -> Vec<u64> {
        let mut by_listener = HashMap::<u64, Vec<Arc<AnyEvent>>>::new();
        for event in events.into_iter().map(Arc::new) {
            for id in self.index.candidates(&event) {
                let Some(listener) = self.by_id.get_mut(&id) else { continue };
                if listener.filter.passes(&event, &mut listener.groups)
                    && listener.selection.takes(&event)
                {
                    by_listener.entry(id).or_default().push(event.clone());
                }
                if let Filter::User(user) = &listener.filter
                    && let Some(event) = event.of_chat()
                    && let Some(is_in) = membership(event, user)
                {
                    self.index.set_group(id, &event.chat, is_in);
                }
            }
        }
        self.position = through;
        let overflows = |(id, events)| {
            let queue = &self.by_id.get(&id)?.queue;
            (!queue.try_send(Delivery::new(shard, events, through))).then_some(id)
        };
        by_listener.into_iter().filter_map(overflows).collect()
    }
}

pub struct Hub {
    pub(super) cluster: Arc<Cluster>,
    carts: bool,
    /// Ends every stream.
    pub(super) stopping: CancellationToken,
    /// Listeners with a backlog take turns to write it out, so that however many there are, other
    /// calls wait behind only a few of them.
    pub(super) backlog_turn: tokio::sync::Mutex<()>,
    /// By the shard's code; `None` while nobody listens.
    shards: Vec<Mutex<Option<ShardListeners>>>,
}

pub enum Joined {
    Yes,
    /// The hub is further on; the listener has more to read by itself first.
    Behind,
}

impl Hub {
    pub fn new(cluster: Arc<Cluster>, carts: bool, stopping: CancellationToken) -> Self {
        let shards = (0..ShardId::CODES).map(|_| Mutex::default()).collect();
        Self { shards, cluster, carts, stopping, backlog_turn: ().into() }
    }

    fn listeners_of(&self, shard: ShardId) -> MutexGuard<'_, Option<ShardListeners>> {
        self.shards[usize::from(shard.code())].lock()
    }

    pub fn leave(&self, shard: ShardId, id: u64) {
        self.listeners_of(shard).iter_mut().for_each(|listeners| listeners.remove(id));
    }

    /// How far the listener has been served in a shard, unless it was dropped there, or handed back.
    pub fn position(&self, shard: ShardId, id: u64) -> Option<Position> {
        let listeners = self.listeners_of(shard);
        listeners
            .as_ref()
            .filter(|listeners| listeners.by_id.contains_key(&id))
            .map(|listeners| listeners.position)
    }

    pub fn listeners(&self) -> usize {
        let most = self.shards.iter().map(|listeners| {
            listeners.lock().as_ref().map_or(0, |listeners| listeners.by_id.len())
        });
        most.max().unwrap_or(0)
    }

    /// Adds a listener that has had a shard's events up to `at`, if the hub has not gone past that.
    pub(super) fn listen(
        self: &Arc<Self>,
        shard: ShardId,
        at: Position,
        id: u64,
        (filter, selection, groups): (&Filter, &Selection, &HashSet<ChatName>),
        queue: &Sender,
    ) -> Joined {
        let mut listeners = self.listeners_of(shard);
        let listeners = listeners.get_or_insert_with(|| {
            tokio::spawn(self.clone().broadcast(shard, at));
            ShardListeners { position: at, by_id: HashMap::new(), index: Index::default() }
        });
        if !at.includes(listeners.position) {
            return Joined::Behind;
        }
        let ours = groups.iter().filter(|group| shard.holds(group.slot()));
        let listener = Listener {
            filter: filter.clone(),
            selection: selection.clone(),
            groups: ours.cloned().collect(),
            queue: queue.clone(),
        };
        listeners.index.set(id, filter, &listener.groups, true);
        listeners.by_id.insert(id, listener);
        Joined::Yes
    }

    /// The next events of a shard, waiting a moment for some; or, without `after`, its position.
    pub(super) async fn events_after(
        &self,
        shard: ShardId,
        after: Option<Position>,
    ) -> Result<(Vec<AnyEvent>, Position), Refusal> {
        match self
            .cluster
            .call(shard, &Call::Events { carts: self.carts, after }, true, self.cluster.deadline())
            .await?
        {
            Answer::Events(events, through) => Ok((events, through)),
            _ => Err(unexpected_answer()),
        }
    }

    /// Polls a shard's events and queues them for its listeners, until none is left.
    async fn broadcast(self: Arc<Self>, shard: ShardId, mut position: Position) {
        loop {
            let polled = self.events_after(shard, Some(position)).await;
            if polled
                .as_ref()
                .is_err_and(|refusal| refusal.code != Code::CursorExpired && !refusal.is_split)
            {
                sleep(Duration::from_millis(100)).await;
            }
            let mut slot = self.listeners_of(shard);
            let Some(listeners) = slot.as_mut() else { return };
            let dropped = match polled {
                Ok((events, through)) => {
                    position = position.join(through);
                    listeners.deliver(shard, events, position)
                }
                // Each listener goes on in the halves from here, as if it had just resumed.
                Err(refusal) if refusal.is_split => {
                    for (_, Listener { groups, queue, .. }) in listeners.by_id.drain() {
                        let last = Delivery::new(shard, Vec::new(), position);
                        queue.try_send(Delivery { handed_back: Some(groups), ..last });
                    }
                    Vec::new()
                }
                Err(refusal) if refusal.code == Code::CursorExpired => {
                    listeners.by_id.values().for_each(|listener| listener.queue.end());
                    listeners.by_id.keys().copied().collect()
                }
                Err(_) => Vec::new(),
            };
            dropped.iter().for_each(|id| listeners.remove(*id));
            if slot.take_if(|listeners| listeners.by_id.is_empty()).is_some() {
                return;
            }
        }
    }
}
