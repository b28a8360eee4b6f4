//! How many messages a member's read mark leaves uncovered: `head.counted - member.accounted`.
//!
//! An unsend would have to lower `accounted` for everyone who had read the message. Instead it
//! leaves a [`Correction`] in a log per chat, and each member takes in their share when next
//! asked. Wherever there are two ways to a count, both are walked in step and the shorter one wins.

use super::walk::{History, Walk, ids};
use crate::chat::rows::{Correction, Mark, Member, Message, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode, FromBytes, ToBytes};
use crate::damage::Damage;
use crate::shard::Policy;
use crate::tables::Order;
use crate::value::{Origin, User};

/// A count of this many rows is not worth remembering.
const SHORT_COUNT: usize = 32;

/// What the corrections up to number `corrected` add to a member's `accounted`.
#[derive(Archive, Encode, Decode)]
struct KnownCount {
    /// It holds while their row has this mark, and this first correction that it lacks.
    row: (Mark, u64),
    corrected: u64,
    correction: i64,
}

/// A sum that is `base` plus what each row adds.
pub(crate) type Sum<'a> = (i64, Walk<'a, i64>);

/// The total of whichever sum runs out of rows first, if either does within `rows`.
pub(crate) fn shorter<const N: usize>(
    mut sums: [Sum<'_>; N],
    rows: usize,
) -> Result<Option<i64>, Damage> {
    for _ in 0..=rows {
        for (total, walk) in &mut sums {
            match walk.next() {
                Some(term) => *total += term?,
                None => return Ok(Some(*total)),
            }
        }
    }
    Ok(None)
}

impl History<'_> {
    /// The rows of one origin that `mark` does not cover, in id order.
    pub(crate) fn uncovered(
        &self,
        origin: Origin,
        mark: &Mark,
        (first, last): (MessageId, MessageId),
        order: Order,
    ) -> Result<Walk<'_>, Damage> {
        let reach = mark[origin];
        let late = order.of(self.late(origin, reach, (first, last))?.into_iter());
        let late = late.filter_map(|at| self.get(at).transpose().map(|row| Ok((at, row?))));
        let above = self.outside_gaps(origin, ids(first.max(reach.up_to.next()), last), order);
        Ok(match order {
            Order::Ascending => Box::new(late.chain(above)),
            Order::Descending => Box::new(above.chain(late)),
        })
    }

    /// A term for each row that may lie outside `mark` and inside `within`, with an id from `first`:
    /// `weight` of it if it does, and counts for `user`. Each term takes a bounded time, so that
    /// [`shorter`] can stop at any point.
    pub(crate) fn uncovered_terms<'s>(
        &'s self,
        user: &'s User,
        (mark, within): (Mark, Mark),
        first: MessageId,
        weight: impl Fn(MessageRef) -> i64 + Copy + 's,
    ) -> Walk<'s, i64> {
        let term = move |at, message: &Message| {
            i64::from(within.covers(at) && message.counts_for(user)) * weight(at)
        };
        Box::new(Origin::BOTH.into_iter().flat_map(move |origin| {
            let (reach, bound) = (mark[origin], within[origin]);
            let late = self
                .late_since(origin, reach)
                .take_while(move |at| !matches!(at, Ok(at) if at.stamp > bound.seen));
            let late = late.map(move |at| {
                let at = at?;
                let message =
                    if (first..=reach.up_to).contains(&at.id) { self.get(at)? } else { None };
                Ok(message.map_or(0, |message| term(at, &message)))
            });
            let above = ids(first.max(reach.up_to.next()), bound.up_to);
            let above =
                std::iter::once_with(move || self.outside_gaps(origin, above, Order::Ascending));
            late.chain(above.flatten().map(move |row| row.map(|(at, message)| term(at, &message))))
        }))
    }

    /// What each correction that the member lacks, up to number `end`, adds to their count.
    fn corrections<'s>(&'s self, user: &'s User, member: &Member, end: u64) -> Walk<'s, i64> {
        let [first, end] = [member.corrected, end].map(|n| Correction::key(self.chat, n));
        let read = member.state.read;
        Box::new(self.tables.decoded(first..end, Order::Ascending).map(move |row| {
            let (_, Correction { at, sender, change }) = row?;
            Ok(-i64::from(change) * i64::from(sender != *user && read.covers(at)))
        }))
    }

    /// Brings the member's row one bounded step nearer to the end of the log of corrections.
    pub(crate) fn correct(&self, user: &User, member: &mut Member) -> Result<(), Damage> {
        if self.head.corrections.contains(&member.corrected) {
            let end = self.head.corrections.end.min(member.corrected + Policy::STEP as u64);
            member.accounted -= self.corrections(user, member, end).sum::<Result<i64, _>>()?;
            member.corrected = end;
        }
        Ok(())
    }

    /// Whether the member's count takes more than `rows` rows, and [`Self::correct`] would help.
    pub(crate) fn needs_correcting(
        &self,
        user: &User,
        member: &Member,
        rows: usize,
    ) -> Result<bool, Damage> {
        Ok(self.head.corrections.contains(&member.corrected)
            && self.uncovered_within(user, member, rows)?.is_none())
    }

    /// The messages that count for the member and that their mark does not cover. A count that is
    /// long is remembered, so that only the first one after many unsends is slow.
    pub(crate) fn uncovered_count(&self, user: &User, member: &Member) -> Result<u64, Damage> {
        if let Some(count) = self.uncovered_within(user, member, SHORT_COUNT)? {
            return Ok(count);
        }
        let (key, memo) = (Member::key(self.chat, user), self.tables.memo());
        let mut caught_up = member.clone();
        if let Some(known) = memo.and_then(|memo| memo.get(&key)) {
            let known = KnownCount::from_bytes(&known)?;
            if known.row == (member.state.read, member.corrected)
                && known.corrected <= self.head.corrections.end
            {
                (caught_up.accounted, caught_up.corrected) =
                    (member.accounted + known.correction, known.corrected);
            }
        }
        let count = self.uncovered_within(user, &caught_up, usize::MAX)?.unwrap_or_default();
        if let Some(memo) = memo {
            let known = KnownCount {
                row: (member.state.read, member.corrected),
                corrected: self.head.corrections.end,
                correction: (self.head.counted - count) as i64 - member.accounted,
            };
            memo.put(key, known.to_bytes().into());
        }
        Ok(count)
    }

    fn uncovered_within(
        &self,
        user: &User,
        member: &Member,
        rows: usize,
    ) -> Result<Option<u64>, Damage> {
        let (head, read) = (self.head, member.state.read);
        if head.counted == 0 || read.covers_all_of(&head.newest) {
            return Ok(Some(0));
        }
        let uncorrected = head.counted as i64 - member.accounted;
        if member.corrected == head.corrections.end {
            return Ok(Some(uncorrected as u64));
        }
        let recount = self.uncovered_terms(user, (read, head.newest), MessageId::NONE, |_| 1);
        let unread = if member.corrected < head.corrections.start {
            shorter([(0, recount)], rows)?
        } else {
            let corrections = self.corrections(user, member, head.corrections.end);
            shorter([(uncorrected, corrections), (0, recount)], rows)?
        };
        Ok(unread.map(|unread| unread as u64))
    }

    /// The uncovered count once the member's read has grown to `read`, if `rows` rows tell it.
    pub(crate) fn uncovered_after(
        &self,
        user: &User,
        member: &Member,
        read: &Mark,
        rows: usize,
    ) -> Result<Option<u64>, Damage> {
        if read.covers_all_of(&self.head.newest) {
            return Ok(Some(0));
        }
        let terms =
            |marks, weight| self.uncovered_terms(user, marks, MessageId::NONE, move |_| weight);
        let still_uncovered = || (0, terms((*read, self.head.newest), 1));
        // With corrections to take in, the count before may be a long one. A read to nearly the end needs none.
        if member.corrected != self.head.corrections.end
            && let Some(count) = shorter([still_uncovered()], SHORT_COUNT.min(rows))?
        {
            return Ok(Some(count as u64));
        }
        let before = self.uncovered_count(user, member)? as i64;
        let count =
            shorter([(before, terms((member.state.read, *read), -1)), still_uncovered()], rows)?;
        Ok(count.map(|count| count as u64))
    }
}
