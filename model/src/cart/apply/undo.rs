//! The undo log: what a row was before each of our cart facts that the peer has not confirmed.
//!
//! If the peer takes over without those facts they are void, and the rows go back. Facts that came
//! from elsewhere meanwhile are logged too, and merged again afterwards. The log is in the order of
//! our stamps and is trimmed from its start, so it holds about a second of writes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fact::merge;
use super::item::{remove_item, remove_restock};
use super::order::remove_order;
use super::request::change_request;
use super::writer::Writer;
use crate::cart::rows::{CartChange, CartConflict, Item, OrderRow, RequestVersions, Restock};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate, ShardState, SyncMode};
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Name, Slot, Stamp, Uid, User};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub(crate) enum RowId {
    Item(Name),
    Request(Uid),
    Restock(Uid),
    Order(Name),
}

#[derive(Archive, Encode, Decode)]
pub(crate) enum UndoRow {
    /// The facts that made up a row before one of ours changed it.
    Before(RowId, Vec<CartChange>),
    Redo(CartChange),
}

impl RowId {
    /// `None` for the facts that no answer rests on, which are true whoever is the home.
    pub(crate) fn of(change: &CartChange) -> Option<Self> {
        match change {
            CartChange::Item(name, ..) => Some(Self::Item(name.clone())),
            CartChange::Request(id, ..) => Some(Self::Request(*id)),
            CartChange::Restock(id, _) => Some(Self::Restock(*id)),
            CartChange::Order(name, _) => Some(Self::Order(name.clone())),
            CartChange::Rush(..) | CartChange::Overwrite(_) | CartChange::Disagreement(_) => None,
        }
    }

    fn slot(&self) -> Slot {
        match self {
            Self::Item(name) | Self::Order(name) => Slot::of(name),
            Self::Request(id) | Self::Restock(id) => id.slot(),
        }
    }

    fn facts(&self, tables: &dyn Tables) -> Result<Vec<CartChange>, Damage> {
        Ok(match self {
            Self::Item(name) => Vec::from_iter(
                Item::load(tables, name)?
                    .map(|item| CartChange::Item(name.clone(), Box::new(item), false)),
            ),
            Self::Request(id) => {
                let versions = RequestVersions::load(tables, *id)?.0.into_iter();
                versions.map(|it| CartChange::Request(*id, Box::new(it), None)).collect()
            }
            Self::Restock(id) => Vec::from_iter(
                tables.load(&Restock::key(*id))?.map(|restock| CartChange::Restock(*id, restock)),
            ),
            Self::Order(name) => Vec::from_iter(
                OrderRow::load(tables, name)?
                    .map(|it| CartChange::Order(name.clone(), Box::new(it))),
            ),
        })
    }

    fn remove(&self, writer: &mut Writer<'_, '_>) -> Result<(), Damage> {
        match self {
            Self::Item(name) => remove_item(writer, name),
            Self::Request(id) => {
                let held = RequestVersions::load(writer.batch.tables(), *id)?;
                change_request(writer, *id, held, |versions| versions.0.clear())
            }
            Self::Restock(id) => remove_restock(writer, *id),
            Self::Order(name) => remove_order(writer, name),
        }
    }
}

/// The rows for our facts past the first stamp and up to the second.
fn between(after: Stamp, through: Stamp) -> Range<Blob> {
    let end = |stamp: Stamp| Table::Undo.key().number(stamp.0).end();
    end(after)..end(through)
}

/// Called before one of our own facts is applied.
pub(crate) fn log_own(
    batch: &mut Batch<'_>,
    stamp: Stamp,
    change: &CartChange,
) -> Result<(), Damage> {
    let Some(row) = RowId::of(change) else { return Ok(()) };
    let (sync, home) = (&mut batch.state.sync, batch.state.homes.current);
    sync.last_written = stamp;
    if home.datacenter == stamp.origin() {
        sync.last_decided = stamp;
    }
    if sync.mode == SyncMode::Alone {
        sync.released = stamp;
    } else if sync.keeps_undo {
        let before = row.facts(batch.tables())?;
        batch.overlay.put(Table::Undo.key().number(stamp.0).done(), &UndoRow::Before(row, before));
    }
    Ok(())
}

/// Called before a fact from elsewhere is applied.
pub(crate) fn log_foreign(batch: &mut Batch<'_>, change: &CartChange) {
    let (settled, sync) = (batch.state.settled(), &mut batch.state.sync);
    if sync.keeps_undo && sync.last_written > settled && RowId::of(change).is_some() {
        sync.redos += 1;
        let key = Table::Undo.key().number(sync.last_written.0).number(sync.redos).done();
        batch.overlay.put(key, &UndoRow::Redo(change.clone()));
    }
}

/// Drops what can no longer be undone. `was` is what was settled before.
pub(crate) fn trim_undo(batch: &mut Batch<'_>, was: Stamp) -> Result<(), Damage> {
    let settled = batch.state.settled();
    if was < settled.min(batch.state.sync.last_written) {
        let rows: Vec<_> = batch.tables().rows(between(was, settled), Order::Ascending).collect();
        for row in rows {
            batch.overlay.delete(row?.0);
        }
    }
    Ok(())
}

/// The last birth that may be forgotten, given that the peer holds our facts up to `shared`. A request
/// whose end may yet be undone is still in use.
pub(crate) fn last_settled_birth(tables: &dyn Tables, shared: Stamp) -> Result<Stamp, Damage> {
    let state = ShardState::load(tables)?;
    let settled = state.settled().max(shared);
    if !state.sync.keeps_undo || state.sync.last_written <= settled {
        return Ok(Stamp::MAX);
    }
    let mut last = settled;
    // A sale has no row among those that age, so nothing else would step over it.
    for row in tables.decoded(between(settled, Stamp::MAX), Order::Ascending) {
        let UndoRow::Before(_, facts) = row?.1 else { continue };
        for fact in facts {
            if let CartChange::Request(_, request, _) = fact
                && request.is_held()
            {
                last = last.min(Stamp(request.born.0.saturating_sub(1)));
            }
        }
    }
    Ok(last)
}

pub(crate) struct Undone {
    pub conflicts: Vec<ConflictUpdate<CartConflict>>,
    /// Those named in the rows that came back. One of the void facts may have erased them.
    pub users: Vec<User>,
}

/// Takes back our facts past `cut`. The leader has to rebuild its schedule afterwards.
pub(crate) fn undo(batch: &mut Batch<'_>, cut: Stamp) -> Result<Undone, Damage> {
    let (mut rows, mut redo) = (BTreeMap::new(), Vec::new());
    for row in batch.tables().decoded(between(cut, Stamp::MAX), Order::Ascending) {
        match row?.1 {
            UndoRow::Before(row, facts) => drop(rows.entry(row).or_insert(facts)),
            UndoRow::Redo(change) => redo.push(change),
        }
    }
    // The log may be from before a split.
    let lineage = batch.state.lineage;
    rows.retain(|row, _| lineage.keeps(Some(row.slot())));
    redo.retain(|change| lineage.keeps(Some(change.slot())));
    let (mut writer, mut users) = (Writer::new(batch, None), Vec::new());
    for row in rows.keys() {
        row.remove(&mut writer)?;
    }
    for change in rows.into_values().flatten().chain(redo) {
        match &change {
            CartChange::Request(_, request, _) => users.push(request.user.clone()),
            CartChange::Order(_, order) => users.push(order.user.clone()),
            _ => {}
        }
        merge(&mut writer, change)?;
    }
    users.retain(|user| !user.is_empty());
    users.sort();
    users.dedup();
    Ok(Undone { conflicts: writer.conflicts, users })
}
