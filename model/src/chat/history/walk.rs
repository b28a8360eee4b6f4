//! Ways through a chat's messages: by id, by key, in id order and in stamp order.
//!
//! Each origin's messages are a run of neighbours in the table, so a walk is one seek for each
//! datacenter that has written in the chat.

use std::ops::Range;

use crate::chat::rows::{
    Attached, Attachment, ChatName, ClearedSend, Gaps, Head, MemberState, Message, MessageId,
    MessageRef, key_row, twin_row,
};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::tables::key::{Key, Parts};
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Name, Origin, Position, Stamp, User};

pub(crate) type MessageRow = (MessageRef, Message);
pub(crate) type Walk<'a, T = MessageRow> = Box<dyn Iterator<Item = Result<T, Damage>> + 'a>;

pub(crate) struct History<'a> {
    pub tables: &'a dyn Tables,
    pub chat: &'a ChatName,
    pub head: &'a Head,
    pub gaps: Gaps,
}

/// The rows with ids from `first` to `last`.
pub(crate) fn ids(first: MessageId, last: MessageId) -> Range<MessageRef> {
    MessageRef::before(first)..MessageRef::before(last.next())
}

impl<'a> History<'a> {
    pub fn open(
        tables: &'a dyn Tables,
        chat: &'a ChatName,
        head: &'a Head,
    ) -> Result<Self, Damage> {
        let gaps =
            if head.gapped { tables.load_or_default(&Gaps::key(chat))? } else { Gaps::default() };
        Ok(Self { tables, chat, head, gaps })
    }

    pub fn get(&self, at: MessageRef) -> Result<Option<Message>, Damage> {
        self.tables.load(&Message::key(self.chat, at))
    }

    pub fn attached(&self, at: MessageRef) -> Result<Attached, Damage> {
        if !self.head.has_attached {
            return Ok(Attached::default());
        }
        self.tables.load_or_default(&Attached::key(self.chat, at))
    }

    /// Whether the chat holds any row with an id up to `id`.
    pub fn holds_up_to(&self, id: MessageId) -> Result<bool, Damage> {
        let below = |origin| self.rows(origin, ids(MessageId::NONE, id), Order::Ascending);
        Ok(Origin::BOTH.into_iter().flat_map(below).next().transpose()?.is_some())
    }

    /// Bounds on all of an origin's rows.
    pub fn extent(&self, origin: Origin) -> Range<MessageRef> {
        let first = self.head.floor[origin].up_to.max(MessageId(1));
        ids(first, self.head.newest[origin].up_to)
    }

