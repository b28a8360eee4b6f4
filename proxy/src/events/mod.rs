//! Server-sent events.
//!
//! While anyone listens, a [`Hub`] polls each shard once and hands its events to the listeners
//! whose filter they pass. A listener that resumes first reads the same log by itself, until it
//! has reached the hub. Its queue is bounded: one that falls behind is disconnected and can
//! resume, so it never holds up a write.

mod filter;
mod hub;
mod queue;
mod stream;

use kidoku_model::chat::ChatName;
use kidoku_model::{Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use filter::Filter;
pub use hub::Hub;
pub use stream::EventView;

use crate::api::Call;
use crate::write::Action;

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
    let (proxy, terms) = call.owned();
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
    Action::run(stream::open(proxy, filter, terms))
}
