//! The row of a block.

use schemars::JsonSchema;
use serde::Serialize;

use super::journal::note_change;
use super::swept::is_swept;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Latest, Name, Timestamp};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Block {
    pub source: Name,
    /// A lifted block ends in the past.
    pub until: Latest<Timestamp>,
}

/// A source whose new cart requests are refused.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Block")]
pub struct BlockView {
    /// A `Kidoku-Source`, or a user.
    pub source: Name,
    /// Null if the block lasts until it is lifted.
    pub until: Option<Timestamp>,
}

pub(crate) fn apply(batch: &mut Batch<'_>, block: Block) -> Result<(), Damage> {
    if is_swept(batch.tables(), &block.source, block.until.stamp)? {
        return Ok(());
    }
    let key = Table::Block.key().last_name(&block.source).done();
    let mut until: Latest<Timestamp> = batch.tables().load_or_default(&key)?;
    until.merge(block.until);
    batch.overlay.put(key, &until);
    note_change(batch, &block.source)
}

pub(crate) fn in_force<'a>(
    tables: &'a dyn Tables,
    after: Option<&Name>,
    now: Timestamp,
) -> impl Iterator<Item = Result<BlockView, Damage>> + use<'a> {
    let range = Table::Block.key().after(after, |key, source| key.last_name(source));
    tables
        .decoded::<Latest<Timestamp>>(range, Order::Ascending)
        .filter(move |row| !matches!(row, Ok((_, until)) if until.value <= now))
        .map(|row| {
            let (key, until) = row?;
            let until = Some(until.value).filter(|until| *until != Timestamp::NEVER);
            Ok(BlockView { source: Parts::of(&key).last_name()?, until })
        })
}
