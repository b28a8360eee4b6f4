//! What a shard remembers about splits. `split/` has the rules.

use crate::codec::{Archive, Decode, Encode};
use crate::value::{ShardId, Slot, Stamp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Lineage {
    /// Which shard this is, unless it is an initial one.
    pub half: Option<ShardId>,
    /// The clock at its last split. Only facts up to here can be about slots that it no longer has.
    pub split_at: Stamp,
    /// How many shards an operator has asked for. Only the shard of the first slot is told.
    pub wanted: u16,
}

impl Lineage {
    /// Whether something that it inherited is its own. `None` is about a whole shard, and so about both halves.
    pub fn keeps(&self, slot: Option<Slot>) -> bool {
        self.half.zip(slot).is_none_or(|(half, slot)| half.holds(slot))
    }
}
