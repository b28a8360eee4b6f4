//! Hands each fact about carts to the row that it carries.

use super::item::{merge_item, merge_overwrite, merge_restock, merge_rush};
use super::request::change_request;
use super::writer::Writer;
use crate::cart::rows::{CartChange, CartConflict, Place, Restock, born_within};
use crate::cart::schedule::Schedule;
use crate::damage::Damage;
use crate::shard::{Batch, ConflictUpdate};
use crate::tables::Order;
use crate::value::Stamp;

/// Returns the conflicts that the fact opened or ended.
pub(crate) fn apply(
    batch: &mut Batch<'_>,
    schedule: Option<&mut Schedule>,
    change: CartChange,
) -> Result<Vec<ConflictUpdate<CartConflict>>, Damage> {
    let watermark = batch.state.watermark;
    let mut writer = Writer::new(batch, schedule);
    match change {
        CartChange::Item(name, item) => merge_item(&mut writer, &name, &item)?,
        CartChange::Rush(item, rush) => merge_rush(&mut writer, &item, rush)?,
        CartChange::Request(_, request)
            if request.born <= watermark && request.can_be_forgotten() => {}
        CartChange::Request(id, request) => {
            change_request(&mut writer, id, |versions| versions.merge(*request))?
        }
        CartChange::Restock(id, restock) => merge_restock(&mut writer, id, restock)?,
        CartChange::Overwrite(overwrite) => merge_overwrite(&mut writer, *overwrite)?,
    }
    Ok(writer.conflicts)
}

/// Deletes the requests and restocks born up to `watermark`, but for sales.
pub(crate) fn raise_watermark(
    batch: &mut Batch<'_>,
    schedule: Option<&mut Schedule>,
    watermark: Stamp,
) -> Result<Vec<ConflictUpdate<CartConflict>>, Damage> {
    let void = batch.tables().rows(born_within(batch.state.watermark, watermark), Order::Ascending);
    let void: Vec<_> = void.collect::<Result<_, _>>()?;
    batch.state.watermark = batch.state.watermark.max(watermark);
    let mut writer = Writer::new(batch, schedule);
    for (key, _) in void {
        let Place { born, id } = Place::ending(&key)?;
        change_request(&mut writer, id, |versions| {
            versions.0.retain(|request| request.born != born)
        })?;
        if writer.batch.tables().get(&Restock::key(id))?.is_some() {
            writer.batch.overlay.delete(Restock::key(id));
            writer.batch.overlay.delete(key);
        }
    }
    Ok(writer.conflicts)
}
