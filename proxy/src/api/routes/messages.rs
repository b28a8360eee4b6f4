//! Sending, changing and reading messages.

use kidoku_model::chat::{
    Audience, Bounds, ChatCommand, ChatName, ChatQuery, Draft, MessageId, PageQuery,
};
use kidoku_model::{Command, Json, Refusal, Timestamp, User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::chats::{read_chat, write_chat};
use crate::api::action::Action;
use crate::api::input::{Call, Limit, List, Nothing, Paging, included, sized};
use crate::http::Scope;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"sender": "alice", "body": {"text": "Hello"}}))]
pub struct SendMessage {
    sender: User,
    /// By default Kidoku assigns one. Sending under the same id again is a repeat.
    id: Option<MessageId>,
    body: Option<Json>,
    /// By default, now.
    sent_at: Option<Timestamp>,
    mentions: Option<List<User>>,
    /// Never counts as unread.
    silent: Option<bool>,
    /// History from another store: the sender need not be a member, and there is no event.
    imported: Option<bool>,
}

pub fn send(call: Call<'_, Nothing, SendMessage>) -> Result<Action, Refusal> {
    let chat = call.path_param("chat")?;
    let SendMessage { sender, id, body, sent_at, mentions, silent, imported } = call.body;
    let draft = Draft {
        sender,
        id,
        key: call.options.key.clone(),
        body: sized("body", body)?,
        sent_at,
        mentions: mentions.unwrap_or_default().0,
        silent: silent.unwrap_or(false),
        imported: imported.unwrap_or(false),
    };
    Ok(Action::Write(Command::Chat(chat, ChatCommand::Send(draft))))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PageOptions {
    #[serde(default)]
    limit: Limit,
    /// Only ids below this.
    before: Option<MessageId>,
    /// Only ids above this, starting at the oldest.
    after: Option<MessageId>,
    /// Puts this id in the middle. Not with `before` or `after`.
    around: Option<MessageId>,
    /// Leaves out what this member has deleted for themselves.
    #[serde(rename = "for")]
    viewer: Option<User>,
    /// Keeps only this member's unread, oldest first. Not with `for`.
    unread_for: Option<User>,
    /// `read_by`, `unsent` or both, with a comma.
    #[schemars(regex(pattern = "^(read_by|unsent)(,(read_by|unsent))?$"))]
    include: Option<String>,
}

pub fn page(call: Call<'_, PageOptions>) -> Result<Action, Refusal> {
    let params = &call.query;
    let bounds = match (params.around, params.after, params.before) {
        (None, after, before) => Bounds::Between { after, before },
        (Some(id), None, None) => Bounds::Around(id),
        _ => return Err(Refusal::invalid("`around` cannot be combined with `before` or `after`")),
    };
    let audience = match (&params.viewer, &params.unread_for) {
        (None, None) => Audience::Anyone,
        (Some(user), None) => Audience::Member(user.clone()),
        (None, Some(user)) => Audience::UnreadOf(user.clone()),
        _ => return Err(Refusal::invalid("`for` cannot be combined with `unread_for`")),
    };
    let [with_read_by, with_unsent] = included(&params.include, ["read_by", "unsent"])?;
    read_chat(
        &call,
        ChatQuery::Page(PageQuery {
            bounds,
            audience,
            limit: params.limit.0,
            with_read_by,
            with_unsent,
        }),
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClearOptions {
    up_to: MessageId,
}

pub fn clear(call: Call<'_, ClearOptions>) -> Result<Action, Refusal> {
    write_chat(&call, ChatCommand::Clear { up_to: call.query.up_to })
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    read_chat(&call, ChatQuery::Message(call.path_param("id")?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"body": {"text": "Hello again"}}))]
pub struct EditMessage {
    body: Json,
}

pub fn edit(call: Call<'_, Nothing, EditMessage>) -> Result<Action, Refusal> {
    let body = sized("body", Some(call.body.body.clone()))?.filter(|body| body.as_str() != "null");
    let body =
        body.ok_or_else(|| Refusal::invalid("`body` must not be null; DELETE unsends a message"))?;
    write_chat(&call, ChatCommand::Edit { id: call.path_param("id")?, body })
}

pub fn unsend(call: Call<'_>) -> Result<Action, Refusal> {
    write_chat(&call, ChatCommand::Unsend(call.path_param("id")?))
}

pub fn readers(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after =
        call.cursor(Scope("readers", &call.path_param::<ChatName>("chat")?), &call.query.cursor)?;
    read_chat(
        &call,
        ChatQuery::Readers { id: call.path_param("id")?, after, limit: call.query.limit.0 },
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangesOptions {
    #[serde(default)]
    limit: Limit,
    /// The `cursor` of a page, an inbox row or an earlier call. By default, the start.
    #[serde(alias = "cursor")]
    since: Option<String>,
    /// Leaves out what this member has deleted for themselves.
    #[serde(rename = "for")]
    viewer: Option<User>,
}

pub fn changes(call: Call<'_, ChangesOptions>) -> Result<Action, Refusal> {
    let (chat, params): (ChatName, _) = (call.path_param("chat")?, &call.query);
    let since = call.services.seal.read_cursor(
        Scope("changes", &chat),
        "since",
        params.since.as_deref(),
    )?;
    read_chat(
        &call,
        ChatQuery::Changes { since, viewer: params.viewer.clone(), limit: params.limit.0 },
    )
}
