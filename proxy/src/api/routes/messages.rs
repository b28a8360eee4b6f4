//! Sending, changing and reading messages.

use kidoku_model::chat::{
    Audience, Bounds, ChatCommand, ChatName, ChatQuery, Draft, MessageId, PageQuery,
};
use kidoku_model::{Command, Json, Refusal, Timestamp, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::input::{Call, Limit, List, Nothing, Paging, included, sized};
use crate::http::seal::Scope;
use crate::write::Action;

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
    let chat = call.part("chat")?;
    let SendMessage { sender, id, body, sent_at, mentions, silent, imported } = call.body;
    let draft = Draft {
        sender,
        id,
        key: call.terms.key.clone(),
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
    let options = &call.query;
    let bounds = match (options.around, options.after, options.before) {
        (None, after, before) => Bounds::Between { after, before },
        (Some(id), None, None) => Bounds::Around(id),
        _ => return Err(Refusal::invalid("`around` cannot be combined with `before` or `after`")),
    };
    let audience = match (&options.viewer, &options.unread_for) {
        (None, None) => Audience::Anyone,
        (Some(user), None) => Audience::Member(user.clone()),
        (None, Some(user)) => Audience::UnreadOf(user.clone()),
        _ => return Err(Refusal::invalid("`for` cannot be combined with `unread_for`")),
    };
    let [with_read_by, with_unsent] = included(&options.include, ["read_by", "unsent"])?;
    call.ask(ChatQuery::Page(PageQuery {
        bounds,
        audience,
        limit: options.limit.0,
        with_read_by,
        with_unsent,
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClearOptions {
    up_to: MessageId,
}

pub fn clear(call: Call<'_, ClearOptions>) -> Result<Action, Refusal> {
    call.order(ChatCommand::Clear { up_to: call.query.up_to })
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    call.ask(ChatQuery::Message(call.part("id")?))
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
    call.order(ChatCommand::Edit { id: call.part("id")?, body })
}

pub fn unsend(call: Call<'_>) -> Result<Action, Refusal> {
    call.order(ChatCommand::Unsend(call.part("id")?))
}

pub fn readers(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after =
        call.cursor(Scope("readers", &call.part::<ChatName>("chat")?), &call.query.cursor)?;
    call.ask(ChatQuery::Readers { id: call.part("id")?, after, limit: call.query.limit.0 })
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
    let (chat, options): (ChatName, _) = (call.part("chat")?, &call.query);
    let since =
        call.proxy.seal.read_cursor(Scope("changes", &chat), "since", options.since.as_deref())?;
    call.ask(ChatQuery::Changes { since, viewer: options.viewer.clone(), limit: options.limit.0 })
}
