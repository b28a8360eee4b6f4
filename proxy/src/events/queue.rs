//! What waits for one listener. A delivery may hold one event or thousands, so both are bounded.

use std::collections::HashSet;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use kidoku_model::chat::ChatName;
use kidoku_model::{AnyEvent, Position, ShardId};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

/// How far a listener may fall behind before it is disconnected.
const MOST_DELIVERIES: usize = 1_024;
const MOST_EVENTS: usize = 65_536;
/// So many mentions count as one more event.
const MENTIONS_PER_EVENT: usize = 2;

/// Events of one shard, and the position that a listener has reached once it has had them.
pub struct Delivery {
    pub shard: ShardId,
    pub events: Vec<Arc<AnyEvent>>,
    pub through: Position,
    /// Set in the last delivery of a shard that has split: the listener's groups there by then.
    pub handed_back: Option<HashSet<ChatName>>,
}

impl Delivery {
    pub fn new(shard: ShardId, events: Vec<Arc<AnyEvent>>, through: Position) -> Self {
        Self { shard, events, through, handed_back: None }
    }
}

type Queued = (Delivery, OwnedSemaphorePermit);
/// `None` once the queue has overflowed. The sender empties it, since the stream of a client that
/// has stopped reading never runs again.
type Waiting = Arc<Mutex<Option<mpsc::Receiver<Queued>>>>;

#[derive(Clone)]
pub struct Sender {
    deliveries: mpsc::Sender<Queued>,
    room: Arc<Semaphore>,
    waiting: Waiting,
    ended: CancellationToken,
}

pub struct Receiver(Waiting);

pub fn new() -> (Sender, Receiver) {
    let (deliveries, receiver) = mpsc::channel(MOST_DELIVERIES);
    let (room, waiting) = (Arc::new(Semaphore::new(MOST_EVENTS)), Arc::new(Some(receiver).into()));
    (
        Sender { deliveries, room, waiting: Arc::clone(&waiting), ended: CancellationToken::new() },
        Receiver(waiting),
    )
}

impl Sender {
    /// Whether there was room; if not, the queue is ended. An empty one takes a delivery of any size.
    pub fn try_send(&self, delivery: Delivery) -> bool {
        let mentions = |event: &AnyEvent| event.of_chat().map_or(0, |event| event.mentions.len());
        let sizes = delivery.events.iter().map(|event| 1 + mentions(event) / MENTIONS_PER_EVENT);
        let size = sizes.sum::<usize>().min(MOST_EVENTS) as u32;
        let room = self.room.clone().try_acquire_many_owned(size);
        let is_sent = room.is_ok_and(|room| self.deliveries.try_send((delivery, room)).is_ok());
        if !is_sent {
            self.end();
        }
        is_sent
    }

    /// Drops what waits, which ends the stream.
    pub fn end(&self) {
        self.waiting.lock().take();
        self.ended.cancel();
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

impl Receiver {
    pub async fn recv(&mut self) -> Option<Delivery> {
        let queued = poll_fn(|context| {
            self.0.lock().as_mut().map_or(Poll::Ready(None), |waiting| waiting.poll_recv(context))
        });
        Some(queued.await?.0)
    }

    pub fn try_recv(&mut self) -> Option<Delivery> {
        Some(self.0.lock().as_mut()?.try_recv().ok()?.0)
    }

    /// Whether every delivery that was sent has been received.
    pub fn is_drained(&self) -> bool {
        self.0.lock().as_ref().is_some_and(mpsc::Receiver::is_empty)
    }

    pub fn has_overflowed(&self) -> bool {
        self.0.lock().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_listener_that_stops_reading_is_dropped_with_all_that_waited_for_it() {
        let (sender, mut receiver) = new();
        let delivery = || Delivery::new(ShardId::WHOLE, Vec::new(), Position::default());
        assert!((0..MOST_DELIVERIES).all(|_| sender.try_send(delivery())));
        assert!(!sender.try_send(delivery()));
        assert!(receiver.recv().await.is_none());
        assert!(!receiver.is_drained(), "or its cursor would move past what it missed");
    }
}
