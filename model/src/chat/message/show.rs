//! Showing a message to a viewer, with the reactions and thread that they ask to have included.

use super::view::{MessageView, ReactionView, ThreadView};
use crate::chat::history::{History, MessageRow, Viewer};
use crate::chat::rows::{Attached, Attachment, Head, Member, MessageId, MessageRef, Reaction};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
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
    let own = viewer.user.map(|user| reactions_of(history, user, at, &attached)).transpose()?;
    let views = attached.reactions.into_iter().map(|(reaction, count)| {
        let mine = own.as_ref().map(|own| own.binary_search(&reaction).is_ok());
        ReactionView { reaction, count, mine }
    });
    Ok(views.collect())
}

/// The reactions that a user has on a message, in byte order. One scan tells, unless they have
/// taken back more than the message shows; then each that it shows is looked up.
fn reactions_of(
    history: &History<'_>,
    user: &User,
    at: MessageRef,
    attached: &Attached,
) -> Result<Vec<Name>, Damage> {
    let (History { tables, chat, .. }, shown, mut own) = (history, &attached.reactions, Vec::new());
    if shown.is_empty() {
        return Ok(own);
    }
    let scanned =
        tables.stretch(Reaction::by(chat, user).message(at).all(), None, shown.len() + 1)?;
    if scanned.next.is_none() {
        for (key, value) in scanned.rows {
            let reaction = Reaction::of_row(&key, &value)?;
            own.extend(reaction.is_on.value.then_some(reaction.name));
        }
        return Ok(own);
    }
    for (name, _) in shown {
        let key = Reaction::reactors(chat, at, name, true).last_name(user).done();
        own.extend(tables.get(&key)?.map(|_| name.clone()));
    }
    Ok(own)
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
