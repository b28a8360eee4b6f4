//! A shard's own row, as format 1 stored it.

use crate::codec::{Archive, Decode};
use crate::shard::{self, Homes, LinkState};
use crate::value::{ByOrigin, Stamp, Tally};

#[derive(Archive, Decode)]
pub struct ShardState {
    clock: Stamp,
    held: ByOrigin<Tally>,
    homes: Homes,
    watermark: Stamp,
    link: LinkState,
}

impl From<ShardState> for shard::ShardState {
    fn from(ShardState { clock, held, homes, watermark, link }: ShardState) -> Self {
        let state = Self { clock, held, homes, watermark, link, ..Self::default() };
        Self { upgraded_at: state.position(), ..state }
    }
}
