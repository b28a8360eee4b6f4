//! The event stream.

use kidoku_model::chat::ChatName;
use kidoku_model::{Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::Call;
use crate::events::{Filter, Selection, open_stream};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventsOptions {
    /// Only the chats that this user is in.
    user: Option<User>,
    chat: Option<ChatName>,
    /// `I/N`, from `0/N`: the I-th of N equal shares of all chats.
    #[schemars(regex(pattern = "^[0-9]+/[0-9]+$"))]
    partition: Option<String>,
    /// The types of event to send, with commas between them; by default `all`. `cursor` events
    /// are always sent.
    #[schemars(example = &"message,unsent")]
    types: Option<String>,
    /// Only the writes that the datacenter of this name took.
    origin: Option<String>,
    /// As `Last-Event-ID`, which an `EventSource` cannot set at first. Given both, the stream
    /// goes on from the later.
    #[serde(rename = "lastEventId")]
    last_event_id: Option<String>,
}

pub fn subscribe(call: Call<'_, EventsOptions>) -> Result<Action, Refusal> {
    let (services, options) = call.owned();
    let EventsOptions { user, chat, partition, types, origin, last_event_id } = call.query;
    let filter = match (user, chat, partition) {
        (None, None, None) => Filter::Partition { index: 0, of: 1 },
        (Some(user), None, None) => Filter::User(user),
        (None, Some(chat), None) => Filter::Chat(chat),
        (None, None, Some(partition)) => Filter::partition(&partition)?,
        _ => return Err(Refusal::invalid("give at most one of `user`, `chat` and `partition`")),
    };
    let selection =
        Selection::parse(types.as_deref(), origin.as_deref(), &services.cluster.datacenters)?;
    Action::run(async move {
        let (hub, wants) = (services.hub.clone(), (filter, selection));
        open_stream(hub, &services.reader, services.seal, wants, last_event_id, options).await
    })
}
