//! Clearing history and enforcing retention.
//!
//! Applying a clear deletes its rows there and then, so no query has to look out for cleared
//! ones. What keeps that quick is that a leader never clears more than a step in one fact.

use crate::chat::apply::ChatChange;
use crate::chat::history::{History, Stored, ids, keep};
use crate::chat::rows::{ChatName, Head, Mark, MessageId, MessageRef, Reach};
use crate::engine::{Chore, Decider};
use crate::error::Damage;
use crate::tables::Order;
use crate::value::{Origin, Span, Stamp};

/// Retention sweeps a chat at most this often, since each sweep makes devices page again.
const SWEEP_INTERVAL: Span = Span::seconds(1);

impl History<'_> {
    /// The rows within `reach`. Either bound may be the tight one, so both are walked in step.
    pub(crate) fn covered(&self, origin: Origin, reach: Reach) -> Result<Vec<Stored>, Damage> {
        let mut by_id = self.rows(origin, ids(MessageId::NONE, reach.up_to), Order::Ascending);
        let mut by_stamp = self.sent(origin, Stamp::ZERO, reach.seen);
        let (mut rows, mut refs) = (Vec::new(), Vec::new());
        loop {
            let Some(row) = by_id.next().transpose()? else { return Ok(rows) };
            rows.extend(reach.covers(row.0).then_some(row));
            let Some(at) = by_stamp.next().transpose()? else { break };
            refs.extend(reach.covers(at).then_some(at));
        }
        let rows = refs.into_iter().map(|at| Ok(self.get(at)?.map(|message| (at, message))));
        rows.filter_map(Result::transpose).collect()
    }
}

impl Decider<'_> {
    pub(crate) fn clear_some(
        &mut self,
        chat: ChatName,
        mark: Mark,
    ) -> Result<Option<Chore>, Damage> {
        let head = Head::load(self.tables(), &chat)?;
        let history = History::open(self.tables(), &chat, &head)?;
        let (mut step, mut unfinished) = (Mark::default(), false);
        for origin in Origin::BOTH {
            let reach = mark[origin];
            let rows = history.rows(origin, ids(MessageId::NONE, reach.up_to), Order::Ascending);
            let covered = keep(rows, move |(at, _)| reach.covers(*at)).take(self.policy.step);
            for (index, row) in covered.enumerate() {
                step[origin] = Reach { up_to: row?.0.id, ..reach };
                unfinished |= index + 1 == self.policy.step;
            }
        }
        if step != Mark::default() {
            self.emit_chat(&chat, ChatChange::Cleared(step))?;
        }
        Ok(unfinished.then_some(Chore::Clear { chat, mark }))
    }

    pub(crate) fn enforce_retention(&mut self) -> Result<(), Damage> {
        let (now, mut budget) = (self.now, self.policy.step);
        while budget > 0
            && let Some(chat) = self.agenda().retention.pop(now)
        {
            budget = budget.saturating_sub(1 + self.sweep(&chat)?);
        }
        Ok(())
    }

    /// Clears a step of what has outlived the chat's retention, and returns how many rows that was.
    fn sweep(&mut self, chat: &ChatName) -> Result<usize, Damage> {
        let head = Head::load(self.tables(), chat)?;
        if head.retention == Span::ZERO {
            return Ok(0);
        }
        let history = History::open(self.tables(), chat, &head)?;
        let (mut step, mut rows, mut next) = (Mark::default(), 0, Vec::new());
        for origin in Origin::BOTH {
            // Reaching as high as every earlier clear lets this one take their place in the head.
            let cleared = head.cleared[origin].iter().map(|reach| reach.up_to);
            let mut up_to = cleared.max().unwrap_or_default();
            for at in history.sent(origin, Stamp::ZERO, Stamp::MAX) {
                let MessageRef { id, stamp } = at?;
                let due = stamp.time() + head.retention;
                if due > self.now || rows == self.policy.step {
                    next.push(if due > self.now {
                        due.max(self.now + SWEEP_INTERVAL)
                    } else {
                        due
                    });
                    break;
                }
                up_to = up_to.max(id);
                step[origin] = Reach { up_to, seen: stamp };
                rows += 1;
            }
        }
        if let Some(due) = next.into_iter().min() {
            self.agenda().retention.set_no_later(chat, due);
        }
        if rows > 0 {
            self.emit_chat(chat, ChatChange::Cleared(step))?;
        }
        Ok(rows)
    }
}
