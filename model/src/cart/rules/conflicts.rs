//! What a leader has to decide about a cart fact from another home, which could not see ours.

use super::decider::CartDecider;
use super::owner::erase_disagreement;
use super::supply::save_item;
use crate::cart::rows::{
    CartChange, Disagreement, Executor, Field, Item, OrderRow, Overwrite, Request, RequestVersions,
    Restock, Status, Version, is_forgotten,
};
use crate::damage::Damage;
use crate::tables::Table;
use crate::value::{Name, Uid};

/// Called with a cart fact from elsewhere, before it is applied.
pub(crate) fn detect_conflict(
    decider: &mut dyn CartDecider,
    change: &CartChange,
) -> Result<(), Damage> {
    match change {
        CartChange::Item(name, theirs, _) => detect_overwrite(decider, name, theirs),
        CartChange::Request(id, theirs, _) => {
            detect_disagreement(decider, *id, theirs)?;
            if theirs.user.is_empty() {
                erase_disagreement(decider, *id, theirs.born)?;
            }
            detect_erased_sale(decider, *id, theirs)
        }
        CartChange::Restock(id, theirs) => detect_doubled_restock(decider, *id, theirs),
        CartChange::Order(order, theirs) => pass_on_erasure(decider, order, theirs),
        _ => Ok(()),
    }
}

/// The peer erased a request without knowing that it was sold here. Its version can be forgotten and
/// the sale cannot, so the sale needs an erasure of its own.
fn detect_erased_sale(
    decider: &mut dyn CartDecider,
    id: Uid,
    theirs: &Request,
) -> Result<(), Damage> {
    if !theirs.user.is_empty() || !theirs.can_be_forgotten() {
        return Ok(());
    }
    let RequestVersions(ours) = RequestVersions::load(decider.tables(), id)?;
    let is_named_sale =
        |it: &Request| it.born == theirs.born && !it.can_be_forgotten() && !it.user.is_empty();
    let Some(sale) = ours.into_iter().find(is_named_sale) else { return Ok(()) };
    decider.emit(CartChange::Request(id, Box::new(sale.erased()), None))
}

/// Their erasure is about to take the name off our version too, which our own erasure then no longer
/// finds. They may have gone on to another attempt by the time ours reaches them, and would keep its name.
fn pass_on_erasure(
    decider: &mut dyn CartDecider,
    order: &Name,
    theirs: &OrderRow,
) -> Result<(), Damage> {
    if !theirs.is_erased() {
        return Ok(());
    }
    let is_another_version =
        |ours: &OrderRow| ours.attempt == theirs.attempt && ours.stamp != theirs.stamp;
    match OrderRow::load(decider.tables(), order)?.filter(is_another_version) {
        Some(ours) if !ours.is_erased() => {
            decider.emit(CartChange::Order(order.clone(), Box::new(ours.erased())))
        }
        _ => Ok(()),
    }
}

/// A caller who got no answer from the old home made the same restock in the new one.
fn detect_doubled_restock(
    decider: &mut dyn CartDecider,
    id: Uid,
    theirs: &Restock,
) -> Result<(), Damage> {
    let Some(ours) = decider.tables().load::<Restock>(&Restock::key(id))? else { return Ok(()) };
    let Some(name) = ours.item.as_ref().or(theirs.item.as_ref()) else { return Ok(()) };
    let earlier = if ours.born < theirs.born { &ours } else { theirs };
    if ours.born == theirs.born || is_forgotten(decider.tables(), decider.state(), earlier.born)? {
        return Ok(());
    }
    let held = Item::load(decider.tables(), name)?.unwrap_or_default();
    let mut item = held.clone();
    item.count_once(earlier.born, earlier.quantity);
    if item == held { Ok(()) } else { save_item(decider, name, &item, true) }
}

/// A home never moves a request from one outcome to the other, so the two come from two homes.
fn detect_disagreement(
    decider: &mut dyn CartDecider,
    id: Uid,
    theirs: &Request,
) -> Result<(), Damage> {
    let opposite = match (theirs.executor, theirs.status) {
        (Executor::External, Status::Succeeded) => Status::Failed,
        (Executor::External, Status::Failed) => Status::Succeeded,
        _ => return Ok(()),
    };
    let RequestVersions(ours) = RequestVersions::load(decider.tables(), id)?;
    let Some(Request { born, item, user, .. }) =
        ours.into_iter().find(|ours| ours.born == theirs.born && ours.status == opposite)
    else {
        return Ok(());
    };
    decider.emit(CartChange::Disagreement(Box::new(Disagreement { request: id, born, item, user })))
}

fn detect_overwrite(
    decider: &mut dyn CartDecider,
    name: &Name,
    theirs: &Item,
) -> Result<(), Damage> {
    let Some(ours) = Item::load(decider.tables(), name)? else { return Ok(()) };
    // Both set one field to different values, or one set the count while the other restocked.
    let fields = Field::ALL.iter().filter(|field| ours.differs_in(theirs, **field));
    let same_field = fields.filter_map(|field| ours.written(*field).zip(theirs.written(*field)));
    let we_counted =
        theirs.last_restocks().filter_map(|moved| Some((ours.written(Field::Count)?, moved)));
    let they_counted =
        ours.last_restocks().filter_map(|moved| Some((moved, theirs.written(Field::Count)?)));
    let clashes = same_field.chain(we_counted).chain(they_counted).filter(|(a, b)| a.crosses(*b));
    // Every later fact about the item carries both sides of a clash that has been merged.
    let knows = |item: &Item, version: &Version| item.versions().any(|held| held == *version);
    let clashes = clashes.filter(|(a, b)| !knows(theirs, a) && !knows(&ours, b));
    let by_rank = |(ours, theirs): (Version, Version)| {
        let (ours, theirs) = (ours.rank(), theirs.rank());
        (ours.min(theirs), ours.max(theirs), ours < theirs)
    };
    let Some((loser, winner, is_ours_lost)) = clashes.map(by_rank).max() else { return Ok(()) };
    let mut merged = ours.clone();
    merged.merge(theirs);
    let lost_stock = if is_ours_lost { &ours } else { theirs }.settings.stock;
    let overwrite = Overwrite {
        item: name.clone(),
        loser,
        winner,
        lost_stock,
        kept_stock: merged.settings.stock,
    };
    let held =
        decider.tables().load::<Overwrite>(&Table::Overwrite.key().uid(overwrite.id()).done())?;
    if held.is_none_or(|held| overwrite.outranks(&held)) {
        decider.emit(CartChange::Overwrite(Box::new(overwrite)))?;
    }
    Ok(())
}
