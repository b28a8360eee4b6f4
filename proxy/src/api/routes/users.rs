//! What is about one user across all chats.

use kidoku_model::chat::{InboxQuery, SentQuery, WakingOptions};
use kidoku_model::{Command, Query, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::in_chat::attachments;
use crate::api::action::Action;
use crate::api::input::{Call, Limit, Paging, included};
use crate::http::Scope;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InboxOptions {
    #[serde(default)]
    limit: Limit,
    /// The `next` of the previous page.
    cursor: Option<String>,
    /// Only chats with unread messages, or marked unread.
    #[serde(default)]
    unread: bool,
    /// Only those that the user has pinned.
    #[serde(default)]
    pinned: bool,
    /// `hidden` also lists those that the user has hidden.
    #[schemars(regex(pattern = "^hidden$"))]
    include: Option<String>,
}

fn list(call: &Call<'_, InboxOptions>, threads: bool) -> Result<Action, Refusal> {
    let (user, params): (User, _) = (call.path_param("user")?, &call.query);
    let below =
        call.cursor(Scope(if threads { "threads" } else { "inbox" }, &user), &params.cursor)?;
    let [with_hidden] = included(&params.include, ["hidden"])?;
    let (only_unread, only_pinned, limit) = (params.unread, params.pinned, params.limit.0);
    Ok(Action::Read(Query::Inbox(InboxQuery {
        user,
        threads,
        only_unread,
        only_pinned,
        with_hidden,
        below,
        limit,
    })))
}

pub fn inbox(call: Call<'_, InboxOptions>) -> Result<Action, Refusal> {
    list(&call, false)
}

pub fn threads(call: Call<'_, InboxOptions>) -> Result<Action, Refusal> {
    list(&call, true)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChangesOptions {
    /// Of chats.
    #[serde(default)]
    limit: Limit,
    /// The `cursor` of an earlier call. Without it, every chat that the user is in is listed.
    #[serde(alias = "cursor")]
    since: Option<String>,
    /// How many of each chat's own changes come along.
    #[serde(default)]
    #[schemars(range(max = MOST_MESSAGES))]
    messages: u16,
    /// `reactions`, `thread` or both, with a comma. A chat is then also listed when those change.
    #[schemars(regex(pattern = "^(reactions|thread)(,(reactions|thread))?$"))]
    include: Option<String>,
}

const MOST_MESSAGES: u16 = 100;

pub fn changes(call: Call<'_, UserChangesOptions>) -> Result<Action, Refusal> {
    let (user, params): (User, _) = (call.path_param("user")?, &call.query);
    if params.messages > MOST_MESSAGES {
        return Err(Refusal::invalid(format!("`messages` must be from 0 to {MOST_MESSAGES}")));
    }
    let cursor = call.services.seal.read_cursor(
        Scope("user changes", &user),
        "since",
        params.since.as_deref(),
    )?;
    let include = attachments(&params.include)?;
    let options = WakingOptions { user, limit: params.limit.0, messages: params.messages, include };
    Ok(Action::Wake(Box::new((cursor.unwrap_or_default(), options))))
}

pub fn sent(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let user: User = call.path_param("user")?;
    let after = call.cursor(Scope("sent", &user), &call.query.cursor)?;
    Ok(Action::Read(Query::Sent(SentQuery { user, after, limit: call.query.limit.0 })))
}

pub fn badge(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Badge(call.path_param("user")?)))
}

pub fn erase(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Erase(call.path_param("user")?)))
}
