//! What is about one user across all chats.

use kidoku_model::chat::InboxQuery;
use kidoku_model::{Command, Query, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::input::{Call, Limit, included};
use crate::http::seal::Scope;
use crate::write::Action;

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
    let (user, options): (User, _) = (call.part("user")?, &call.query);
    let below = call.cursor(Scope("inbox", &user), &options.cursor)?;
    let [with_hidden] = included(&options.include, ["hidden"])?;
    Ok(Action::Read(Query::Inbox(InboxQuery {
        user,
        only_unread: options.unread,
        with_hidden,
        below,
        limit: options.limit.0,
    })))
}

pub fn badge(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Badge(call.part("user")?)))
}

pub fn erase(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Erase(call.part("user")?)))
}
