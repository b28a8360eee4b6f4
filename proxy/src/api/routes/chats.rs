//! Chats and their settings.

use kidoku_model::chat::{self, ChatCommand, ChatQuery, MemberRole};
use kidoku_model::{Json, Query, Refusal, Span, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, List, Nothing, Paging, sized};
use crate::http::Scope;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutChat {
    /// Added, but for those who are banned; nobody is removed.
    members: Option<List<User>>,
    /// Replaces all of the earlier one.
    meta: Option<Json>,
    /// Zero keeps messages forever.
    retention_seconds: Option<Span>,
    /// The role of every member who has none of their own.
    default_role: Option<MemberRole>,
}

pub fn put(mut call: Call<'_, Nothing, PutChat>) -> Result<Action, Refusal> {
    let put = chat::PutChat {
        members: call.body.members.take().unwrap_or_default().0,
        meta: sized("meta", call.body.meta.take())?,
        retention: call.body.retention_seconds,
        default_role: call.body.default_role,
    };
    call.write_chat(ChatCommand::Put(put))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatchChat {
    /// An object, whose top-level keys are set; null removes one.
    meta: Option<Json>,
}

pub fn patch(mut call: Call<'_, Nothing, PatchChat>) -> Result<Action, Refusal> {
    let meta = sized("meta", call.body.meta.take())?;
    call.write_chat(ChatCommand::Patch(meta))
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    call.read_chat(ChatQuery::Chat)
}

pub fn delete(call: Call<'_>) -> Result<Action, Refusal> {
    call.write_chat(ChatCommand::Disband)
}

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.cursor(Scope("chats", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Chats { after, limit: call.query.limit.0 }))
}
