//! The event stream.

use kidoku_model::chat::ChatName;
use kidoku_model::{Name, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::Call;
use crate::events::{Filter, Partition, Selection, open_stream};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Topic {
    Chats,
    Carts,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventsOptions {
    /// `chats` by default.
    topic: Option<Topic>,
    /// Only the chats that this user is in, or only their cart requests.
    user: Option<User>,
    /// Only this chat, with its threads.
    chat: Option<ChatName>,
    /// With `topic=carts`.
    item: Option<Name>,
    /// `I/N`, from `0/N`: the I-th of N equal shares of all chats, or of all items.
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
    let EventsOptions { topic, user, chat, item, partition, types, origin, last_event_id } =
        call.query;
    let partition = partition.as_deref().map(Partition::parse).transpose()?;
    let share = partition.unwrap_or(Partition::WHOLE);
    let refuse = |why| Err(Refusal::invalid(why));
    let filter = match (topic.unwrap_or(Topic::Chats), user, chat, item, partition) {
        (Topic::Chats, _, _, Some(_), _) => return refuse("`item` needs `topic=carts`"),
        (Topic::Chats, None, None, _, _) => Filter::Chats(share),
        (Topic::Chats, Some(user), None, _, None) => Filter::User(user),
        (Topic::Chats, None, Some(chat), _, None) => Filter::Chat(chat),
        (Topic::Chats, ..) => return refuse("give at most one of `user`, `chat` and `partition`"),
        (Topic::Carts, _, Some(_), _, _) => return refuse("`chat` does not go with `topic=carts`"),
        (Topic::Carts, None, _, None, _) => Filter::Items(share),
        (Topic::Carts, Some(user), _, None, None) => Filter::Buyer(user),
        (Topic::Carts, None, _, Some(item), None) => Filter::Item(item),
        (Topic::Carts, ..) => return refuse("give at most one of `user`, `item` and `partition`"),
    };
    let datacenters = &services.cluster.datacenters;
    let selection = Selection::parse(&filter, types.as_deref(), origin.as_deref(), datacenters)?;
    Action::run(async move {
        let hub = if filter.is_for_carts() { &services.cart_hub } else { &services.chat_hub };
        let (hub, wants) = (hub.clone(), (filter, selection));
        open_stream(hub, &services.reader, services.seal, wants, last_event_id, options).await
    })
}
