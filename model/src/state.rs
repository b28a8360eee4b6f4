//! The one row that describes a shard as a whole.

use crate::codec::{Archive, Decode, Encode};
use crate::home::Homes;
use crate::link::LinkState;
use crate::tables::key::Table;
use crate::{ByOrigin, Damage, Position, Stamp, Tables, Tally};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct ShardState {
    /// The highest stamp ever applied. New stamps pass it, whatever the wall clock says.
    pub clock: Stamp,
    /// How much of each origin this shard holds, with no holes.
    pub held: ByOrigin<Tally>,
    pub homes: Homes,
    /// Cart requests created at or before this are forgotten, unless they were sold.
    pub watermark: Stamp,
    pub link: LinkState,
}

impl ShardState {
    pub fn load(tables: &dyn Tables) -> Result<Self, Damage> {
        tables.load_or_default(&Table::State.key().done())
    }

    pub fn position(&self) -> Position {
        Position::from_fn(|origin| self.held[origin].stamp)
    }
}
