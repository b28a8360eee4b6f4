//! Changing a request's row, and keeping totals, indexes and conflicts in step.

use super::item::update_oversold;
use super::writer::Writer;
use crate::cart::rows::{
    CartConflict, Disagreement, Executor, HeldRow, Item, Request, RequestVersions, Status, Totals,
    age_row, is_forgotten, taken_row,
};
use crate::damage::Damage;
use crate::tables::{Blob, Table};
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
    change_request(writer, id, held, |versions| versions.merge(request))
}

pub(crate) fn merge_disagreement(
    writer: &mut Writer<'_, '_>,
    disagreement: Disagreement,
) -> Result<(), Damage> {
    let (id, key) = (disagreement.conflict_id(), disagreement.key());
    let held = writer.batch.tables().load::<Disagreement>(&key)?;
    if held.is_none_or(|held| held.born < disagreement.born) {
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
    update_totals(writer, old, new)?;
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
            (new.born, new.item.clone(), new.quantity, new.due);
        writer
            .batch
            .overlay
            .put(key(new), &HeldRow { request: id, born, item, quantity, expires_at });
    }
}

fn update_totals(
    writer: &mut Writer<'_, '_>,
    old: Option<&Request>,
    new: Option<&Request>,
) -> Result<(), Damage> {
    let Some(Request { item, user, .. }) = new.or(old) else { return Ok(()) };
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
        let key = taken_row(item, user);
        let theirs =
            writer.batch.tables().load_or_default::<u64>(&key)? + new.map_or(0, Request::taken);
        let theirs = theirs.saturating_sub(old.map_or(0, Request::taken));
        writer.batch.overlay.set(key, Some(&theirs).filter(|theirs| **theirs > 0));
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
        if !request.status.is_finished() {
            keys.push(Table::Unfinished.key().place(request.born, id).done());
        }
        if let Some(key) = request.ticket.as_ref().and_then(|ticket| ticket.key.as_ref()) {
            keys.push(Table::ClaimKey.key().name(key).place(request.born, id).done());
        }
    }
    keys
}
