//! Pinning a message. A pin is part of the message's row, so it goes wherever that goes.

use super::emit::amend;
use super::show::{Include, show};
use super::view::MessageView;
use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, not_found};
use crate::chat::rows::{Amendments, ChatName, Head, MessageId, MessageRef, pinned_row};
use crate::error::Error;
use crate::tables::{Order, Table};
use crate::value::{Latest, Listing, PAGE_BYTES, User, Weight};

/// Logged even if it changes nothing here, so that it beats an earlier call behind a cut link.
pub(crate) fn pin(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    id: MessageId,
    is_pinned: bool,
) -> Result<(), Error> {
    let history = History::open(decider.tables(), chat, head)?;
    let (at, message) = match is_pinned {
        true => history.find(id)?,
        false => history.named(id)?.ok_or_else(|| not_found(chat, id))?,
    };
    if !message.is_unsent() {
        let pinned = Latest::new(decider.stamp(), is_pinned);
        amend(decider, chat, at, Amendments { pinned, ..Amendments::default() })?;
    }
    Ok(())
}

/// In id order.
pub(crate) fn pins(
    history: &History<'_>,
    after: Option<MessageId>,
    viewer: Option<&User>,
    include: Include,
    limit: u16,
) -> Result<Listing<MessageView>, Error> {
    let viewer = history.viewer(viewer)?;
    let first = MessageRef::before(after.unwrap_or_default().next());
    let range = pinned_row(history.chat, first)..Table::Pinned.about(history.chat).end();
    let views = history.tables.rows(range, Order::Ascending).map(|row| {
        let at = MessageRef::ending(&row?.0)?;
        let message = history.get(at)?.filter(|_| !viewer.state.hides(at));
        message.map_or(Ok(None), |message| show(history, &viewer, include, (at, message)))
    });
    Ok(Listing::take_within(
        views.filter_map(Result::transpose),
        limit,
        PAGE_BYTES,
        Weight::weight,
    )?)
}
