//! Two homes changed one item without knowing of each other, and one change was lost.

use crate::cart::apply::CartChange;
use crate::cart::rows::Item;
use crate::codec::{Archive, Codec, Decode, Encode};
use crate::conflict::ConflictKind;
use crate::engine::{Change, Decider, Ledger};
use crate::error::Damage;
use crate::shard::Home;
use crate::tables::key::Table;
use crate::value::{Name, Slot, Stamp, Uid};

/// Merges by its maximum, which is the losing home's last word on the item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Overwrite {
    item: Name,
    loser: (Home, Stamp),
    winner: (Home, Stamp),
    lost_stock: u64,
    kept_stock: u64,
}

impl Overwrite {
    pub(crate) fn id(&self) -> Uid {
        Uid::derive(
            Slot::of(&self.item),
            &[b"overwritten", self.item.as_bytes(), &self.loser.0.encode()],
        )
    }
}

impl Ledger<'_> {
    pub(crate) fn merge_overwrite(&mut self, overwrite: Overwrite) -> Result<(), Damage> {
        let (id, key) = (overwrite.id(), Table::Overwrite.key().uid(overwrite.id()).done());
        if self.tables().load::<Overwrite>(&key)?.is_none_or(|held| held < overwrite) {
            self.overlay.put(key, &overwrite);
            let Overwrite { item, lost_stock, kept_stock, loser: (_, stamp), .. } = overwrite;
            self.set_conflict(
                id,
                Some((stamp.0, ConflictKind::StockOverwritten { item, lost_stock, kept_stock })),
            );
        }
        Ok(())
    }
}

impl Decider<'_> {
    /// Called with a cart fact from elsewhere, before it is applied.
    pub(crate) fn meet(&mut self, change: &CartChange) -> Result<(), Damage> {
        let CartChange::Item(name, theirs) = change else { return Ok(()) };
        let Some(ours) = Item::load(self.tables(), name)? else { return Ok(()) };
        let (loser, winner) =
            if ours.rank() < theirs.rank() { (&ours, &**theirs) } else { (&**theirs, &ours) };
        if loser.home == winner.home
            || winner.seen.holds(loser.stamp)
            || loser.terms == winner.terms
        {
            return Ok(());
        }
        let (lost_stock, kept_stock) = (loser.terms.stock, winner.terms.stock);
        let overwrite = Overwrite {
            item: name.clone(),
            loser: loser.rank(),
            winner: winner.rank(),
            lost_stock,
            kept_stock,
        };
        let held =
            self.tables().load::<Overwrite>(&Table::Overwrite.key().uid(overwrite.id()).done())?;
        if held.is_none_or(|held| held < overwrite) {
            self.emit(Change::Cart(CartChange::Overwrite(Box::new(overwrite))))?;
        }
        Ok(())
    }
}
