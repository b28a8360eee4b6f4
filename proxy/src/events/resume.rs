//! Event ids, and where a stream starts that was given one.

use kidoku_model::{Position, Refusal, ShardId};

use super::filter::Filter;
use super::hub::Hub;
use crate::http::{Scope, Seal, Stale, Token};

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
