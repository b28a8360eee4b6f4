//! The sources whose blocks changed last, numbered in the order in which this replica applied them.

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::{Blob, Table, Tables};
use crate::value::{Latest, Name, Timestamp, Topic};

/// Several full batches of calls. The journal is a ring, so it leaves no dead rows.
const LENGTH: u64 = 4_096;

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct BlockChanges {
    /// The number of the last change.
    pub through: u64,
    /// When the block on each changed source ends; `None` if the journal does not reach back.
    pub until: Option<Vec<(Name, Timestamp)>>,
}

fn count_key() -> Blob {
    Table::BlockJournal.key().done()
}

fn entry_key(number: u64) -> Blob {
    Table::BlockJournal.key().number(number % LENGTH).done()
}

pub(super) fn note_change(batch: &mut Batch<'_>, source: &Name) -> Result<(), Damage> {
    let number = batch.tables().load_or_default::<u64>(&count_key())? + 1;
    batch.overlay.put(count_key(), &number);
    batch.overlay.put(entry_key(number), source);
    batch.touch(Topic::BLOCKS);
    Ok(())
}

pub(crate) fn changes(tables: &dyn Tables, since: Option<u64>) -> Result<BlockChanges, Damage> {
    let through: u64 = tables.load_or_default(&count_key())?;
    let change = |number| {
        let source = tables.load::<Name>(&entry_key(number))?;
        let source = source.ok_or(Damage::Malformed("journal of blocks"))?;
        let key = Table::Block.key().last_name(&source).done();
        Ok((source, tables.load_or_default::<Latest<Timestamp>>(&key)?.value))
    };
    let since = since.filter(|since| (through.saturating_sub(LENGTH)..=through).contains(since));
    let until = since.map(|since| (since + 1..=through).map(change).collect::<Result<_, Damage>>());
    Ok(BlockChanges { through, until: until.transpose()? })
}
