//! Changing a request's row, and keeping totals, indexes and conflicts in step.

use super::item::update_oversold;
use super::queue::{add_to_count, set_listed};
use super::writer::Writer;
use crate::cart::rows::{
    CartConflict, Disagreement, Executor, HeldRow, Item, OrderTask, Owned, Request,
    RequestVersions, Status, Totals, age_row, is_forgotten, taken_row,
};
use crate::codec::Stored;
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::key::Parts;
use crate::tables::{Blob, Row, Table};
use crate::value::{Topic, Uid};

pub(crate) fn merge_request(
    writer: &mut Writer<'_, '_>,
    id: Uid,
    request: Request,
) -> Result<(), Damage> {
    let held = RequestVersions::load(writer.batch.tables(), id)?;
    // If a version of this birth is here, it is either not forgotten or a sale, which outranks this.
    if request.can_be_forgotten()
        && held.0.iter().all(|held| held.born != request.born)
        && is_forgotten(writer.batch.tables(), &writer.batch.state, request.born)?
    {
        return Ok(());
    }
    // The old home notes this too, since it may be handed the shard back before the new one has checked.
    let mut is_suspect = writer.is_from_lost_home(request.home)?;
    let order = &request.details().order;
    for version in held.0.iter().filter(|it| it.details().order != *order) {
        is_suspect |= writer.is_from_lost_home(version.home)?;
    }
    if is_suspect {
        // This version may undo or contradict what the one here says about an order.
        for pin in held.0.iter().chain([&request]).flat_map(|version| &version.details().order) {
            writer.check(OrderTask::of(&pin.order, None))?;
            writer.check(OrderTask::of(&pin.order, Some(id)))?;
        }
    }
    change_request(writer, id, held, |versions| versions.merge(request))
}

pub(crate) fn merge_disagreement(
    writer: &mut Writer<'_, '_>,
    disagreement: Disagreement,
) -> Result<(), Damage> {
    let (id, key) = (disagreement.conflict_id(), Disagreement::key(disagreement.request));
    let held = writer.batch.tables().load::<Disagreement>(&key)?;
    if held.is_none_or(|held| held.rank() < disagreement.rank()) {
        writer.batch.overlay.put(key, &disagreement);
        let Disagreement { request, born, item, user } = disagreement;
        writer.set_conflict(id, Some((born.0, CartConflict::SettledTwice { request, item, user })));
    }
    Ok(())
}

/// The one place where a request's row, which is `old`, changes.
pub(crate) fn change_request(
    writer: &mut Writer<'_, '_>,
    id: Uid,
    old: RequestVersions,
    change: impl FnOnce(&mut RequestVersions),
) -> Result<(), Damage> {
    let mut new = old.clone();
    change(&mut new);
    if new == old {
        return Ok(());
    }
    writer.batch.overlay.set(RequestVersions::key(id), Some(&new).filter(|new| !new.0.is_empty()));
    writer.batch.touch(id.topic());
    update_index(writer, [&old, &new].map(|versions| index_rows(id, versions)));
    update_ran_twice(writer, id, &old, &new);

    let (old, new) = (old.current(), new.current());
    update_line(writer, id, old, new);
    for (request, is_listed) in [(old, false), (new, true)] {
        request.map_or(Ok(()), |request| set_listed(writer.batch, id, request, is_listed))?;
    }
    update_totals(writer, old, new)?;
    if new.is_some_and(|new| new.pin().is_some()) {
        writer.batch.touch(Topic::ORDER_TASKS);
    }
    if new.is_some_and(|new| new.executor == Executor::External && new.status == Status::IsQueuing)
    {
        writer.batch.touch(Topic::WORK);
    }
    if let Some(schedule) = &mut writer.schedule {
        if let Some(old) = old {
            schedule.remove(id, old);
        }
        if let Some(new) = new {
            schedule.insert(id, new);
        }
    }
    Ok(())
}

fn update_index(writer: &mut Writer<'_, '_>, [old, new]: [Vec<Blob>; 2]) {
    old.iter()
        .filter(|key| !new.contains(key))
        .for_each(|key| writer.batch.overlay.delete(key.clone()));
    new.into_iter()
        .filter(|key| !old.contains(key))
        .for_each(|key| writer.batch.overlay.put(key, &()));
}

