//! The event stream.

use kidoku_model::chat::ChatName;
use kidoku_model::{Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::Call;
use crate::events::{Filter, open_stream};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventsOptions {
    /// Only the chats that this user is in.
    user: Option<User>,
    chat: Option<ChatName>,
    /// `I/N`, from `0/N`: the I-th of N equal shares of all chats.
    #[schemars(regex(pattern = "^[0-9]+/[0-9]+$"))]
    partition: Option<String>,
}

pub fn subscribe(call: Call<'_, EventsOptions>) -> Result<Action, Refusal> {
    let (services, options) = call.owned();
    let filter = match call.query {
        EventsOptions { user: None, chat: None, partition: None } => {
            Filter::Partition { index: 0, of: 1 }
        }
        EventsOptions { user: Some(user), chat: None, partition: None } => Filter::User(user),
        EventsOptions { user: None, chat: Some(chat), partition: None } => Filter::Chat(chat),
        EventsOptions { user: None, chat: None, partition: Some(partition) } => {
            Filter::partition(&partition)?
        }
        _ => return Err(Refusal::invalid("give at most one of `user`, `chat` and `partition`")),
    };
    Action::run(async move {
        open_stream(services.hub.clone(), &services.reader, services.seal, filter, options).await
    })
}
