//! Merging into an order's row.

use super::writer::Writer;
use crate::cart::rows::{CartConflict, OrderRow, OrderTask, Owned, Phase};
use crate::damage::Damage;
use crate::tables::Table;
use crate::value::{Name, Slot, Topic, Uid};

pub(crate) fn merge_order(
    writer: &mut Writer<'_, '_>,
    order: &Name,
    row: OrderRow,
) -> Result<(), Damage> {
    let old = OrderRow::load(writer.batch.tables(), order)?;
    if old.as_ref() == Some(&row) {
        return Ok(());
    }
    let new = old.clone().into_iter().fold(row.clone(), |row, old| old.merged(row));
    check_after_merge(writer, order, old.as_ref(), &row, &new)?;
    if old.as_ref() == Some(&new) {
        return Ok(());
    }
    writer.batch.overlay.put(OrderRow::key(order), &new);
    writer.batch.touch(Topic::of(order));
    update_indexes(writer, order, old.as_ref(), &new);
    update_incomplete(writer, order, old.as_ref(), &new);
    if let Some(schedule) = &mut writer.schedule {
        let now = schedule.now();
        schedule.orders.track(order, &new, now);
    }
    if !new.phase.is_live() && !new.is_settled {
        writer.batch.touch(Topic::ORDER_TASKS);
    }
    Ok(())
}

/// Another home's version has acted on lines, perhaps on shards that never changed homes, even if it
/// loses here. Both datacenters note that, since either may be the one that comes to decide.
fn check_after_merge(
    writer: &mut Writer<'_, '_>,
    order: &Name,
    old: Option<&OrderRow>,
    arrived: &OrderRow,
    new: &OrderRow,
) -> Result<(), Damage> {
    let displaced = old.into_iter().chain([arrived]).find(|row| row.attempt != new.attempt);
    // Within one home only a void attempt gives way.
    let was_in_use = displaced.is_some_and(|row| row.phase != Phase::Void);
    if was_in_use || writer.is_from_lost_home(arrived.home)? {
        writer.check(OrderTask::of(order, None))?;
        // What was pinned or sold under an attempt that gave way may now belong to no order.
        for line in displaced.iter().flat_map(|row| &row.lines) {
            writer.check(OrderTask::of(order, Some(*line)))?;
        }
    } else if old.is_some_and(|old| old.unsold != new.unsold) {
        // A slow driver may report what it saw before a later one looked, so a change is confirmed.
        writer.check(OrderTask::of(order, None))?;
    }
    Ok(())
}

/// As if it had never been made.
pub(super) fn remove_order(writer: &mut Writer<'_, '_>, order: &Name) -> Result<(), Damage> {
    let Some(old) = OrderRow::load(writer.batch.tables(), order)? else { return Ok(()) };
    let overlay = &mut writer.batch.overlay;
    overlay.delete(OrderRow::key(order));
    overlay.delete(Table::OpenOrder.key().last_name(order).done());
    overlay.delete(Owned::Order.by(&old.user).last_name(order).done());
    let cleared = OrderRow { unsold: Vec::new(), strays: Vec::new(), ..old.clone() };
    update_incomplete(writer, order, Some(&old), &cleared);
    Ok(())
}

fn update_indexes(
    writer: &mut Writer<'_, '_>,
    order: &Name,
    old: Option<&OrderRow>,
    new: &OrderRow,
) {
    let overlay = &mut writer.batch.overlay;
    if old.is_some_and(OrderRow::is_open) != new.is_open() {
        overlay.set(Table::OpenOrder.key().last_name(order).done(), new.is_open().then_some(&()));
    }
    if old.is_none_or(|old| old.user != new.user) {
        for (row, value) in [(old, None), (Some(new), Some(&()))] {
            if let Some(row) = row.filter(|row| !row.user.is_empty()) {
                overlay.set(Owned::Order.by(&row.user).last_name(order).done(), value);
            }
        }
    }
}

fn update_incomplete(
    writer: &mut Writer<'_, '_>,
    order: &Name,
    old: Option<&OrderRow>,
    new: &OrderRow,
) {
    let requests = new.at_fault();
    if old.map(OrderRow::at_fault).unwrap_or_default() != requests {
        let id = Uid::derive(Slot::of(order), &[b"incomplete", order.as_bytes()]);
        let level = requests.len() as u64;
        let open = (level > 0)
            .then(|| (level, CartConflict::Incomplete { order: order.clone(), requests }));
        writer.set_conflict(id, open);
    }
}
