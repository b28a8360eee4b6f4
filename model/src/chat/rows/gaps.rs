//! Long runs of rows that pages skip, so that a million unsends cost a page one more seek.

use std::ops::Range;

use super::mark::{MessageId, MessageRef};
use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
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

    /// Adds a run of `length` dead rows, joined with the gaps that it overlaps. Returns whether
    /// that is long enough to keep; if not, these gaps must be dropped unsaved.
    pub fn widen(&mut self, origin: Origin, rows: Range<MessageRef>, length: u64) -> bool {
        let gaps = &mut self.0[origin];
        let swallowed =
            gaps.extract_if(.., |gap| gap.rows.start < rows.end && rows.start < gap.rows.end);
        let length = length + swallowed.map(|gap| gap.length).sum::<u64>();
        let index = gaps.partition_point(|gap| gap.rows.start < rows.start);
        gaps.insert(index, Gap { rows, length });
        shed(gaps);
        length >= SHORTEST_GAP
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
