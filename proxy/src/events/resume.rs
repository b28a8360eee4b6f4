//! Event ids, and where a stream starts that was given one.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use kidoku_model::chat::ChatName;
use kidoku_model::{AnyEvent, Position, Query, Refusal, Reply, ShardId, User};

use super::filter::{Filter, membership};
use super::hub::Hub;
use crate::cluster::unexpected_answer;
use crate::http::{Consistency, RequestOptions, Scope, Seal, Stale, Token};
use crate::read::Reader;

/// The ids of one chat's or item's stream name only its shard, so they are good for no other stream. All
/// other ids are good under any filter.
pub fn id_scope(filter: &Filter) -> Scope<'_> {
    match filter {
        Filter::Chat(chat) => Scope(Scope::EVENTS.0, chat),
        Filter::Item(item) => Scope("Last-Event-ID of an item", item),
        _ => Scope::EVENTS,
    }
}

/// The further, in each shard, of the header's id and the parameter's. An `EventSource` that
/// reconnects sends its newest id in the header, and its first one again in the URL.
pub fn resume_from(
    seal: Seal,
    filter: &Filter,
    [header, parameter]: [Option<&[u8]>; 2],
) -> Result<Option<Token>, Refusal> {
    let mut last = None::<Token>;
    for (name, id) in [("Last-Event-ID", header), ("lastEventId", parameter)] {
        // To an `EventSource`, an empty id is none.
        let Some(id) = id.filter(|id| !id.is_empty()) else { continue };
        let read = |scope| seal.read_token(scope, name, id);
        last.get_or_insert_default()
            .merge(&read(id_scope(filter)).or_else(|_| read(Scope::EVENTS))?);
    }
    Ok(last)
}

/// What a listener has to read of a shard by itself, before it can join the hub.
#[derive(Clone, Copy)]
pub struct Backlog {
    pub shard: ShardId,
    /// How far it has read. That is short of its id if that names what has not arrived here.
    pub at: Position,
    /// Where the shard stood when the stream opened.
    pub opened: Position,
}

impl Backlog {
    /// An id that has expired or is not reached is refused here, while a status can still say so.
    pub async fn find(
        hub: &Hub,
        shard: ShardId,
        last: Option<Position>,
        stale: &Stale,
    ) -> Result<Self, Refusal> {
        let (_, opened) = hub.events_after(shard, None).await?;
        let mut at = last.unwrap_or(opened);
        while at != opened {
            match hub.events_after(shard, Some(at)).await {
                Ok(_) => break,
                Err(refusal) if !opened.includes(at) && stale.excuses(&refusal) => {
                    at = at.meet(opened);
                }
                Err(refusal) => return Err(refusal),
            }
        }
        Ok(Self { shard, at, opened })
    }
}

/// All that a stream begins with.
pub struct Start {
    pub behind: Vec<Backlog>,
    pub cursor: Token,
    pub groups: HashSet<ChatName>,
}

impl Start {
    /// At the id `last`, or else at the present.
    pub async fn find(
        hub: &Hub,
        reader: &Reader,
        filter: &Filter,
        last: Option<&Token>,
        options: &RequestOptions,
    ) -> Result<Self, Refusal> {
        let shards: Vec<_> = match filter.slot() {
            Some(slot) => vec![hub.cluster.shard_of(slot)],
            None => hub.cluster.ids().collect(),
        };
        let told = |shard| {
            last.map(|last| filter.slot().map_or(last.throughout(shard), |slot| last.at_slot(slot)))
        };
        let behind = shards.iter().map(|id| Backlog::find(hub, *id, told(*id), &options.stale));
        let behind = try_join_all(Vec::from_iter(behind)).await?;
        let (mut start, mut cursor) = (Token::default(), Token::default());
        for &Backlog { shard, at, .. } in &behind {
            start.add(shard, at);
            cursor.add(shard, told(shard).unwrap_or(at));
            // The id may know of splits that this proxy does not.
            cursor.merge(&last.map(|last| last.below(shard)).unwrap_or_default());
        }
        let groups = match filter {
            Filter::User(user) => groups_at(hub, reader, user, (&shards, start), options).await?,
            _ => HashSet::new(),
        };
        Ok(Self { behind, cursor, groups })
    }
}

/// The groups that the user was in at `start`: those of now, with later joins and leaves undone.
async fn groups_at(
    hub: &Hub,
    reader: &Reader,
    user: &User,
    (shards, start): (&[ShardId], Token),
    options: &RequestOptions,
) -> Result<HashSet<ChatName>, Refusal> {
    let options =
        RequestOptions { consistency: Consistency::Fresh, token: start, ..options.clone() };
    let (Reply::Groups(groups), now) =
        reader.ask_all(&Query::Groups(user.clone()), &options).await?
    else {
        return Err(unexpected_answer());
    };
    let (mut groups, mut undone) = (HashSet::from_iter(groups), HashSet::new());
    for &shard in shards {
        let mut at = options.token.at(shard);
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
