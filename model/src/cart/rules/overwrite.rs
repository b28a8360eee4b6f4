//! Two homes changed one item without knowing of each other, and one change was lost.

use super::decider::CartDecider;
use crate::cart::rows::{CartChange, Item, Overwrite};
use crate::damage::Damage;
use crate::tables::Table;

/// Called with a cart fact from elsewhere, before it is applied.
pub(crate) fn detect_overwrite(
    decider: &mut dyn CartDecider,
    change: &CartChange,
) -> Result<(), Damage> {
    let CartChange::Item(name, theirs) = change else { return Ok(()) };
    let Some(ours) = Item::load(decider.tables(), name)? else { return Ok(()) };
    let (loser, winner) =
        if ours.rank() < theirs.rank() { (&ours, &**theirs) } else { (&**theirs, &ours) };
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
