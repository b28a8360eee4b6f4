//! Merging into the rows of an item.

use super::writer::Writer;
use crate::cart::rows::{
    CartConflict, Item, Lane, Overwrite, Restock, Totals, age_row, is_forgotten,
};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::Table;
use crate::value::{Latest, Name, Slot, Topic, Uid};

pub(crate) fn merge_item(
    writer: &mut Writer<'_, '_>,
    name: &Name,
    item: &Item,
) -> Result<(), Damage> {
    let old = Item::load(writer.batch.tables(), name)?;
    let mut new = old.clone().unwrap_or_default();
    new.merge(item);
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    writer.batch.overlay.put(Item::key(name), &new);
    writer.batch.touch(Topic::of(name));
    let (old, new) = (old.map(|old| old.settings), new.settings);
    if old.map(|old| (old.popular, old.is_deleted)) != Some((new.popular, new.is_deleted)) {
        update_hot_item(writer.batch, name)?;
    }
    if old.map(|old| (old.rate, old.starts_at)) != Some((new.rate, new.starts_at)) {
        writer.batch.touch(Topic::WORK);
    }
    if let Some(schedule) = &mut writer.schedule {
        schedule.repace(name);
    }
    let taken = Totals::load(writer.batch.tables(), name)?.taken();
    update_oversold(writer, name, (old.map_or(0, |old| old.stock), taken), (new.stock, taken));
    Ok(())
}

/// As if it had never been put.
pub(super) fn remove_item(writer: &mut Writer<'_, '_>, name: &Name) -> Result<(), Damage> {
    let stock = Item::settings(writer.batch.tables(), name)?.stock;
    writer.batch.overlay.delete(Item::key(name));
    let taken = Totals::load(writer.batch.tables(), name)?.taken();
    update_oversold(writer, name, (stock, taken), (0, taken));
    update_hot_item(writer.batch, name)
}

pub(crate) fn merge_rush(
    writer: &mut Writer<'_, '_>,
    item: &Name,
    rush: Latest<bool>,
) -> Result<(), Damage> {
    let key = Table::Rush.about(item).done();
    let mut held: Latest<bool> = writer.batch.tables().load_or_default(&key)?;
    held.merge(rush);
    writer.batch.overlay.put(key, &held);
    writer.batch.touch(Topic::of(item));
    update_hot_item(writer.batch, item)?;
    if let Some(schedule) = &mut writer.schedule {
        schedule.track_rush(item, &held);
    }
    Ok(())
}

/// Lists an item as hot, or no longer. Most items never are, and cost no write here.
pub(crate) fn update_hot_item(batch: &mut Batch<'_>, name: &Name) -> Result<(), Damage> {
    let key = Table::HotItem.key().last_name(name).done();
    let is_hot = match Item::load(batch.tables(), name)? {
        Some(item) => {
            !item.settings.is_deleted && item.settings.lane(batch.tables(), name)? == Lane::Hot
        }
        None => false,
    };
    if is_hot != batch.tables().get(&key)?.is_some() {
        batch.overlay.set(key, is_hot.then_some(&()));
    }
    Ok(())
}

pub(crate) fn merge_restock(
    writer: &mut Writer<'_, '_>,
    id: Uid,
    restock: Restock,
) -> Result<(), Damage> {
    let held: Option<Restock> = writer.batch.tables().load(&Restock::key(id))?;
    if !is_forgotten(writer.batch.tables(), &writer.batch.state, restock.born)?
        && held.as_ref().is_none_or(|held| held.rank() < restock.rank())
    {
        if let Some(held) = held {
            writer.batch.overlay.delete(age_row(held.born, id));
        }
        writer.batch.overlay.put(age_row(restock.born, id), &());
        writer.batch.overlay.put(Restock::key(id), &restock);
    }
    Ok(())
}

pub(super) fn remove_restock(writer: &mut Writer<'_, '_>, id: Uid) -> Result<(), Damage> {
    if let Some(held) = writer.batch.tables().load::<Restock>(&Restock::key(id))? {
        writer.batch.overlay.delete(age_row(held.born, id));
        writer.batch.overlay.delete(Restock::key(id));
    }
    Ok(())
}

pub(crate) fn merge_overwrite(
    writer: &mut Writer<'_, '_>,
    overwrite: Overwrite,
) -> Result<(), Damage> {
    let (id, key) = (overwrite.id(), Table::Overwrite.key().uid(overwrite.id()).done());
    if writer.batch.tables().load::<Overwrite>(&key)?.is_none_or(|held| overwrite.outranks(&held)) {
        writer.batch.overlay.put(key, &overwrite);
        let Overwrite { item, lost_stock, kept_stock, loser: (_, stamp), .. } = overwrite;
        writer.set_conflict(
            id,
            Some((stamp.0, CartConflict::Overwritten { item, lost_stock, kept_stock })),
        );
    }
    Ok(())
}

/// Each pair is the item's stock and what is taken of it.
pub(crate) fn update_oversold(
    writer: &mut Writer<'_, '_>,
    item: &Name,
    old: (u64, u64),
    (stock, taken): (u64, u64),
) {
    if old.1 > old.0 || taken > stock {
        let id = Uid::derive(Slot::of(item), &[b"oversold", item.as_bytes()]);
        let kind = || CartConflict::Oversold { item: item.clone(), stock, oversold: taken - stock };
        writer.set_conflict(id, (taken > stock).then(|| (taken, kind())));
    }
}
