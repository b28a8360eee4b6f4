//! A page of messages, in ascending id order.

use super::readers::for_each_reader;
use super::show::{Include, show};
use super::view::MessageView;
use crate::chat::history::{History, MessageRow, Viewer, Walk, filter, ids, interleave};
use crate::chat::rows::{Member, MemberState, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::tables::Order;
use crate::value::{Listing, Origin, PAGE_BYTES, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct PageQuery {
    pub bounds: Bounds,
    pub audience: Audience,
    pub limit: u16,
    pub with_read_by: bool,
    pub with_unsent: bool,
    pub include: Include,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum Bounds {
    /// Both are exclusive.
    Between {
        after: Option<MessageId>,
        before: Option<MessageId>,
    },
    Around(MessageId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum Audience {
    Anyone,
    /// Leaves out what is hidden from the member.
    Member(User),
    /// Keeps only the member's unread, and starts at the oldest.
    UnreadOf(User),
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Page {
    pub messages: Vec<MessageView>,
    pub has_older: bool,
    pub has_newer: bool,
}

/// The messages that a query is about, whatever its bounds.
struct Selection<'a> {
    history: &'a History<'a>,
    query: &'a PageQuery,
    state: &'a MemberState,
}

impl Selection<'_> {
    fn walk(&self, first: MessageId, last: MessageId, order: Order) -> Result<Walk<'_>, Damage> {
        let (history, state) = (self.history, self.state);
        let first = first.max(state.visible_after.value.next());
        if let Audience::UnreadOf(user) = &self.query.audience {
            let [a, b] = Origin::BOTH
                .map(|origin| history.uncovered(origin, &state.read, (first, last), order));
            let rows = interleave([a?, b?], order).map(move |row| {
                let (at, message) = row?;
                let is_unread = message.counts_for(user) && !history.is_excused(state, at)?;
                Ok(is_unread.then_some((at, message)))
            });
            return Ok(Box::new(rows.filter_map(Result::transpose)));
        }
        let rows = if self.query.with_unsent {
            let walks = Origin::BOTH.map(|origin| history.rows(origin, ids(first, last), order));
            filter(interleave(walks, order), |(_, message)| message.stands())
        } else {
            history.live(ids(first, last), order)
        };
        let is_for_anyone = self.query.audience == Audience::Anyone;
        Ok(if is_for_anyone { rows } else { filter(rows, |(at, _)| !state.hides(*at)) })
    }

    fn take(
        &self,
        (first, last): (MessageId, MessageId),
        order: Order,
        limit: u16,
    ) -> Result<Listing<MessageRow>, Damage> {
        if first > last {
            return Ok(Listing { rows: Vec::new(), more: false });
        }
        let sides = if matches!(self.query.bounds, Bounds::Around(_)) { 2 } else { 1 };
        let rows = self.walk(first, last, order)?;
        Listing::take_within(rows, limit, PAGE_BYTES / sides, |(_, message)| message.weight())
    }

    fn any(&self, (first, last): (MessageId, MessageId), order: Order) -> Result<bool, Damage> {
        // The head names the newest message, which spares a page of history its second seek.
        let is_shown = |at: MessageRef| (first..=last).contains(&at.id) && !self.state.hides(at);
        let has_newest = !matches!(self.query.audience, Audience::UnreadOf(_))
            && self.history.head.last.is_some_and(|(at, _)| is_shown(at));
        Ok(has_newest || self.take((first, last), order, 0)?.more)
    }

    /// The rows, and whether there are older and newer ones.
    fn rows(&self) -> Result<(Vec<MessageRow>, bool, bool), Damage> {
        let (lowest, highest, limit) = (MessageId(1), MessageId::MAX, self.query.limit);
        match self.query.bounds {
            Bounds::Around(id) => {
                let older = self.take((lowest, id.previous()), Order::Descending, limit)?;
                let newer = self.take((id, highest), Order::Ascending, limit)?;
                // Half on each side, and what one side cannot fill goes to the other.
                let spare = limit - newer.rows.len() as u16;
                let mut older = Listing::cut(older.rows, older.more, spare.max(limit / 2));
                let newer = Listing::cut(newer.rows, newer.more, limit - older.rows.len() as u16);
                older.rows.reverse();
                older.rows.extend(newer.rows);
                Ok((older.rows, older.more, newer.more))
            }
            Bounds::Between { after, before } => {
                let first = after.map_or(lowest, MessageId::next);
                let last = before.map_or(highest, MessageId::previous);
                let forwards =
                    after.is_some() || matches!(self.query.audience, Audience::UnreadOf(_));
                let order = if forwards { Order::Ascending } else { Order::Descending };
                let Listing { mut rows, more } = self.take((first, last), order, limit)?;
                if !forwards {
                    rows.reverse();
                }
                let has_older = (more && !forwards)
                    || self.any((lowest, first.previous()), Order::Descending)?;
                let has_newer =
                    (more && forwards) || self.any((last.next(), highest), Order::Ascending)?;
                Ok((rows, has_older, has_newer))
            }
        }
    }
}

pub(crate) fn page(history: &History<'_>, query: &PageQuery) -> Result<Page, Error> {
    let viewer = match &query.audience {
        Audience::Anyone => Viewer::default(),
        Audience::Member(user) => history.viewer(Some(user))?,
        Audience::UnreadOf(user) => {
            let member = Member::find(history.tables, history.chat, history.head, user)?;
            Viewer { user: Some(user), state: member.state }
        }
    };
    let (rows, has_older, has_newer) = Selection { history, query, state: &viewer.state }.rows()?;
    let mut read_by = vec![0; rows.len()];
    if query.with_read_by {
        for_each_reader(history, &rows, |index, _| read_by[index] += 1)?;
    }
    let mut messages = Vec::with_capacity(rows.len());
    if query.include == Include::default() {
        messages.extend(rows.into_iter().filter_map(|row| MessageView::of(history.chat, row)));
    } else {
        for row in rows {
            messages.extend(show(history, &viewer, query.include, row)?);
        }
    }
    for (message, count) in messages.iter_mut().zip(read_by) {
        message.read_by = query.with_read_by.then_some(count);
    }
    Ok(Page { messages, has_older, has_newer })
}
