//! What a member has not read.
//!
//! That is nearly always just what their mark leaves uncovered (`uncovered.rs`). Two rare kinds of
//! message are taken off that count when it is asked for: those hidden from the member, and those of
//! which they read an earlier copy.

use super::uncovered::shorter;
use super::walk::{History, Walk};
use crate::chat::rows::{EVERYONE, Mark, Member, MemberState, MessageId, MessageRef};
use crate::damage::Damage;
use crate::tables::key::Key;
use crate::tables::{Order, Table};
use crate::value::{Origin, Position, User};

impl History<'_> {
    /// Whether a message that the member's mark leaves uncovered is still not unread for them.
    pub(crate) fn is_excused(&self, state: &MemberState, at: MessageRef) -> Result<bool, Damage> {
        Ok(state.hides(at) || self.copies(at)?.into_iter().any(|copy| state.read.covers(copy)))
    }

    pub(crate) fn unread(&self, user: &User, member: &Member) -> Result<u64, Damage> {
        let (state, uncovered) = (&member.state, self.uncovered_count(user, member)?);
        if uncovered == 0 {
            return Ok(0);
        }
        let shown = self.without_hidden(user, state, uncovered)?;
        if !self.head.twinned || state.read == Mark::default() {
            return Ok(shown);
        }
        let twins_read =
            self.count_uncovered_in(&Table::Twin.about(self.chat), &state.read, &|at| {
                Ok(!state.hides(at)
                    && self.is_excused(state, at)?
                    && self.get(at)?.is_some_and(|message| message.counts_for(user)))
            })?;
        Ok(shown.saturating_sub(twins_read))
    }

    /// How many of the member's unread messages name them.
    pub(crate) fn mentions(&self, user: &User, state: &MemberState) -> Result<u64, Damage> {
        self.uncovered_mentions(user, &state.read, &|at| Ok(!self.is_excused(state, at)?))
    }

    pub(crate) fn uncovered_mentions(
        &self,
        user: &User,
        read: &Mark,
        is_wanted: &Test<'_>,
    ) -> Result<u64, Damage> {
        if self.head.mentioning == 0 {
            return Ok(0);
        }
        let index = |name: &str| Table::Mention.about(self.chat).name(name);
        let by_name = self.count_uncovered_in(&index(user), read, is_wanted)?;
        if !self.head.has_mention_all {
            return Ok(by_name);
        }
        let is_anothers =
            |at| Ok::<_, Damage>(self.get(at)?.is_some_and(|message| message.counts_for(user)));
        let is_wanted = |at| Ok(is_anothers(at)? && is_wanted(at)?);
        Ok(by_name + self.count_uncovered_in(&index(EVERYONE), read, &is_wanted)?)
    }

    /// `uncovered`, less the messages among them that are hidden from the member.
    fn without_hidden(
        &self,
        user: &User,
        state: &MemberState,
        uncovered: u64,
    ) -> Result<u64, Damage> {
        let (read, newest, after) = (state.read, self.head.newest, state.visible_after.value);
        let through = state.hidden_through();
        if after == MessageId::NONE && through == Position::default() {
            return Ok(uncovered);
        }
        let by_id =
            self.uncovered_terms(user, (read, newest.clipped(after)), MessageId::NONE, |_| -1);
        // What the chat held when they joined is covered, so only what arrived later is walked.
        let by_stamp = Origin::BOTH.into_iter().flat_map(move |origin| {
            self.sent(
                origin,
                state.before_joining[origin].seen,
                through[origin].min(newest[origin].seen),
            )
        });
        let by_stamp = by_stamp.map(move |at| {
            let at = at?;
            let message = if at.id > after && !read.covers(at) { self.get(at)? } else { None };
            Ok(-i64::from(message.is_some_and(|message| message.counts_for(user))))
        });
        let hidden = (uncovered as i64, Box::new(by_id.chain(by_stamp)) as Walk<'_, i64>);
        let shown = self
            .uncovered_terms(user, (read, newest), after.next(), |at| i64::from(!state.hides(at)));
        Ok(shorter([hidden, (0, shown)], usize::MAX)?.unwrap_or_default() as u64)
    }

    /// How many messages in an index `read` leaves uncovered, and `is_wanted` accepts. The index's
    /// keys are `prefix`, an origin and a message.
    fn count_uncovered_in(
        &self,
        prefix: &Key,
        read: &Mark,
        is_wanted: &Test<'_>,
    ) -> Result<u64, Damage> {
        let mut count = 0;
        for origin in Origin::BOTH {
            let (reach, all) = (read[origin], self.extent(origin));
            let above = MessageRef::before(reach.up_to.next()).max(all.start);
            let key = |at| prefix.clone().origin(origin).message(at).done();
            let listed = |start, end| {
                let rows = self.tables.rows(key(start)..key(end), Order::Ascending);
                rows.map(|row| {
                    let at = MessageRef::ending(&row?.0)?;
                    Ok(i64::from(!reach.covers(at) && is_wanted(at)?))
                })
            };
            count += listed(above, all.end).sum::<Result<i64, Damage>>()?;

            let among_late = self.late_since(origin, reach).map(|at| {
                let at = at?;
                Ok(i64::from(at < above && self.tables.get(&key(at))?.is_some() && is_wanted(at)?))
            });
            let among_read = std::iter::once_with(|| listed(all.start, above)).flatten();
            let late = shorter([(0, Box::new(among_late)), (0, Box::new(among_read))], usize::MAX)?;
            count += late.unwrap_or_default();
        }
        Ok(count as u64)
    }
}

type Test<'a> = dyn Fn(MessageRef) -> Result<bool, Damage> + 'a;
