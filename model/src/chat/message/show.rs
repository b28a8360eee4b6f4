//! Showing a message to a viewer, with the reactions and thread that they ask to have included.

use super::view::{MessageView, ReactionView, ThreadView};
use crate::chat::history::{History, MessageRow, Viewer};
use crate::chat::rows::{Attached, Attachment, Head, Member, MessageId, MessageRef, Reaction};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::tables::Order;
use crate::value::{Name, User};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct Include {
    pub reactions: bool,
    pub thread: bool,
}

impl Include {
    pub(crate) fn attachments(self) -> impl Iterator<Item = Attachment> {
        let wanted = Attachment::ALL.into_iter().zip([self.reactions, self.thread]);
        wanted.filter_map(|(kind, is_wanted)| is_wanted.then_some(kind))
    }
}

/// `None` for a row that only an amendment has reached.
pub(crate) fn show(
    history: &History<'_>,
    viewer: &Viewer<'_>,
    include: Include,
    row: MessageRow,
) -> Result<Option<MessageView>, Damage> {
    let at = row.0;
    let Some(mut view) = MessageView::of(history.chat, row) else { return Ok(None) };
    if include == Include::default() {
        return Ok(Some(view));
    }
    let attached = history.attached(at)?;
    if include.thread
        && attached.has_thread
        && let Some(thread) = thread(history, viewer, at)?
    {
        view.extras.get_or_insert_default().thread = Some(thread);
    }
    if include.reactions {
        view.extras.get_or_insert_default().reactions =
            Some(reactions(history, viewer, at, attached)?);
    }
    Ok(Some(view))
}

fn reactions(
    history: &History<'_>,
    viewer: &Viewer<'_>,
    at: MessageRef,
    attached: Attached,
) -> Result<Vec<ReactionView>, Damage> {
    let mut own: Vec<Name> = Vec::new();
    if let Some(user) = viewer.user.filter(|_| !attached.reactions.is_empty()) {
        let range = Reaction::by(history.chat, user).message(at).all();
        for row in history.tables.rows(range, Order::Ascending) {
            let reaction = row.and_then(|(key, value)| Reaction::of_row(&key, &value))?;
            own.extend(reaction.is_on.value.then_some(reaction.name));
        }
    }
    let views = attached.reactions.into_iter().map(|(reaction, count)| {
        let mine = viewer.user.map(|_| own.binary_search(&reaction).is_ok());
        ReactionView { reaction, count, mine }
    });
    Ok(views.collect())
}

fn thread(
    parent: &History<'_>,
    viewer: &Viewer<'_>,
    root: MessageRef,
) -> Result<Option<ThreadView>, Damage> {
    let (tables, thread) = (parent.tables, &parent.chat.thread(root));
    let head = &Head::load(tables, thread)?;
    if head.live + head.dead == 0 {
        return Ok(None);
    }
    let mut unread = None;
    if let Some(user) = viewer.user {
        let member = Member::load(tables, thread, head, user)?;
        if member.is_in(thread, user) {
            unread = Some(History::open(tables, thread, head)?.unread(user, &member)?);
        }
    }
    Ok(Some(ThreadView { count: head.live, last_id: head.last_id().some(), unread }))
}

/// The live message that an id names.
pub(crate) fn message(
    history: &History<'_>,
    id: MessageId,
    viewer: Option<&User>,
    include: Include,
) -> Result<MessageView, Error> {
    let viewer = history.viewer(viewer)?;
    let view = show(history, &viewer, include, history.find_for(id, &viewer)?)?;
    Ok(view.ok_or(Damage::Malformed("live message"))?)
}
