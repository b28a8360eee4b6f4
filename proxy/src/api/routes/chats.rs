//! Chats and their members.

use kidoku_model::chat::{ChatCommand, ChatQuery, MessageId, Preferences};
use kidoku_model::{Command, Json, Query, Refusal, Span, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, List, Nothing, Paging, sized};
use crate::http::Scope;

/// A command to the chat that the path names.
pub(super) fn write_chat<Q, B>(
    call: &Call<'_, Q, B>,
    command: ChatCommand,
) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Chat(call.path_param("chat")?, command)))
}

/// A query about the chat that the path names.
pub(super) fn read_chat<Q, B>(call: &Call<'_, Q, B>, query: ChatQuery) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Chat(call.path_param("chat")?, query)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"members": ["alice", "bob"], "meta": {"title": "Lunch"}}))]
pub struct PutChat {
    /// Added; nobody is removed.
    members: Option<List<User>>,
    meta: Option<Json>,
    /// Zero keeps messages forever.
    retention_seconds: Option<Span>,
}

pub fn put(mut call: Call<'_, Nothing, PutChat>) -> Result<Action, Refusal> {
    let (members, meta) =
        (call.body.members.take().unwrap_or_default().0, sized("meta", call.body.meta.take())?);
    write_chat(&call, ChatCommand::Put { members, meta, retention: call.body.retention_seconds })
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    read_chat(&call, ChatQuery::Chat)
}

pub fn delete(call: Call<'_>) -> Result<Action, Refusal> {
    write_chat(&call, ChatCommand::Disband)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"user": "bob"}))]
pub struct Read {
    user: User,
    /// By default, the newest message.
    up_to: Option<MessageId>,
    /// Whether senders see that this user has read; true by default.
    receipt: Option<bool>,
}

pub fn read(call: Call<'_, Nothing, Read>) -> Result<Action, Refusal> {
    let Read { user, up_to, receipt } = &call.body;
    write_chat(
        &call,
        ChatCommand::Read { user: user.clone(), up_to: *up_to, receipt: receipt.unwrap_or(true) },
    )
}

pub fn members(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let chat: kidoku_model::chat::ChatName = call.path_param("chat")?;
    let after = call.cursor(Scope("members", &chat), &call.query.cursor)?;
    read_chat(&call, ChatQuery::Members { after, limit: call.query.limit.0 })
}

pub fn member(call: Call<'_>) -> Result<Action, Refusal> {
    read_chat(&call, ChatQuery::Member(call.path_param("user")?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"history": false}))]
pub struct Join {
    /// Whether the member sees what came before; true by default.
    history: Option<bool>,
}

pub fn join(call: Call<'_, Nothing, Join>) -> Result<Action, Refusal> {
    write_chat(
        &call,
        ChatCommand::Join {
            user: call.path_param("user")?,
            history: call.body.history.unwrap_or(true),
        },
    )
}

pub fn leave(call: Call<'_>) -> Result<Action, Refusal> {
    write_chat(&call, ChatCommand::Leave(call.path_param("user")?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"muted": true}))]
pub struct PatchMember {
    /// Keeps the chat out of the badge, but for its mentions.
    muted: Option<bool>,
    /// Takes the chat out of the inbox until a message arrives.
    hidden: Option<bool>,
    /// A private flag that the next read clears.
    marked_unread: Option<bool>,
    /// "Delete for me" up to this id.
    visible_after: Option<MessageId>,
}

pub fn prefer(call: Call<'_, Nothing, PatchMember>) -> Result<Action, Refusal> {
    let PatchMember { muted, hidden, marked_unread, visible_after } = call.body;
    write_chat(
        &call,
        ChatCommand::Prefer(
            call.path_param("user")?,
            Preferences { muted, hidden, marked_unread, visible_after },
        ),
    )
}
