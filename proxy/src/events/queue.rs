//! What waits for one listener. A delivery may hold one event or thousands, so both are bounded.

use std::sync::Arc;

use kidoku_model::chat::Event;
use kidoku_model::{Position, ShardId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

/// How far a listener may fall behind before it is disconnected.
const MOST_DELIVERIES: usize = 1_024;
const MOST_EVENTS: usize = 65_536;

/// Events of one shard, and the position that a listener has reached once it has had them.
pub struct Delivery {
    pub shard: ShardId,
    pub events: Vec<Arc<Event>>,
    pub through: Position,
}

#[derive(Clone)]
pub struct Sender {
    deliveries: mpsc::Sender<(Delivery, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
}

pub struct Receiver(mpsc::Receiver<(Delivery, OwnedSemaphorePermit)>);

pub fn new() -> (Sender, Receiver) {
    let (deliveries, receiver) = mpsc::channel(MOST_DELIVERIES);
    (Sender { deliveries, room: Arc::new(Semaphore::new(MOST_EVENTS)) }, Receiver(receiver))
}

impl Sender {
    /// Whether there was room. An empty queue takes a delivery of any size.
    pub fn try_send(&self, delivery: Delivery) -> bool {
        let size = delivery.events.len().min(MOST_EVENTS) as u32;
        let room = self.room.clone().try_acquire_many_owned(size);
        room.is_ok_and(|room| self.deliveries.try_send((delivery, room)).is_ok())
    }
}

impl Receiver {
    pub async fn recv(&mut self) -> Option<Delivery> {
        Some(self.0.recv().await?.0)
    }

    pub fn try_recv(&mut self) -> Option<Delivery> {
        Some(self.0.try_recv().ok()?.0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
