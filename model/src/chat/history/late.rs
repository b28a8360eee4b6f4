//! The index of messages whose ids came out of order.
//!
//! Nearly all that a mark leaves uncovered lies above its id, in one run of rows. The rest came
//! after the mark was made, with a lower id, and is found here without a walk through the others.
//! The index holds every message that is behind a higher id with an earlier stamp, and may hold
//! more.

use super::walk::{History, MessageRow, Walk, filter};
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

    /// The rows that came after `reach` was made, with ids below it; in id order.
    pub(crate) fn late(&self, origin: Origin, reach: Reach) -> Result<Vec<MessageRow>, Damage> {
        let mut late = Vec::new();
        for at in filter(self.late_since(origin, reach), move |at| at.id <= reach.up_to) {
            let at = at?;
            late.extend(self.get(at)?.map(|message| (at, message)));
        }
        late.sort_by_key(|(at, _)| *at);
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
        self.sent(origin, reach.seen, self.head.in_order[origin])
            .take_while(|at| !matches!(at, Ok(at) if at.id > reach.up_to))
            .collect()
    }
}
