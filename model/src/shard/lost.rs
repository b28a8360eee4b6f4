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

    /// The losses whose end `held` has reached. A reseed tells of the others before it has brought
    /// what would let a device start over.
    pub(crate) fn within(self, held: Position) -> Self {
        Self(ByOrigin::from_fn(|origin| self.0[origin].filter(|(_, before)| held.holds(*before))))
    }

    /// Whether a device may have seen a lost write, if it stands at `seen` in this shard and once
    /// stood as far as `lacked` here or in another.
    pub(crate) fn was_seen_by(self, seen: Position, lacked: Position) -> bool {
        Origin::BOTH.into_iter().any(|origin| {
            let Some((after, before)) = self.0[origin] else { return false };
            // Without a position, a device never passes the loss; only `lacked` can tell then.
            let stands = if seen == Position::default() { lacked } else { seen };
            after < seen[origin].max(lacked[origin]) && stands[origin] < before
        })
    }
}
