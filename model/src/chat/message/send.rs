//! Sending a message, at most once for each id or key.

use std::collections::BTreeSet;

use super::view::MessageView;
use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, MessageRow};
use crate::chat::rows::{
    ChatChange, ChatName, ClearedSend, Head, Message, MessageId, MessageRef, Sent,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::value::{Json, Name, Span, Timestamp, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Draft {
    pub sender: User,
    pub id: Option<MessageId>,
    pub key: Option<Name>,
    pub body: Option<Json>,
    pub sent_at: Option<Timestamp>,
    pub mentions: Vec<User>,
    pub mention_all: bool,
    pub silent: bool,
    pub expires_in: Option<Span>,
    /// History from another store: its sender need not be a member, and it makes no event.
    pub imported: bool,
}

/// A draft that repeats no message, and that has an id to take.
pub(crate) struct NewMessage<'a> {
    draft: &'a Draft,
    digest: u64,
}

pub(crate) enum Sending<'a> {
    New(NewMessage<'a>),
    /// The message that was already there under this id or key, as it is now.
    Repeated(MessageView),
}

/// Writes nothing. It comes before any check of rights: a repeat is answered even if its sender has
/// since left.
pub(crate) fn prepare_send<'a>(
    decider: &dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    draft: &'a Draft,
) -> Result<Sending<'a>, Error> {
    let digest = Json::digest(draft.body.as_ref());
    if let Some(message) = sent_before(decider, chat, head, draft, digest)? {
        return Ok(Sending::Repeated(message));
    }
    if draft.id.is_none() && lowest_new_id(decider, head) > MessageId::MAX {
        let detail = format!("no id is left above the newest in {chat:?}; choose an `id`");
        return Err(Refusal::new(Code::IdTaken, detail).into());
    }
    Ok(Sending::New(NewMessage { draft, digest }))
}

fn lowest_new_id(decider: &dyn ChatDecider, head: &Head) -> MessageId {
    MessageId(decider.policy().origin.next_above(head.newest.up_to().0))
}

pub(crate) fn send(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    NewMessage { draft, digest }: NewMessage<'_>,
) -> Result<MessageView, Damage> {
    let stamp = decider.stamp();
    let id = draft.id.unwrap_or(MessageId(stamp.0).max(lowest_new_id(decider, head)));
    let sent = Sent {
        sender: draft.sender.clone(),
        body: draft.body.clone(),
        digest,
        sent_at: draft.sent_at.unwrap_or(decider.now()),
        key: draft.key.clone(),
        mentions: distinct(&draft.mentions),
        mention_all: draft.mention_all,
        silent: draft.silent,
        expires_at: draft.expires_in.map(|span| decider.now() + span),
        imported: draft.imported,
        late: id <= head.newest[stamp.origin()].up_to,
    };
    let at = MessageRef { id, stamp };
    let view = MessageView::as_sent(chat, id, sent.clone());
    decider.emit(chat, ChatChange::Message(at, Message { sent: Some(sent), amended: None }))?;
    Ok(view)
}

/// Each user once, where they first appear.
pub(super) fn distinct(users: &[User]) -> Vec<User> {
    let mut named = BTreeSet::new();
    users.iter().filter(|user| named.insert(*user)).cloned().collect()
}

/// The message that `draft` repeats, as it is now; or a refusal, if its id or key is taken.
fn sent_before(
    decider: &dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    draft: &Draft,
    digest: u64,
) -> Result<Option<MessageView>, Error> {
    if draft.id.is_none() && draft.key.is_none() {
        return Ok(None);
    }
    let history = History::open(decider.tables(), chat, head)?;
    let is_same = |(_, message): &MessageRow| {
        message.sent.as_ref().is_some_and(|sent| sent.is_same_as(&draft.sender, digest))
    };
    let current = |row: MessageRow| -> Result<Option<MessageView>, Error> {
        Ok(history.survivor(row)?.and_then(|row| MessageView::of(chat, row)))
    };
    if let Some(id) = draft.id
        && let Some(latest) = history.with_id(id)?.pop()
    {
        let repeat = if is_same(&latest) { current(latest)? } else { None };
        let detail = || format!("id {id} is taken by a message with another sender or body");
        return Ok(Some(repeat.ok_or_else(|| Refusal::new(Code::IdTaken, detail()))?));
    }
    if let Some(key) = &draft.key
        && let Some(latest) = history.with_key(&draft.sender, key)?.pop()
    {
        let repeat = if is_same(&latest) && draft.id.is_none() { current(latest)? } else { None };
        return Ok(Some(repeat.ok_or_else(key_reused)?));
    }
    if draft.imported {
        return Ok(None);
    }
    let cleared = history.cleared_send(draft.id, draft.key.as_ref(), &draft.sender, digest)?;
    // Were it stored, the other datacenter would take it for a retry and unsend it.
    if cleared.as_ref().is_some_and(|cleared| draft.id.is_some_and(|id| id != cleared.at.id)) {
        return Err(key_reused().into());
    }
    Ok(cleared.map(|ClearedSend { at, sent }| MessageView {
        unsent: true,
        ..MessageView::as_sent(chat, at.id, sent)
    }))
}

fn key_reused() -> Refusal {
    let detail = "this Idempotency-Key was used for a message with another id or body";
    Refusal::new(Code::IdempotencyKeyReused, detail)
}
