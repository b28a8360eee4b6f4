//! The chore that fills a new derived table from the rows that an earlier release stored.
//!
//! The leader logs one note for each step, and every replica takes that step as it applies the note.
//! Rows and progress are committed together, so a crash or an election only pauses the work.

use crate::damage::Damage;
use crate::shard::{Batch, Filled};
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Row, Table, Tables};
use crate::{cart, chat};

/// A derived table that came after format 1.
struct Backfill {
    table: Table,
    source: Table,
    /// Brings `table` up to date with a source row, whatever it held for that row.
    derive: fn(&mut Batch<'_>, &Row) -> Result<(), Damage>,
}

const BACKFILLS: &[Backfill] = &[
    Backfill {
        table: Table::HotItem,
        source: Table::Item,
        derive: |batch, (key, _)| cart::update_hot_item(batch, &Parts::of(key).last_name()?),
    },
    Backfill { table: Table::Twin, source: Table::Message, derive: chat::backfill_twin },
];

/// The number of the next table to fill, if any.
pub(crate) fn next_unfilled(tables: &dyn Tables) -> Result<Option<u8>, Damage> {
    for backfill in BACKFILLS {
        if Filled::load(tables, backfill.table)? != Filled::All {
            return Ok(Some(backfill.table as u8));
        }
    }
    Ok(None)
}

/// Visits the next `rows` source rows of a table.
pub(crate) fn fill(batch: &mut Batch<'_>, table: u8, rows: usize) -> Result<(), Damage> {
    let backfill = BACKFILLS.iter().find(|backfill| backfill.table as u8 == table);
    let backfill = backfill.ok_or(Damage::Malformed("table to fill"))?;
    let mut range = backfill.source.key().all();
    match Filled::load(batch.tables(), backfill.table)? {
        Filled::Nothing => {}
        Filled::Through(key) => range.start = Blob::fused(&key, &[0]),
        Filled::All => return Ok(()),
    }
    let sources = batch.tables().rows(range, Order::Ascending).take(rows);
    let sources: Vec<Row> = sources.collect::<Result<_, _>>()?;
    for row in &sources {
        (backfill.derive)(batch, row)?;
    }
    let last = sources.last().filter(|_| sources.len() == rows);
    let filled = last.map_or(Filled::All, |(key, _)| Filled::Through(key.to_vec()));
    batch.overlay.put(Filled::key(backfill.table), &filled);
    Ok(())
}
