//! Finding the run of dead rows around one that has just died.

use super::walk::History;
use crate::chat::rows::{Gaps, MessageRef};
use crate::damage::Damage;
use crate::tables::Order;

impl History<'_> {
    /// The gaps with the run around the dead row `at` added, if that run is long enough.
    pub(crate) fn gaps_widened_at(&self, at: MessageRef) -> Result<Option<Gaps>, Damage> {
        let origin = at.origin();
        let all = self.extent(origin);
        let mut length = 1;
        let mut nearest_live = |range, order| -> Result<Option<MessageRef>, Damage> {
            for row in self.outside_gaps(origin, range, order) {
                let (at, message) = row?;
                if message.live().is_some() {
                    return Ok(Some(at));
                }
                length += 1;
            }
            Ok(None)
        };
        let below = nearest_live(all.start..at, Order::Descending)?;
        let above = nearest_live(at.successor()..all.end, Order::Ascending)?;
        let rows = below.map_or(all.start, MessageRef::successor)..above.unwrap_or(all.end);

        let mut gaps = self.gaps.clone();
        Ok(gaps.widen(origin, rows, length).then_some(gaps))
    }
}
