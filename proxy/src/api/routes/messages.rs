//! Sending, changing and reading messages.

use kidoku_model::chat::{
    Audience, Bounds, ChatCommand, ChatQuery, Draft, Include, MessageId, PageQuery, Revision,
};
use kidoku_model::{Command, Json, Refusal, Span, Timestamp, User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::in_chat::{By, attachments};
use crate::api::action::Action;
use crate::api::input::{Call, Limit, List, Nothing, Paging, included, positive, sized};
use crate::http::Scope;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendMessage {
    /// Who sends it. They must be a member.
    sender: User,
    /// By default Kidoku assigns one. Sending under the same id again is a repeat.
    id: Option<MessageId>,
    /// Any JSON, of up to 64 KiB. Kidoku does not look inside.
    body: Option<Json>,
    /// By default, now.
    sent_at: Option<Timestamp>,
    /// Users whose badge and pushes it reaches even if they have muted the chat.
    mentions: Option<List<User>>,
    /// Mentions every member but the sender, the muted too; in a thread, every follower.
    mention_all: Option<bool>,
    /// Kidoku unsends it after this long.
    expires_in_seconds: Option<Span>,
    /// Never counts as unread.
    silent: Option<bool>,
    /// History from another store: the sender need not be a member, and there is no event.
    imported: Option<bool>,
}

pub fn send(call: Call<'_, Nothing, SendMessage>) -> Result<Action, Refusal> {
    let chat = call.chat()?;
    let SendMessage {
        sender,
        id,
        body,
        sent_at,
        mentions,
        mention_all,
        expires_in_seconds,
        silent,
        imported,
    } = call.body;
    let draft = Draft {
        sender,
        id,
        key: call.options.key.clone(),
        body: sized("body", body)?,
        sent_at,
        mentions: mentions.unwrap_or_default().0,
        mention_all: mention_all.unwrap_or(false),
        expires_in: positive("expires_in_seconds", expires_in_seconds)?,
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
    /// Leaves out what is hidden from this member.
    #[serde(rename = "for")]
    viewer: Option<User>,
    /// Keeps only this member's unread, oldest first. Not with `for`.
    unread_for: Option<User>,
    /// Any of `read_by`, `unsent`, `reactions` and `thread`, with commas.
    #[schemars(regex(
        pattern = "^(read_by|unsent|reactions|thread)(,(read_by|unsent|reactions|thread))*$"
    ))]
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
    let [with_read_by, with_unsent, reactions, thread] =
        included(&params.include, ["read_by", "unsent", "reactions", "thread"])?;
    call.read_chat(ChatQuery::Page(PageQuery {
        bounds,
        audience,
        limit: params.limit.0,
        with_read_by,
        with_unsent,
        include: Include { reactions, thread },
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClearOptions {
    /// The highest id to remove.
    up_to: MessageId,
}

pub fn clear(call: Call<'_, ClearOptions>) -> Result<Action, Refusal> {
    call.write_chat(ChatCommand::Clear { up_to: call.query.up_to })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MessageOptions {
    /// A message that is hidden from this member is not found.
    #[serde(rename = "for")]
    viewer: Option<User>,
    /// `reactions`, `thread` or both, with a comma.
    #[schemars(regex(pattern = "^(reactions|thread)(,(reactions|thread))?$"))]
    include: Option<String>,
}

pub fn get(call: Call<'_, MessageOptions>) -> Result<Action, Refusal> {
    let (viewer, include) = (call.query.viewer.clone(), attachments(&call.query.include)?);
    call.read_chat(ChatQuery::Message { id: call.path_param("id")?, viewer, include })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditMessage {
    /// Needed unless `mentions` is given.
    body: Option<Json>,
    /// Replaces them.
    mentions: Option<List<User>>,
}

pub fn edit(mut call: Call<'_, By, EditMessage>) -> Result<Action, Refusal> {
    let body = sized("body", call.body.body.take())?;
    let mentions = call.body.mentions.take().map(|list| list.0);
    if body.is_none() && mentions.is_none() {
        return Err(Refusal::invalid(
            "give a `body` that is not null, or `mentions`; DELETE unsends a message",
        ));
    }
    call.write_chat_by(ChatCommand::Edit(call.path_param("id")?, Revision { body, mentions }))
}

pub fn unsend(call: Call<'_, By>) -> Result<Action, Refusal> {
    call.write_chat_by(ChatCommand::Unsend(call.path_param("id")?))
}

pub fn readers(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.chat_cursor("readers", &call.query.cursor)?;
    call.read_chat(ChatQuery::Readers {
        id: call.path_param("id")?,
        after,
        limit: call.query.limit.0,
    })
}

pub fn recipients(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.chat_cursor("recipients", &call.query.cursor)?;
    call.read_chat(ChatQuery::Recipients {
        id: call.path_param("id")?,
        after,
        limit: call.query.limit.0,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangesOptions {
    #[serde(default)]
    limit: Limit,
    /// The `cursor` of a page, an inbox row or an earlier call. By default, the start.
    #[serde(alias = "cursor")]
    since: Option<String>,
    /// Leaves out what is hidden from this member.
    #[serde(rename = "for")]
    viewer: Option<User>,
    /// `reactions`, `thread` or both, with a comma. A message is then listed again when those change.
    #[schemars(regex(pattern = "^(reactions|thread)(,(reactions|thread))?$"))]
    include: Option<String>,
}

pub fn changes(call: Call<'_, ChangesOptions>) -> Result<Action, Refusal> {
    let (chat, ChangesOptions { limit, since, viewer, include }) = (call.chat()?, &call.query);
    let since = call.services.seal.read_cursor(
        Scope("changes", &chat.label()),
        "since",
        since.as_deref(),
    )?;
    let (viewer, include) = (viewer.clone(), attachments(include)?);
    call.read_chat(ChatQuery::Changes { since, viewer, include, limit: limit.0 })
}
