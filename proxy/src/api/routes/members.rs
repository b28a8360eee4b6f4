//! A chat's members, or a thread's followers, and their reads.

use kidoku_model::chat::{ChatCommand, ChatQuery, MemberRole, MessageId, Preferences};
use kidoku_model::{Json, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::in_chat::By;
use crate::api::action::Action;
use crate::api::input::{Call, Nothing, Paging, sized};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MarkRead")]
pub struct Read {
    /// Who has read.
    user: User,
    /// By default, the newest message.
    up_to: Option<MessageId>,
    /// Whether senders see that this user has read; true by default.
    receipt: Option<bool>,
}

pub fn read(call: Call<'_, Nothing, Read>) -> Result<Action, Refusal> {
    let Read { user, up_to, receipt } = &call.body;
    call.write_chat(ChatCommand::Read {
        user: user.clone(),
        up_to: *up_to,
        receipt: receipt.unwrap_or(true),
    })
}

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.chat_cursor("members", &call.query.cursor)?;
    call.read_chat(ChatQuery::Members { after, limit: call.query.limit.0 })
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    call.read_chat(ChatQuery::Member(call.path_param("user")?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "PutMember")]
pub struct Join {
    /// Whether the member sees what came before; true by default.
    history: Option<bool>,
}

pub fn join(call: Call<'_, Nothing, Join>) -> Result<Action, Refusal> {
    let history = call.body.history.unwrap_or(true);
    call.write_chat(ChatCommand::Join { user: call.path_param("user")?, history })
}

pub fn leave(call: Call<'_, By>) -> Result<Action, Refusal> {
    call.write_chat_by(ChatCommand::Leave(call.path_param("user")?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatchMember {
    /// Keeps the chat out of the badge, but for its mentions.
    muted: Option<bool>,
    /// Takes the chat out of the inbox until a message arrives.
    hidden: Option<bool>,
    /// A private flag that the next read clears.
    marked_unread: Option<bool>,
    /// "Delete for me" up to this id.
    visible_after: Option<MessageId>,
    /// A private flag, by which the inbox can be filtered.
    pinned: Option<bool>,
    /// The member's own. An object, whose top-level keys are set; null removes one.
    meta: Option<Json>,
    /// Not in a thread.
    role: Option<MemberRole>,
}

pub fn prefer(mut call: Call<'_, By, PatchMember>) -> Result<Action, Refusal> {
    let PatchMember { muted, hidden, marked_unread, visible_after, pinned, role, .. } = call.body;
    let meta = sized("meta", call.body.meta.take())?;
    let wishes = Preferences { muted, hidden, marked_unread, visible_after, pinned, meta, role };
    call.write_chat_by(ChatCommand::Prefer(call.path_param("user")?, wishes))
}
