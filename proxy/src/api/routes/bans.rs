//! Bans from a group, and blocks in a direct chat.

use kidoku_model::chat::{ChatCommand, ChatQuery};
use kidoku_model::{Refusal, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use super::in_chat::By;
use crate::api::action::Action;
use crate::api::input::{Call, Paging, positive};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutBan {
    /// By default, until it is lifted.
    for_seconds: Option<Span>,
}

pub fn ban(call: Call<'_, By, PutBan>) -> Result<Action, Refusal> {
    let lasts = positive("for_seconds", call.body.for_seconds)?;
    call.write_chat_by(ChatCommand::Ban(call.path_param("user")?, lasts))
}

pub fn lift(call: Call<'_, By>) -> Result<Action, Refusal> {
    call.write_chat_by(ChatCommand::Unban(call.path_param("user")?))
}

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.chat_cursor("bans", &call.query.cursor)?;
    call.read_chat(ChatQuery::Bans { after, limit: call.query.limit.0 })
}