    /// Every row of one origin within `range`, live or not.
    pub fn rows(&self, origin: Origin, range: Range<MessageRef>, order: Order) -> Walk<'a> {
        let all = self.extent(origin);
        let (start, end) = (range.start.max(all.start), range.end.min(all.end));
        if start >= end {
            return Box::new(std::iter::empty());
        }
        let prefix = Table::Message.about(self.chat).origin(origin);
        let keys = prefix.clone().message(start).done()..prefix.message(end).done();
        Box::new(self.tables.decoded(keys, order).map(|row| {
            let (key, message) = row?;
            Ok((MessageRef::ending(&key)?, message))
        }))
    }

    /// Every live row, and the dead ones that are too few to have been recorded as a gap.
    pub fn outside_gaps(&self, origin: Origin, range: Range<MessageRef>, order: Order) -> Walk<'_> {
        if !self.head.gapped {
            return self.rows(origin, range, order);
        }
        let parts = order.of(self.gaps.around(origin, range).into_iter());
        Box::new(parts.flat_map(move |part| self.rows(origin, part, order)))
    }

    /// The messages that pages show.
    pub fn live(&self, range: Range<MessageRef>, order: Order) -> Walk<'_> {
        let walk = |origin| self.outside_gaps(origin, range.clone(), order);
        let rows = match Origin::BOTH.map(|origin| self.extent(origin).is_empty()) {
            [_, true] => walk(Origin::First),
            [true, _] => walk(Origin::Second),
            _ => interleave(Origin::BOTH.map(walk), order),
        };
        filter(rows, |(_, message)| message.live().is_some())
    }

    /// The last message of a member's pages. It need not be the chat's last: across a cut link, one
    /// that is hidden from them can have a higher id than one that is not.
    pub fn last_shown(&self, member: &MemberState) -> Result<Option<MessageRow>, Damage> {
        let through = member.hidden_through();
        let walks = Origin::BOTH.map(|origin| -> Walk<'_> {
            if self.head.newest[origin].seen <= through[origin] {
                return Box::new(std::iter::empty());
            }
            let hidden_ids = if self.head.chosen_ids { 0 } else { through[origin].0 };
            let first = member.visible_after.value.max(MessageId(hidden_ids)).next();
            self.outside_gaps(origin, ids(first, MessageId::MAX), Order::Descending)
        });
        let rows = interleave(walks, Order::Descending);
        let is_shown = |(at, message): &MessageRow| message.live().is_some() && !member.hides(*at);
        filter(rows, is_shown).next().transpose()
    }

    /// The journal rows of one origin past `after`: each stamp, and the message that it changed.
    pub fn journal(&self, origin: Origin, after: Stamp) -> Walk<'a, (Stamp, MessageRef)> {
        let first = (after.0 + 1).max(self.head.floor[origin].seen.0);
        self.journal_from(Table::Journal.about(self.chat).origin(origin), first)
    }

    /// Likewise, for the last change to each message's reactions or thread.
    pub fn attached_journal(
        &self,
        kind: Attachment,
        origin: Origin,
        after: Stamp,
    ) -> Walk<'a, (Stamp, MessageRef)> {
        if self.head.changed.attached[kind as usize][origin] <= after {
            return Box::new(std::iter::empty());
        }
        self.journal_from(kind.journal(self.chat, origin), after.0 + 1)
    }

    fn journal_from(&self, prefix: Key, first: u64) -> Walk<'a, (Stamp, MessageRef)> {
        let keys = prefix.clone().number(first).done()..prefix.end();
        Box::new(self.tables.decoded(keys, Order::Ascending).map(|row| {
            let (key, at) = row?;
            Ok((Stamp(Parts::tail(&key, 8).number()?), at))
        }))
    }

    /// The messages that an origin sent in `(after, through]`, in the order that it sent them.
    pub fn sent(&self, origin: Origin, after: Stamp, through: Stamp) -> Walk<'a, MessageRef> {
        if after >= through {
            return Box::new(std::iter::empty());
        }
        let journal = self.journal(origin, after);
        let within =
            journal.take_while(move |row| !matches!(row, Ok((stamp, _)) if *stamp > through));
        let sends = filter(Box::new(within), |(stamp, at)| *stamp == at.stamp);
        Box::new(sends.map(|row| row.map(|(_, at)| at)))
    }

    /// Every row under an id, the latest last.
    pub fn with_id(&self, id: MessageId) -> Result<Vec<MessageRow>, Damage> {
        if !self.head.chosen_ids {
            let at = MessageRef { id, stamp: Stamp(id.0) };
            return Ok(self.get(at)?.map(|message| (at, message)).into_iter().collect());
        }
        let walks = Origin::BOTH.map(|origin| self.rows(origin, ids(id, id), Order::Ascending));
        interleave(walks, Order::Ascending).collect()
    }

    /// Every row under an idempotency key, the latest last.
    pub fn with_key(&self, sender: &User, key: &Name) -> Result<Vec<MessageRow>, Damage> {
        let sent: Vec<MessageRef> =
            self.tables.load_or_default(&key_row(self.chat, sender, key))?;
        let rows = sent.into_iter().map(|at| Ok(self.get(at)?.map(|message| (at, message))));
        rows.filter_map(Result::transpose).collect()
    }

    /// The earlier copies of a message that both datacenters took.
    pub fn copies(&self, at: MessageRef) -> Result<Vec<MessageRef>, Damage> {
        let (mut copies, mut unvisited) =
            (Vec::new(), Vec::from_iter(self.head.twinned.then_some(at)));
        while let Some(at) = unvisited.pop() {
            let earlier: Vec<MessageRef> = self.tables.load_or_default(&twin_row(self.chat, at))?;
            copies.extend(&earlier);
            unvisited.extend(earlier);
        }
        Ok(copies)
    }

    /// The cleared message that a send with this id or key, sender and body repeats.
    pub fn cleared_send(
        &self,
        id: Option<MessageId>,
        key: Option<&Name>,
        sender: &User,
        digest: u64,
    ) -> Result<Option<ClearedSend>, Damage> {
        if self.head.cleared_at == Position::default() {
            return Ok(None);
        }
        let load = |key: Option<Blob>| -> Result<Option<ClearedSend>, Damage> {
            let cleared: Option<ClearedSend> =
                key.map_or(Ok(None), |key| self.tables.load(&key))?;
            Ok(cleared.filter(|cleared| cleared.sent.is_same_as(sender, digest)))
        };
        if let Some(cleared) = load(key.map(|key| ClearedSend::key_by_key(self.chat, sender, key)))?
        {
            return Ok(Some(cleared));
        }
        // A group that was deleted may use its ids again.
        let cleared = load(id.map(|id| ClearedSend::key_by_id(self.chat, id)))?;
        Ok(cleared.filter(|cleared| cleared.at.stamp > self.head.disbanded))
    }

    /// The row that `row` was merged into, and so on: itself, if it stands. A row that lost a
    /// conflict, or whose survivor was cleared, leads nowhere.
    pub fn survivor(&self, mut row: MessageRow) -> Result<Option<MessageRow>, Damage> {
        while let Some(retired) = row.1.retired() {
            match self.get(retired.into)? {
                Some(message) if !retired.conflict => row = (retired.into, message),
                _ => return Ok(None),
            }
        }
        Ok(row.1.stands().then_some(row))
    }

    /// The message that an id names, even if it is unsent.
    pub fn named(&self, id: MessageId) -> Result<Option<MessageRow>, Damage> {
        self.with_id(id)?.pop().map_or(Ok(None), |latest| self.survivor(latest))
    }

    /// The live message that a caller named.
    pub fn find(&self, id: MessageId) -> Result<MessageRow, Error> {
        match self.named(id)? {
            None => Err(not_found(self.chat, id).into()),
            Some((_, message)) if message.is_unsent() => {
                Err(Refusal::new(Code::MessageUnsent, format!("message {id} was unsent")).into())
            }
            Some(row) => Ok(row),
        }
    }
}

pub(crate) fn not_found(chat: &ChatName, id: MessageId) -> Refusal {
    Refusal::missing(Code::MessageNotFound, format!("there is no message {id} in {chat:?}"))
}

pub(crate) fn filter<'a, T: 'a>(
    walk: Walk<'a, T>,
    wanted: impl Fn(&T) -> bool + 'a,
) -> Walk<'a, T> {
    Box::new(walk.filter(move |row| row.as_ref().map_or(true, &wanted)))
}

/// Merges two walks that are each in `order`.
pub(crate) fn interleave<'a, K: Ord + 'a, T: 'a>(
    walks: [Walk<'a, (K, T)>; 2],
    order: Order,
) -> Walk<'a, (K, T)> {
    let [mut a, mut b] = walks.map(Iterator::peekable);
    Box::new(std::iter::from_fn(move || match (a.peek(), b.peek()) {
        (Some(Ok((ours, _))), Some(Ok((theirs, _)))) if order.precedes(theirs, ours) => b.next(),
        (None, _) | (_, Some(Err(_))) => b.next(),
        _ => a.next(),
    }))
}
