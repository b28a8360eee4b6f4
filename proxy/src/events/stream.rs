//! One listener's stream: catching up, then live, as `text/event-stream`.

use std::collections::{HashSet, VecDeque};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use kidoku_model::chat::ChatName;
use kidoku_model::{Position, Refusal, ShardId};
use tokio::time::sleep;

use super::filter::Filter;
use super::hub::{Hub, Joined};
use super::queue;
use super::queue::Delivery;
use super::reply::event_stream;
use super::resume::{Backlog, Start, id_scope, resume_from};
use super::selection::Selection;
use super::view::{Source, write_data};
use crate::cluster::across_splits;
use crate::http::{Body, HttpReply, RequestOptions, Scope, Seal, Token};
use crate::read::Reader;

const KEEP_ALIVE: Duration = Duration::from_secs(15);
/// A delivery of more events is a backlog, and is written out so many at a time.
const EVENTS_PER_TURN: usize = 64;
const CURSOR_DATA: &str = r#"{"type":"cursor"}"#;

struct Subscription {
    hub: Arc<Hub>,
    seal: Seal,
    id: u64,
    filter: Filter,
    selection: Selection,
    groups: HashSet<ChatName>,
    /// How far the client has been told, in each shard that it follows.
    cursor: Token,
    /// The shards whose hub it has yet to reach.
    behind: VecDeque<Backlog>,
    joined: Vec<ShardId>,
    queue: queue::Sender,
    deliveries: queue::Receiver,
    /// What is left of a backlog.
    unwritten: Option<Delivery>,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.joined.iter().for_each(|shard| self.hub.leave(*shard, self.id));
    }
}

/// Starts a stream at `Last-Event-ID` or `last_event_id`, or else at the present.
pub async fn open_stream(
    hub: Arc<Hub>,
    reader: &Reader,
    seal: Seal,
    (filter, selection): (Filter, Selection),
    last_event_id: Option<String>,
    options: RequestOptions,
) -> Result<HttpReply, Refusal> {
    let ids = [options.last_event_id.as_deref(), last_event_id.as_deref().map(str::as_bytes)];
    let last = resume_from(seal, &filter, ids)?;
    let Start { behind, cursor, groups } =
        across_splits(|| Start::find(&hub, reader, &filter, last.as_ref(), &options)).await?;
    let (queue, deliveries) = queue::new();
    let (id, joined) = (fastrand::u64(..), Vec::new());
    let stopping = hub.stopping.clone().cancelled_owned();
    let mut subscription = Subscription {
        hub,
        seal,
        id,
        filter,
        selection,
        groups,
        cursor,
        behind: behind.into(),
        joined,
        queue,
        deliveries,
        unwritten: None,
    };
    let greeting = subscription.keep_alive();
    let rest = futures_util::stream::unfold(subscription, async |mut subscription| {
        Some((subscription.next().await?, subscription))
    });
    let chunks = futures_util::stream::iter([greeting]).chain(rest).take_until(stopping).map(Ok);
    Ok(event_stream(Body::Stream(chunks.boxed())))
}

impl Subscription {
    /// The next bytes to send, or `None` to disconnect.
    async fn next(&mut self) -> Option<Bytes> {
        loop {
            if self.deliveries.has_overflowed() {
                return None;
            }
            let ready = self.unwritten.take().or_else(|| self.deliveries.try_recv());
            let delivery = match (ready, self.behind.front()) {
                (Some(delivery), _) => delivery,
                (_, Some(&backlog)) => self.catch_up(backlog).await?,
                (_, None) => tokio::select! {
                    biased;
                    delivery = self.deliveries.recv() => delivery?,
                    () = self.queue.ended() => return None,
                    () = sleep(KEEP_ALIVE) => return Some(self.keep_alive()),
                },
            };
            let text = match delivery.events.len() > EVENTS_PER_TURN {
                true => self.write_part(delivery).await,
                false => self.write(delivery),
            };
            if !text.is_empty() {
                return Some(text.into());
            }
        }
    }

