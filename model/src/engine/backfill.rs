//! The chore that fills a new derived table from the rows that an earlier release stored, or mends one after a split.
//!
//! The leader logs one note for each step, and every replica takes that step as it applies the note.
//! Rows and progress are committed together, so a crash or an election only pauses the work.

use crate::chat::FollowUp;
use crate::damage::Damage;
use crate::shard::{Batch, Filled};
use crate::tables::key::Parts;
use crate::tables::{Row, Table, Tables};
use crate::{cart, chat};

/// A derived table that came after format 1.
struct Backfill {
    table: Table,
    source: Table,
    /// Brings `table` up to date with a source row, whatever it held for that row.
    derive: fn(&mut Batch<'_>, &Row) -> Result<Option<FollowUp>, Damage>,
}

const BACKFILLS: &[Backfill] = &[
    // These come first, since chores wait for them.
    Backfill {
        table: Table::Queue,
        source: Table::Unfinished,
        derive: |batch, row| cart::backfill_queue(batch, row).map(|()| None),
    },
    Backfill {
        table: Table::Owned,
        source: Table::Request,
        derive: |batch, row| cart::backfill_owned(batch, row).map(|()| None),
    },
    Backfill {
        table: Table::HotItem,
        source: Table::Item,
        derive: |batch, (key, _)| {
            cart::update_hot_item(batch, &Parts::of(key).last_name()?).map(|()| None)
        },
    },
    Backfill {
        table: Table::Twin,
        source: Table::Message,
        derive: |batch, row| chat::backfill_twin(batch, row).map(|()| None),
    },
    Backfill { table: Table::Heavy, source: Table::UserChat, derive: chat::backfill_heavy },
    // Begun again by every split.
    Backfill {
        table: Table::InboxEntry,
        source: Table::InboxEntry,
        derive: |batch, row| chat::drop_foreign_entry(batch, row).map(|()| None),
    },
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

/// Visits the next `rows` source rows of a table. Returns the work that they leave.
pub(crate) fn fill(batch: &mut Batch<'_>, table: u8, rows: usize) -> Result<Vec<FollowUp>, Damage> {
    let backfill = BACKFILLS.iter().find(|backfill| backfill.table as u8 == table);
    let backfill = backfill.ok_or(Damage::Malformed("table to fill"))?;
    let last_key = match Filled::load(batch.tables(), backfill.table)? {
        Filled::Nothing => None,
        Filled::Through(key) => Some(key),
        Filled::All => return Ok(Vec::new()),
    };
    let sources = batch.tables().stretch(backfill.source.key().all(), last_key.as_deref(), rows)?;
    batch
        .overlay
        .put(Filled::key(backfill.table), &sources.next.map_or(Filled::All, Filled::Through));
    sources.rows.iter().filter_map(|row| (backfill.derive)(batch, row).transpose()).collect()
}
