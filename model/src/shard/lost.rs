//! The stamps of writes that a datacenter acknowledged and then lost, by a wipe or a restore.
//!
//! A device may have seen those writes. Its cursor then names a stamp that no shard holds any more,
//! and which later writes have passed; without this record it would keep them for good.

use crate::codec::{Archive, Decode, Encode};
use crate::value::{ByOrigin, Origin, Position, Stamp};

/// For each origin, two stamps with every lost write strictly between them. Several losses merge
/// into one range, which at worst makes an old cursor start over without need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Lost(ByOrigin<Option<(Stamp, Stamp)>>);

impl Lost {
    /// What the origin of `before` wrote between the two stamps.
    pub(crate) fn between(after: Stamp, before: Stamp) -> Self {
        Self(ByOrigin::from_fn(|origin| (origin == before.origin()).then_some((after, before))))
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self(ByOrigin::from_fn(|origin| {
            let ranges = self.0[origin].into_iter().chain(other.0[origin]);
            ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        }))
    }

    /// The first position that is past every loss.
    pub(crate) fn end(self) -> Position {
        Position::from_fn(|origin| self.0[origin].map_or(Stamp::ZERO, |(_, before)| before))
    }

    /// Whether whoever read up to `seen` may have seen a lost write.
    pub(crate) fn was_seen_by(self, seen: Position) -> bool {
        Origin::BOTH.into_iter().any(|origin| {
            self.0[origin]
                .is_some_and(|(after, before)| after < seen[origin] && seen[origin] < before)
        })
    }
}
