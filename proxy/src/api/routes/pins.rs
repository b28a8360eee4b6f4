//! A chat's pinned messages.

use kidoku_model::chat::{ChatCommand, ChatQuery};
use kidoku_model::{Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::in_chat::{By, attachments};
use crate::api::action::Action;
use crate::api::input::{Call, Limit};

pub fn pin(call: Call<'_, By>) -> Result<Action, Refusal> {
    call.write_chat_by(ChatCommand::Pin(call.path_param("id")?, true))
}

pub fn unpin(call: Call<'_, By>) -> Result<Action, Refusal> {
    call.write_chat_by(ChatCommand::Pin(call.path_param("id")?, false))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PinsOptions {
    #[serde(default)]
    limit: Limit,
    /// The `next` of the previous page.
    cursor: Option<String>,
    /// Leaves out what is hidden from this member.
    #[serde(rename = "for")]
    viewer: Option<User>,
    /// `reactions`, `thread` or both, with a comma.
    #[schemars(regex(pattern = "^(reactions|thread)(,(reactions|thread))?$"))]
    include: Option<String>,
}

pub fn list(call: Call<'_, PinsOptions>) -> Result<Action, Refusal> {
    let PinsOptions { limit, cursor, viewer, include } = &call.query;
    let (after, include) = (call.chat_cursor("pins", cursor)?, attachments(include)?);
    call.read_chat(ChatQuery::Pins { after, viewer: viewer.clone(), include, limit: limit.0 })
}
