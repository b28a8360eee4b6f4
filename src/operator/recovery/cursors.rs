//! How far the follower has read in each range of slots. The ranges divide as shards answer for
//! narrower ones, and together they always hold every slot once.

use std::collections::BTreeMap;

use kidoku_model::follow::{LogLabel, Run, SlotRange};
use kidoku_model::{ByOrigin, Position, Slot, Stamp, Timestamp};

#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub slots: SlotRange,
    /// `None` until a new series has had its first answer.
    pub position: Option<Position>,
    covered: Timestamp,
    reached: ByOrigin<Timestamp>,
}

/// By their first slots.
pub struct Cursors(BTreeMap<u16, Cursor>);

impl Cursors {
    pub fn from_now() -> Self {
        Self([(0, Cursor { slots: [0, Slot::COUNT - 1], ..Cursor::default() })].into())
    }

    pub fn after(log: &LogLabel) -> Self {
        let LogLabel { covered, reached, .. } = *log;
        let cursor = |&(slots, position): &(SlotRange, Position)| {
            (slots[0], Cursor { slots, position: Some(position), covered, reached })
        };
        Self(log.positions.iter().map(cursor).collect())
    }

    pub fn all(&self) -> Vec<Cursor> {
        self.0.values().copied().collect()
    }

    /// Moves the cursor's slots up to `last` past a run. Returns their cursor, and any for the rest.
    pub fn advance(&mut self, cursor: Cursor, last: u16, run: &Run) -> (Cursor, Option<Cursor>) {
        let rest = (last < cursor.slots[1])
            .then(|| Cursor { slots: [last + 1, cursor.slots[1]], ..cursor });
        // Stamps tell no finer times apart.
        let reached =
            ByOrigin::from_fn(|of| cursor.reached[of].max(Stamp::at(run.reached[of]).time()));
        let moved = Cursor {
            slots: [cursor.slots[0], last],
            position: Some(run.through),
            covered: cursor.covered.max(reached[run.origin]),
            reached,
        };
        self.0.extend([moved].into_iter().chain(rest).map(|cursor| (cursor.slots[0], cursor)));
        (moved, rest)
    }

    /// Counts a time as covered that stamps have reached, though the clocks may not have.
    pub fn cover(&mut self, time: Timestamp) {
        for cursor in self.0.values_mut() {
            let was = cursor.covered;
            cursor.covered = was.max(time);
            for reached in cursor.reached.0.iter_mut().filter(|reached| **reached >= was) {
                *reached = time.max(*reached);
            }
        }
    }

    pub fn covered(&self) -> Timestamp {
        self.0.values().map(|cursor| cursor.covered).min().unwrap_or_default()
    }

    pub fn reached(&self) -> ByOrigin<Timestamp> {
        ByOrigin::from_fn(|of| self.0.values().map(|it| it.reached[of]).min().unwrap_or_default())
    }

    /// `None` until every range has one.
    pub fn positions(&self) -> Option<Vec<(SlotRange, Position)>> {
        self.0.values().map(|cursor| Some((cursor.slots, cursor.position?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use kidoku_model::Origin;

    use super::*;

    #[test]
    fn a_range_that_was_split_covers_a_time_only_once_both_halves_do() {
        let at = |millis: i64| (ByOrigin([Stamp(millis as u64); 2]), Timestamp(millis * 1_000));
        let run = |(through, now)| Run {
            facts: Default::default(),
            through,
            is_last: true,
            origin: Origin::First,
            reached: ByOrigin([now; 2]),
            clock: now,
            settled_now: None,
        };
        let mut cursors = Cursors::from_now();
        assert!(cursors.advance(cursors.all()[0], 4_095, &run(at(1))).1.is_none());
        let rest = cursors.advance(cursors.all()[0], 2_047, &run(at(2))).1.unwrap();
        assert_eq!(
            cursors.positions().unwrap(),
            [([0, 2_047], at(2).0), ([2_048, 4_095], at(1).0)]
        );
        assert_eq!(cursors.covered(), at(1).1);
        cursors.advance(rest, 4_095, &run(at(3)));
        assert_eq!(cursors.covered(), at(2).1);
    }
}
