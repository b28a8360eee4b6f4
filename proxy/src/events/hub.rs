//! One poll of each shard's events, shared by all of a proxy's listeners.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::chat::{ChatName, Event};
use kidoku_model::protocol::{Answer, Call};
use kidoku_model::{Code, Position, Refusal, ShardId};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::filter::{Filter, Index, membership};
use super::queue::{Delivery, Sender};
use crate::Proxy;
use crate::cluster::unexpected;

struct Listener {
    filter: Filter,
    groups: HashSet<ChatName>,
    queue: Sender,
}

/// The listeners of one shard.
struct Audience {
    position: Position,
    listeners: HashMap<u64, Listener>,
    index: Index,
}

impl Audience {
    fn remove(&mut self, id: u64) {
        if let Some(listener) = self.listeners.remove(&id) {
            self.index.set(id, &listener.filter, &listener.groups, false);
        }
    }

    /// Returns the listeners that could not keep up.
    fn deliver(&mut self, shard: ShardId, events: Vec<Event>, through: Position) -> Vec<u64> {
        let mut mail = HashMap::<u64, Vec<Arc<Event>>>::new();
        for event in events.into_iter().map(Arc::new) {
            for id in self.index.candidates(&event) {
                let Some(listener) = self.listeners.get_mut(&id) else { continue };
                if listener.filter.passes(&event, &mut listener.groups) {
                    mail.entry(id).or_default().push(event.clone());
                }
                if let Filter::User(user) = &listener.filter
                    && let Some(is_in) = membership(&event, user)
                {
                    self.index.set_group(id, &event.chat, is_in);
                }
            }
        }
        self.position = through;
        let overflows = |(id, events)| {
            let queue = &self.listeners.get(&id)?.queue;
            (!queue.offer(Delivery { shard, events, through })).then_some(id)
        };
        mail.into_iter().filter_map(overflows).collect()
    }
}

/// For each shard, `None` while nobody listens.
pub struct Hub(Vec<Mutex<Option<Audience>>>);

pub enum Joined {
    Yes,
    /// The hub is further on; the listener has more to read by itself first.
    Behind,
}

impl Hub {
    pub fn new(shards: u16) -> Self {
        Self((0..shards).map(|_| Mutex::default()).collect())
    }

    pub fn leave(&self, id: u64) {
        self.0.iter().for_each(|audience| {
            audience.lock().iter_mut().for_each(|audience| audience.remove(id))
        });
    }

    /// How far the listener has been served in a shard, unless it was dropped there.
    pub fn position(&self, shard: ShardId, id: u64) -> Option<Position> {
        let audience = self.0[shard.index()].lock();
        audience
            .as_ref()
            .filter(|audience| audience.listeners.contains_key(&id))
            .map(|audience| audience.position)
    }

    pub fn listeners(&self) -> usize {
        let most = self.0.iter().map(|audience| {
            audience.lock().as_ref().map_or(0, |audience| audience.listeners.len())
        });
        most.max().unwrap_or(0)
    }
}

impl Proxy {
    /// Adds a listener that has had a shard's events up to `at`, if the hub has not gone past that.
    pub(super) fn listen(
        self: &Arc<Self>,
        shard: ShardId,
        at: Position,
        id: u64,
        (filter, groups): (&Filter, &HashSet<ChatName>),
        queue: &Sender,
    ) -> Joined {
        let mut audience = self.hub.0[shard.index()].lock();
        let audience = audience.get_or_insert_with(|| {
            tokio::spawn(self.clone().broadcast(shard, at));
            Audience { position: at, listeners: HashMap::new(), index: Index::default() }
        });
        if !at.includes(audience.position) {
            return Joined::Behind;
        }
        let ours = groups.iter().filter(|group| self.cluster.shard_of(group.slot()) == shard);
        let listener = Listener {
            filter: filter.clone(),
            groups: ours.cloned().collect(),
            queue: queue.clone(),
        };
        audience.index.set(id, filter, &listener.groups, true);
        audience.listeners.insert(id, listener);
        Joined::Yes
    }

    /// The next events of a shard, waiting a moment for some; or, without `after`, its position.
    pub(super) async fn events_after(
        &self,
        shard: ShardId,
        after: Option<Position>,
    ) -> Result<(Vec<Event>, Position), Refusal> {
        match self
            .cluster
            .call(shard, &Call::Events { after }, true, Instant::now() + self.settings.deadline)
            .await?
        {
            Answer::Events(events, through) => Ok((events, through)),
            _ => Err(unexpected()),
        }
    }

    async fn broadcast(self: Arc<Self>, shard: ShardId, mut position: Position) {
        loop {
            let polled = self.events_after(shard, Some(position)).await;
            if polled.as_ref().is_err_and(|refusal| refusal.code != Code::CursorExpired) {
                sleep(Duration::from_millis(100)).await;
            }
            let mut slot = self.hub.0[shard.index()].lock();
            let Some(audience) = slot.as_mut() else { return };
            let dropped = match polled {
                Ok((events, through)) => {
                    position = position.join(through);
                    audience.deliver(shard, events, position)
                }
                Err(refusal) if refusal.code == Code::CursorExpired => {
                    audience.listeners.keys().copied().collect()
                }
                Err(_) => Vec::new(),
            };
            dropped.iter().for_each(|id| audience.remove(*id));
            let is_deserted = slot.take_if(|audience| audience.listeners.is_empty()).is_some();
            drop(slot);
            // Out of every shard, which closes the queue and so ends the stream.
            dropped.into_iter().for_each(|id| self.hub.leave(id));
            if is_deserted {
                return;
            }
        }
    }
}
