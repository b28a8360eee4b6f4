//! Long runs of rows that pages skip, so that a million unsends cost a page one more seek.

use std::ops::Range;

use super::walk::History;
use crate::chat::rows::{ChatName, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::error::Damage;
use crate::tables::key::Table;
use crate::tables::{Blob, Order};
use crate::value::{ByOrigin, Origin};

/// A shorter run is cheaper to scan than to record.
pub(crate) const SHORTEST_GAP: u64 = 64;
/// Only the longest runs of each origin are kept, so that the row stays small.
const MOST: usize = 256;

/// No live row lies within `rows`.
#[derive(Clone, Debug, Archive, Encode, Decode)]
struct Gap {
    rows: Range<MessageRef>,
    /// About how many dead ones do.
    length: u64,
}

/// Sorted and disjoint.
#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub(crate) struct Gaps(ByOrigin<Vec<Gap>>);

impl Gaps {
    pub fn key(chat: &ChatName) -> Blob {
        Table::Gaps.about(chat).done()
    }

    pub fn is_empty(&self) -> bool {
        self.0.0.iter().all(Vec::is_empty)
    }

    /// The parts of `range` that lie outside the gaps, in ascending order.
    pub fn around(&self, origin: Origin, range: Range<MessageRef>) -> Vec<Range<MessageRef>> {
        let (mut parts, mut start) = (Vec::new(), range.start);
        for gap in &self.0[origin] {
            parts.push(start..gap.rows.start.min(range.end));
            start = start.max(gap.rows.end);
        }
        parts.push(start..range.end);
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// Makes room for a live row. Returns whether it lay in a gap.
    pub fn split(&mut self, at: MessageRef) -> bool {
        let gaps = &mut self.0[at.origin()];
        let Some(index) = gaps.iter().position(|gap| gap.rows.contains(&at)) else { return false };
        let Gap { rows, length } = gaps.remove(index);
        let halves = [rows.start..at, at.successor()..rows.end].into_iter();
        let halves = halves.filter(|rows| !rows.is_empty());
        gaps.splice(index..index, halves.map(|rows| Gap { rows, length: length / 2 }));
        shed(gaps);
        true
    }

    /// Forgets the gaps below the first row that is left.
    pub fn trim(&mut self, origin: Origin, floor: MessageId) {
        self.0[origin].retain(|gap| gap.rows.end.id >= floor);
    }
}

fn shed(gaps: &mut Vec<Gap>) {
    if gaps.len() > MOST
        && let Some(shortest) = (0..gaps.len()).min_by_key(|&index| gaps[index].length)
    {
        gaps.remove(shortest);
    }
}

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
        let ours = &mut gaps.0[origin];
        let swallowed =
            ours.extract_if(.., |gap| gap.rows.start < rows.end && rows.start < gap.rows.end);
        length += swallowed.map(|gap| gap.length).sum::<u64>();
        if length < SHORTEST_GAP {
            return Ok(None);
        }
        let index = ours.partition_point(|gap| gap.rows.start < rows.start);
        ours.insert(index, Gap { rows, length });
        shed(ours);
        Ok(Some(gaps))
    }
}
