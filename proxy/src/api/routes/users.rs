//! What is about one user across all chats.

use kidoku_model::chat::InboxQuery;
use kidoku_model::{Command, Query, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, Limit, included};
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
    #[schemars(regex(pattern = "^hidden$"))]
    include: Option<String>,
}

pub fn inbox(call: Call<'_, InboxOptions>) -> Result<Action, Refusal> {
    let (user, params): (User, _) = (call.path_param("user")?, &call.query);
    let below = call.cursor(Scope("inbox", &user), &params.cursor)?;
    let [with_hidden] = included(&params.include, ["hidden"])?;
    Ok(Action::Read(Query::Inbox(InboxQuery {
        user,
        only_unread: params.unread,
        with_hidden,
        below,
        limit: params.limit.0,
    })))
}

pub fn badge(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Badge(call.path_param("user")?)))
}

pub fn erase(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Erase(call.path_param("user")?)))
}
