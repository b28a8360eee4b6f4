//! Exact unread counts: `head.counted - member.accounted`.
//!
//! An unsend would have to lower `accounted` for everyone who had read the message. Instead it
//! leaves a [`Correction`] in a log per chat, and each member takes in their share when next
//! asked. Wherever there are two ways to a count, both are walked in step and the shorter one wins.

use super::walk::{History, Walk, ids};
use crate::chat::rows::{Correction, Mark, Member, MessageId, MessageRef, mention_row};
use crate::damage::Damage;
use crate::shard::Policy;
use crate::tables::{Order, Table};
use crate::value::{Origin, User};

/// A sum that is `base` plus what each row adds.
type Sum<'a> = (i64, Walk<'a, i64>);

/// The total of whichever sum runs out of rows first, if either does within `rows`.
fn shorter(mut sums: [Sum<'_>; 2], rows: usize) -> Result<Option<i64>, Damage> {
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
        let mut late = self.late(origin, reach)?;
        late.retain(|(at, _)| (first..=last).contains(&at.id));
        let late = order.of(late.into_iter()).map(Ok);
        let above = self.outside_gaps(origin, ids(first.max(reach.up_to.next()), last), order);
        Ok(match order {
            Order::Ascending => Box::new(late.chain(above)),
            Order::Descending => Box::new(above.chain(late)),
        })
    }

    /// `weight` for each message that counts for `user`, is covered by `within` and not by `mark`.
    fn sum_uncovered<'s>(
        &'s self,
        user: &'s User,
        mark: &Mark,
        within: Mark,
        weight: i64,
    ) -> Result<Walk<'s, i64>, Damage> {
        let [first, second] = Origin::BOTH.map(|origin| {
            self.uncovered(origin, mark, (MessageId::NONE, within[origin].up_to), Order::Ascending)
        });
        Ok(Box::new(first?.chain(second?).map(move |row| {
            let (at, message) = row?;
            Ok(weight * i64::from(within.covers(at) && message.counts_for(user)))
        })))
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
            && self.unread_within(user, member, rows)?.is_none())
    }

    pub(crate) fn unread(&self, user: &User, member: &Member) -> Result<u64, Damage> {
        Ok(self.unread_within(user, member, usize::MAX)?.unwrap_or_default())
    }

    fn unread_within(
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
        let recount = self.sum_uncovered(user, &read, head.newest, 1)?;
        if member.corrected < head.corrections.start {
            return Ok(Some(recount.sum::<Result<i64, _>>()? as u64));
        }
        let corrections = self.corrections(user, member, head.corrections.end);
        let unread = shorter([(uncorrected, corrections), (0, recount)], rows)?;
        Ok(unread.map(|unread| unread as u64))
    }

    /// The unread count once the member's read has grown to `read`, if `rows` rows tell it.
    pub(crate) fn unread_after(
        &self,
        user: &User,
        member: &Member,
        read: &Mark,
        rows: usize,
    ) -> Result<Option<u64>, Damage> {
        if read.covers_all_of(&self.head.newest) {
            return Ok(Some(0));
        }
        let before = self.unread(user, member)? as i64;
        let newly_read = self.sum_uncovered(user, &member.state.read, *read, -1)?;
        let still_unread = self.sum_uncovered(user, read, self.head.newest, 1)?;
        let unread = shorter([(before, newly_read), (0, still_unread)], rows)?;
        Ok(unread.map(|unread| unread as u64))
    }

    /// How many of the member's unread messages name them.
    pub(crate) fn mentions(&self, user: &User, member: &Member) -> Result<u64, Damage> {
        let mut mentions = 0;
        for origin in Origin::BOTH.into_iter().filter(|_| self.head.mentioning > 0) {
            let reach = member.state.read[origin];
            let all = self.extent(origin);
            let above = MessageRef::before(reach.up_to.next()).max(all.start);
            let prefix = Table::Mention.about(self.chat).name(user).origin(origin);
            let named = |start, end| {
                let [start, end] = [start, end].map(|at| prefix.clone().message(at).done());
                self.tables
                    .rows(start..end, Order::Ascending)
                    .map(|row| MessageRef::ending(&row?.0))
            };
            mentions += named(above, all.end).try_fold(0, |count, at| at.map(|_| count + 1))?;

            let among_late = self.late_since(origin, reach).map(|at| {
                let at = at?;
                let row = mention_row(self.chat, user, at);
                Ok(i64::from(at < above && self.tables.get(&row)?.is_some()))
            });
            let among_read = std::iter::once_with(|| named(all.start, above)).flatten();
            let among_read = among_read.map(|at| Ok(i64::from(!reach.covers(at?))));
            let late = shorter([(0, Box::new(among_late)), (0, Box::new(among_read))], usize::MAX)?;
            mentions += late.unwrap_or_default() as u64;
        }
        Ok(mentions)
    }
}
