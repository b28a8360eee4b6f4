//! Where a device's copy of one chat stands.

use crate::codec::{Archive, Decode, Encode};
use crate::shard::ShardState;
use crate::value::{Bounded, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct ChangesCursor {
    /// The journal rows that the device has had.
    pub through: Position,
    /// The newest state that its copy draws on. It reflects every clear up to here.
    pub clears: Position,
    /// What it had seen before a stale answer moved the other two back. Should those writes turn
    /// out to be lost, the device must drop them.
    pub lacked: Position,
    /// Until a listing from the chat's start has ended, how far its first page knew the journal to
    /// lack rows. That does it no harm, since every message goes out with what is attached.
    pub began: Position,
}

/// A [`ChangesCursor`] with only its first two positions, as nearly all are. Every release reads these bytes.
#[derive(Clone, Copy, Debug, Archive, Encode, Decode)]
pub struct ShortCursor {
    through: Position,
    clears: Position,
}

impl From<ShortCursor> for ChangesCursor {
    fn from(ShortCursor { through, clears }: ShortCursor) -> Self {
        Self { through, clears, lacked: Position::default(), began: Position::default() }
    }
}

impl ChangesCursor {
    /// The cursor of a copy that was read at `position`.
    pub fn at(position: Position) -> Self {
        ShortCursor { through: position, clears: position }.into()
    }

    pub fn short(self) -> Option<ShortCursor> {
        let Self { through, clears, lacked, began } = self;
        (lacked.join(began) == Position::default()).then_some(ShortCursor { through, clears })
    }

    /// What a shard must hold to continue from here.
    pub fn needs(&self) -> Position {
        self.through.join(self.clears)
    }

    pub(super) fn saw_lost_writes(&self, state: &ShardState) -> bool {
        state.known_losses().was_seen_by(self.needs(), self.lacked)
    }

    /// Goes back to what the shard `holds`, so that the rest is sent again once it has arrived.
    pub(super) fn within(self, holds: Position) -> Self {
        let seen = self.needs().join(self.lacked);
        let lacked = if holds.includes(seen) { Position::default() } else { seen };
        let [through, clears, began] =
            [self.through, self.clears, self.began].map(|position| position.meet(holds));
        Self { through, clears, lacked, began }
    }
}

impl Bounded for ChangesCursor {
    fn is_in_bounds(&self) -> bool {
        self.needs().join(self.lacked).is_in_bounds() && self.clears.includes(self.began)
    }
}
