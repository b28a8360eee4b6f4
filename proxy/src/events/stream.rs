//! One listener's stream: catching up, then live, as `text/event-stream`.

use std::collections::{HashSet, VecDeque};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::try_join_all;
use kidoku_model::chat::ChatName;
use kidoku_model::{AnyEvent, Position, Query, Refusal, Reply, ShardId, User};
use tokio::time::timeout;

use super::filter::{Filter, membership};
use super::hub::{Hub, Joined};
use super::queue;
use super::queue::Delivery;
use super::reply::event_stream;
use super::resume::{Backlog, id_scope, resume_from};
use super::selection::Selection;
use super::view::{Source, write_data};
use crate::cluster::unexpected_answer;
use crate::http::{Body, Consistency, HttpReply, RequestOptions, Scope, Seal, Token};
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
    queue: Option<queue::Sender>,
    deliveries: queue::Receiver,
    /// What is left of a backlog.
    unwritten: Option<Delivery>,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.hub.leave(self.id);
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
    let shards: Vec<_> = match filter.slot() {
        Some(slot) => vec![hub.cluster.shard_of(slot)],
        None => hub.cluster.ids().collect(),
    };
    let ids = [options.last_event_id.as_deref(), last_event_id.as_deref().map(str::as_bytes)];
    let last = resume_from(seal, &filter, ids)?;
    let last = last.as_ref();
    let behind = shards
        .into_iter()
        .map(|shard| Backlog::find(&hub, shard, last.map(|last| last.at(shard)), &options.stale));
    let behind = try_join_all(Vec::from_iter(behind)).await?;
    let (mut start, mut cursor) = (Token::default(), Token::default());
    for &Backlog { shard, at, .. } in &behind {
        start.add(shard, at);
        cursor.add(shard, last.map_or(at, |last| last.at(shard)));
    }

    let groups = match &filter {
        Filter::User(user) => groups_at(&hub, reader, user, &start, &options).await?,
        _ => HashSet::new(),
    };
    let (queue, deliveries) = queue::new();
    let (id, queue, joined) = (fastrand::u64(..), Some(queue), Vec::new());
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
    let chunks = futures_util::stream::iter(greeting).chain(rest).take_until(stopping).map(Ok);
    Ok(event_stream(Body::Stream(chunks.boxed())))
}

/// The groups that the user was in at `cursor`: those of now, with later joins and leaves undone.
async fn groups_at(
    hub: &Hub,
    reader: &Reader,
    user: &User,
    cursor: &Token,
    options: &RequestOptions,
) -> Result<HashSet<ChatName>, Refusal> {
    let options = RequestOptions {
        consistency: Consistency::Fresh,
        token: cursor.clone(),
        ..options.clone()
    };
    let (Reply::Groups(groups), now) =
        reader.ask_all(&Query::Groups(user.clone()), &options).await?
    else {
        return Err(unexpected_answer());
    };
    let (mut groups, mut undone) = (HashSet::from_iter(groups), HashSet::new());
    for shard in hub.cluster.ids() {
        let mut at = cursor.at(shard);
        while !at.includes(now.at(shard)) {
            let (events, through) = hub.events_after(shard, Some(at)).await?;
            for event in events.iter().filter_map(AnyEvent::of_chat) {
                match membership(event, user).filter(|_| undone.insert(event.chat.clone())) {
                    Some(true) => drop(groups.remove(&event.chat)),
                    Some(false) => drop(groups.insert(event.chat.clone())),
                    None => {}
                }
            }
            at = at.join(through);
        }
    }
    Ok(groups)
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
                (_, None) => {
                    self.queue = None;
                    match timeout(KEEP_ALIVE, self.deliveries.recv()).await {
                        Ok(delivery) => delivery?,
                        Err(_) => return self.keep_alive(),
                    }
                }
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
        // Being dropped from one shard must end the stream, not leave a hole in it.
        self.joined.iter().try_for_each(|joined| self.hub.position(*joined, self.id).map(drop))?;
        // A backlog is read at this listener's own pace. A hub that started with it would overflow
        // the queue, and keep live listeners waiting behind it.
        let (wants, queue) = ((&self.filter, &self.selection, &self.groups), self.queue.as_ref()?);
        let joined = match at.includes(opened) {
            true => self.hub.listen(shard, at, self.id, wants, queue),
            false => Joined::Behind,
        };
        match joined {
            Joined::Yes => {
                self.behind.pop_front();
                self.joined.push(shard);
                Some(Delivery { shard, events: Vec::new(), through: at })
            }
            Joined::Behind => {
                let (events, through) = self.hub.events_after(shard, Some(at)).await.ok()?;
                self.behind.front_mut()?.at = at.join(through);
                let wanted = events.into_iter().filter(|event| {
                    self.filter.passes(event, &mut self.groups) && self.selection.takes(event)
                });
                Some(Delivery { shard, events: wanted.map(Arc::new).collect(), through })
            }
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
        let part = Delivery { shard: backlog.shard, events, through: Position::default() };
        self.unwritten = Some(backlog);
        self.write(part)
    }

    fn write(&mut self, Delivery { shard, events, through }: Delivery) -> Vec<u8> {
        let mut text = Vec::new();
        for event in events {
            if self.cursor.at(shard).holds(event.stamp()) {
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
        text
    }

    fn event_id(&self) -> String {
        self.seal.token(id_scope(&self.filter), &self.cursor)
    }

    /// A `cursor` event. It gives a new listener an id to resume from, and moves a quiet one's on,
    /// so that it does not expire. It has data, because some clients ignore an id without any.
    fn keep_alive(&mut self) -> Option<Bytes> {
        let hub = &self.hub;
        let reached: Option<Vec<_>> =
            self.joined.iter().map(|&shard| Some((shard, hub.position(shard, self.id)?))).collect();
        // Read first: whatever the hub had queued by then must have been sent.
        for (shard, position) in reached?.into_iter().filter(|_| self.deliveries.is_drained()) {
            self.cursor.add(shard, position);
        }
        let id = self.event_id();
        Some(format!("event: cursor\nid: {id}\ndata: {CURSOR_DATA}\n\n").into())
    }
}
