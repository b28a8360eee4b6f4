//! Two homes changed one row without knowing of each other, and the merge loses one change.

use super::decider::CartDecider;
use crate::cart::rows::{
    CartChange, Disagreement, Executor, Item, Overwrite, Request, RequestVersions, Status,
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
        CartChange::Item(name, theirs) => detect_overwrite(decider, name, theirs),
        CartChange::Request(id, theirs) => detect_disagreement(decider, *id, theirs),
        _ => Ok(()),
    }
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
    let (loser, winner) =
        if ours.rank() < theirs.rank() { (&ours, theirs) } else { (theirs, &ours) };
    if loser.home == winner.home
        || winner.seen.holds(loser.stamp)
        || loser.settings == winner.settings
    {
        return Ok(());
    }
    let (lost_stock, kept_stock) = (loser.settings.stock, winner.settings.stock);
    let overwrite = Overwrite {
        item: name.clone(),
        loser: loser.rank(),
        winner: winner.rank(),
        lost_stock,
        kept_stock,
    };
    let held =
        decider.tables().load::<Overwrite>(&Table::Overwrite.key().uid(overwrite.id()).done())?;
    if held.is_none_or(|held| overwrite.outranks(&held)) {
        decider.emit(CartChange::Overwrite(Box::new(overwrite)))?;
    }
    Ok(())
}
