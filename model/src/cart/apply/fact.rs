//! Hands each fact about carts to the row that it carries.

use super::item::{merge_item, merge_overwrite, merge_restock, merge_rush};
use super::order::merge_order;
use super::request::{change_request, merge_disagreement, merge_request};
use super::writer::Writer;
use crate::cart::rows::{
    CartChange, CartConflict, CartNote, ForgottenRange, Place, RequestVersions, Restock,
    born_within,
};
use crate::cart::schedule::Schedule;
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate};
use crate::tables::Order;

/// Returns the conflicts that the fact opened or ended.
pub(crate) fn apply(
    batch: &mut Batch<'_>,
    schedule: Option<&mut Schedule>,
    change: CartChange,
) -> Result<Vec<ConflictUpdate<CartConflict>>, Damage> {
    let mut writer = Writer::new(batch, schedule);
    merge(&mut writer, change)?;
    Ok(writer.conflicts)
}

pub(super) fn merge(writer: &mut Writer<'_, '_>, change: CartChange) -> Result<(), Damage> {
    match change {
        CartChange::Item(name, item, _) => merge_item(writer, &name, &item),
        CartChange::Rush(item, rush) => merge_rush(writer, &item, rush),
        CartChange::Request(id, request, _) => merge_request(writer, id, *request),
        CartChange::Restock(id, restock) => merge_restock(writer, id, restock),
        CartChange::Overwrite(overwrite) => merge_overwrite(writer, *overwrite),
        CartChange::Disagreement(disagreement) => merge_disagreement(writer, *disagreement),
        CartChange::Order(order, row) => merge_order(writer, &order, *row),
    }
}

pub(crate) fn apply_note(
    batch: &mut Batch<'_>,
    schedule: Option<&mut Schedule>,
    note: CartNote,
) -> Result<(), Damage> {
    match note {
        CartNote::Check(task) => Writer::new(batch, schedule).check(task)?,
        CartNote::Checked(task) => batch.overlay.delete(task.key()),
    }
    Ok(())
}

/// Deletes the requests and restocks born in this range, but for sales.
pub(crate) fn forget(
    batch: &mut Batch<'_>,
    schedule: Option<&mut Schedule>,
    range: ForgottenRange,
) -> Result<Vec<ConflictUpdate<CartConflict>>, Damage> {
    let after = range.after.max(batch.state.watermark);
    let void = batch.tables().rows(born_within(after, range.through), Order::Ascending);
    let void: Vec<_> = void.collect::<Result<_, _>>()?;
    range.record(batch)?;
    let mut writer = Writer::new(batch, schedule);
    for (key, _) in void {
        let Place { born, id } = Place::ending(&key)?;
        let held = RequestVersions::load(writer.batch.tables(), id)?;
        change_request(&mut writer, id, held, |versions| {
            versions.0.retain(|request| request.born != born)
        })?;
        if writer.batch.tables().get(&Restock::key(id))?.is_some() {
            writer.batch.overlay.delete(Restock::key(id));
            writer.batch.overlay.delete(key);
        }
    }
    Ok(writer.conflicts)
}
