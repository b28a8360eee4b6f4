//! The one row that describes a shard as a whole.

use super::home::Homes;
use crate::codec::{Archive, Decode, Encode};
use crate::error::Damage;
use crate::sites::LinkState;
use crate::tables::Tables;
use crate::tables::key::Table;
use crate::value::{ByOrigin, Position, Stamp, Tally};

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
