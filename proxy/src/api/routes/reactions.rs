//! Reactions to a message.

use kidoku_model::Refusal;
use kidoku_model::chat::{ChatCommand, ChatQuery};

use crate::api::action::Action;
use crate::api::input::{Call, Paging};

fn set(call: &Call<'_>, is_on: bool) -> Result<Action, Refusal> {
    let (id, user, reaction) =
        (call.path_param("id")?, call.path_param("user")?, call.path_param("reaction")?);
    call.write_chat(ChatCommand::React { id, user, reaction, is_on })
}

pub fn add(call: Call<'_>) -> Result<Action, Refusal> {
    set(&call, true)
}

pub fn remove(call: Call<'_>) -> Result<Action, Refusal> {
    set(&call, false)
}

pub fn users(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let (id, reaction) = (call.path_param("id")?, call.path_param("reaction")?);
    let after = call.chat_cursor("reactors", &call.query.cursor)?;
    call.read_chat(ChatQuery::Reactors { id, reaction, after, limit: call.query.limit.0 })
}