    async fn catch_up(&mut self, Backlog { shard, at, opened }: Backlog) -> Option<Delivery> {
        // A backlog is read at this listener's own pace. A hub that started with it would overflow
        // the queue, and keep live listeners waiting behind it.
        let (wants, queue) = ((&self.filter, &self.selection, &self.groups), &self.queue);
        let joined = match at.includes(opened) {
            true => self.hub.listen(shard, at, self.id, wants, queue),
            false => Joined::Behind,
        };
        match joined {
            Joined::Yes => {
                self.behind.pop_front();
                self.joined.push(shard);
                Some(Delivery::new(shard, Vec::new(), at))
            }
            Joined::Behind => {
                let (events, through) = match self.hub.events_after(shard, Some(at)).await {
                    Err(refusal) if refusal.is_split => {
                        self.behind.pop_front();
                        self.follow_halves(Backlog { shard, at, opened });
                        return Some(Delivery::new(shard, Vec::new(), Position::default()));
                    }
                    polled => polled.ok()?,
                };
                self.behind.front_mut()?.at = at.join(through);
                let wanted = events.into_iter().filter(|event| {
                    self.filter.passes(event, &mut self.groups) && self.selection.takes(event)
                });
                Some(Delivery::new(shard, wanted.map(Arc::new).collect(), through))
            }
        }
    }

    /// Goes on where it stood in a shard that has split.
    fn follow_halves(&mut self, whole: Backlog) {
        let told = self.cursor.throughout(whole.shard);
        self.cursor.remove(whole.shard);
        let is_wanted = |half: &ShardId| self.filter.slot().is_none_or(|slot| half.holds(slot));
        for shard in whole.shard.halves().into_iter().filter(is_wanted) {
            self.cursor.add(shard, told);
            self.behind.push_back(Backlog { shard, ..whole });
        }
    }

    async fn write_part(&mut self, mut backlog: Delivery) -> Vec<u8> {
        // In a task of its own: hyper may stop polling this stream, which would keep the turn.
        let hub = self.hub.clone();
        let turn = tokio::spawn(async move {
            let _turn = hub.backlog_turn.lock().await;
            tokio::task::yield_now().await;
        });
        turn.await.ok();
        let events = backlog.events.drain(..EVENTS_PER_TURN).collect();
        let part = Delivery::new(backlog.shard, events, Position::default());
        self.unwritten = Some(backlog);
        self.write(part)
    }

    fn write(&mut self, Delivery { shard, events, through, handed_back }: Delivery) -> Vec<u8> {
        let mut text = Vec::new();
        for event in events {
            if self.cursor.at_slot(event.slot()).holds(event.stamp()) {
                continue;
            }
            let mut seen = Token::default();
            seen.add(shard, Position::of(event.stamp()));
            self.cursor.merge(&seen);
            let token = self.seal.token(Scope::TOKEN, &seen);
            let origin = self.hub.cluster.datacenters.name(event.stamp().origin());
            write!(text, "id: {}\ndata: ", self.event_id()).ok();
            write_data(&mut text, &event, Source { origin, token });
            text.extend(b"\n\n");
        }
        self.cursor.add(shard, through);
        if let Some(groups) = handed_back {
            self.groups.retain(|group| !shard.holds(group.slot()));
            self.groups.extend(groups);
            self.joined.retain(|joined| *joined != shard);
            self.follow_halves(Backlog { shard, at: through, opened: through });
        }
        text
    }

    fn event_id(&self) -> String {
        self.seal.token(id_scope(&self.filter), &self.cursor)
    }

    /// A `cursor` event. It gives a new listener an id to resume from, and moves a quiet one's on,
    /// so that it does not expire. It has data, because some clients ignore an id without any.
    fn keep_alive(&mut self) -> Bytes {
        let hub = &self.hub;
        let position = |&shard: &ShardId| Some((shard, hub.position(shard, self.id)?));
        let reached = Vec::from_iter(self.joined.iter().filter_map(position));
        // Read first: whatever the hub had queued by then must have been sent.
        for (shard, position) in reached.into_iter().filter(|_| self.deliveries.is_drained()) {
            self.cursor.add(shard, position);
        }
        let id = self.event_id();
        format!("event: cursor\nid: {id}\ndata: {CURSOR_DATA}\n\n").into()
    }
}
