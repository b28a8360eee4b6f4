//! Editing and unsending.

use std::collections::HashSet;

use super::emit::{amend, unsend_row};
use super::send::distinct;
use super::twins::reconcile;
use super::view::MessageView;
use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, not_found};
use crate::chat::rows::{Amendments, ChatName, Edit, Head, Message, MessageId};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::value::{Json, User};

/// What is not given stays as it is.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Revision {
    pub body: Option<Json>,
    pub mentions: Option<Vec<User>>,
}

/// Also returns whom the message mentions now, and did not before.
pub(crate) fn edit(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    id: MessageId,
    revision: &Revision,
) -> Result<(MessageView, Vec<User>), Error> {
    let (at, mut message) = History::open(decider.tables(), chat, head)?.find(id)?;
    let body = revision.body.as_ref().or(message.body());
    let mentions = revision.mentions.as_deref().map(distinct);
    let before: HashSet<&User> = message.mentions().iter().collect();
    let added = mentions.iter().flatten().filter(|user| !before.contains(user)).cloned().collect();
    if body == message.body() && mentions.as_ref().is_none_or(|named| named == message.mentions()) {
        // It is no edit, unless the other datacenter has just changed the text.
        decider.catch_up_first()?;
    } else {
        let mentions = mentions.or_else(|| message.edit()?.mentions.clone());
        let stamp = decider.stamp();
        let edit = Some(Edit { version: stamp, logged: stamp, body: body.cloned(), mentions });
        let amendments = Amendments { edit, ..Amendments::default() };
        message.merge(Message::amendment(amendments.clone()));
        amend(decider, chat, at, amendments)?;
    }
    let view = MessageView::of(chat, (at, message)).ok_or(Damage::Malformed("live message"))?;
    Ok((view, added))
}

/// Reaches every row under the id, so that no text is left in a conflict either.
pub(crate) fn unsend(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    id: MessageId,
) -> Result<(), Error> {
    let rows = History::open(decider.tables(), chat, head)?.with_id(id)?;
    if rows.is_empty() {
        return Err(not_found(chat, id).into());
    }
    for (at, message) in rows {
        if !message.is_unsent() {
            unsend_row(decider, chat, at)?;
            reconcile(decider, chat, at)?;
        }
    }
    Ok(())
}