fn update_line(writer: &mut Writer<'_, '_>, id: Uid, old: Option<&Request>, new: Option<&Request>) {
    let key =
        |request: &Request| Table::Held.key().name(&request.user).place(request.born, id).done();
    if let Some(old) = old.filter(|old| old.is_held()) {
        writer.batch.overlay.delete(key(old));
    }
    if let Some(new) = new.filter(|new| new.is_held()) {
        let (born, item, quantity, expires_at) =
            (new.born, new.item.clone(), new.quantity, new.held_until());
        let order = new.pin().map(|pin| pin.order.clone());
        writer
            .batch
            .overlay
            .put(key(new), &HeldRow { request: id, born, item, quantity, expires_at, order });
    }
}

fn update_totals(
    writer: &mut Writer<'_, '_>,
    old: Option<&Request>,
    new: Option<&Request>,
) -> Result<(), Damage> {
    let Some(Request { item, .. }) = new.or(old) else { return Ok(()) };
    let [had, has] = [old, new].map(|it| it.map(|it| (&it.user, it.taken() as i64)));
    for (taken, sign) in [(had, -1), (has, 1)] {
        if let Some((user, units)) = taken.filter(|_| had != has) {
            add_to_count(writer.batch, taken_row(item, user), sign * units)?;
        }
    }
    let before = Totals::load(writer.batch.tables(), item)?;
    let mut totals = before.clone();
    if let Some(old) = old {
        old.count_in(&mut totals, -1);
    }
    if let Some(new) = new {
        new.count_in(&mut totals, 1);
    }
    if totals == before {
        return Ok(());
    }
    writer
        .batch
        .overlay
        .set(Totals::key(item), Some(&totals).filter(|totals| **totals != Totals::default()));
    writer.batch.touch(Topic::of(item));
    if totals.taken() != before.taken() {
        if let Some(schedule) = writer.schedule.as_mut().filter(|_| totals.taken() < before.taken())
        {
            schedule.wake(item);
        }
        let stock = Item::settings(writer.batch.tables(), item)?.stock;
        update_oversold(writer, item, (stock, before.taken()), (stock, totals.taken()));
    }
    Ok(())
}

fn update_ran_twice(
    writer: &mut Writer<'_, '_>,
    id: Uid,
    old: &RequestVersions,
    new: &RequestVersions,
) {
    let conflict = |versions: &RequestVersions| {
        let runs = versions.0.iter().filter(|request| request.ticket.is_some());
        let outcomes: Vec<_> = runs.map(|request| request.status).collect();
        let Request { item, user, .. } = versions.current().filter(|_| outcomes.len() > 1)?;
        Some((
            0,
            CartConflict::RanTwice {
                request: id,
                item: item.clone(),
                user: user.clone(),
                outcomes,
            },
        ))
    };
    let new = conflict(new);
    if conflict(old) != new {
        writer
            .set_conflict(Uid::derive(id.slot(), &[b"ran twice", &RequestVersions::key(id)]), new);
    }
}

/// The keys of the index rows that a request has, which hold nothing else.
fn index_rows(id: Uid, versions: &RequestVersions) -> Vec<Blob> {
    let ages = versions
        .0
        .iter()
        .filter(|request| request.can_be_forgotten())
        .map(|request| age_row(request.born, id));
    let mut keys: Vec<_> = ages.collect();
    if let Some(request) = versions.current() {
        keys.push(Table::ItemRequest.about(&request.item).place(request.born, id).done());
        keys.extend(Owned::rows(id, request));
        if !request.status.is_finished() {
            keys.push(Table::Unfinished.key().place(request.born, id).done());
        }
        if let Some(key) = request.ticket.as_ref().and_then(|ticket| ticket.key.as_ref()) {
            keys.push(Table::ClaimKey.key().name(key).place(request.born, id).done());
        }
    }
    keys
}

/// Lists a request that was stored before its user had an index.
pub(crate) fn backfill_owned(batch: &mut Batch<'_>, (key, value): &Row) -> Result<(), Damage> {
    let (id, versions) = (Parts::of(key).uid()?, RequestVersions::decode(value)?);
    for key in versions.current().into_iter().flat_map(|request| Owned::rows(id, request)) {
        batch.overlay.put(key, &());
    }
    Ok(())
}
