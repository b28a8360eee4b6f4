//! The index of messages whose ids came out of order.
//!
//! Nearly all that a mark leaves uncovered lies above its id, in one run of rows. The rest came
//! after the mark was made, with a lower id, and is found here without a walk through the others.
//! The index holds every message that is behind a higher id with an earlier stamp, and may hold
//! more.

use super::walk::{History, Walk, filter, ids};
use crate::chat::rows::{MessageId, MessageRef, Reach};
use crate::damage::Damage;
use crate::tables::{Order, Table};
use crate::value::Origin;

impl<'a> History<'a> {
    /// The late messages that came after `reach` was made, whatever their ids.
    pub(crate) fn late_since(&self, origin: Origin, reach: Reach) -> Walk<'a, MessageRef> {
        if reach.up_to == MessageId::NONE || self.head.late[origin] <= reach.seen {
            return Box::new(std::iter::empty());
        }
        let first = (reach.seen.0 + 1).max(self.head.floor[origin].seen.0);
        let prefix = Table::Late.about(self.chat).origin(origin);
        let keys = prefix.clone().number(first).done()..prefix.end();
        Box::new(self.tables.decoded(keys, Order::Ascending).map(|row| Ok(row?.1)))
    }

    /// The messages that came after `reach` was made, with ids from `first` to `last` and below its own; in id order.
    pub(crate) fn late(
        &self,
        origin: Origin,
        reach: Reach,
        (first, last): (MessageId, MessageId),
    ) -> Result<Vec<MessageRef>, Damage> {
        let ids = first..=last.min(reach.up_to);
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let late = filter(self.late_since(origin, reach), move |at| ids.contains(&at.id));
        let mut late = late.collect::<Result<Vec<_>, _>>()?;
        late.sort();
        Ok(late)
    }

    /// The messages that turn out to be late once `reach` is heard of. Their origin would have
    /// said so itself, had it not been rolled back to before `reach`.
    pub(crate) fn overtaken(
        &self,
        origin: Origin,
        reach: Reach,
    ) -> Result<Vec<MessageRef>, Damage> {
        // Whatever follows a higher id is in the index already.
        let mut as_high = self.rows(origin, ids(reach.up_to, MessageId::MAX), Order::Ascending);
        if as_high.next().transpose()?.is_some_and(|(at, _)| at.stamp <= reach.seen) {
            return Ok(Vec::new());
        }
        self.sent(origin, reach.seen, self.head.in_order[origin])
            .take_while(|at| !matches!(at, Ok(at) if at.id > reach.up_to))
            .collect()
    }
}
