//! Keeping `stock` events true when two homes' histories of an item merge.
//!
//! A fact announces the stock that its own home had. After a merge the last event must still be right.

use std::collections::BTreeMap;

use super::decider::CartDecider;
use super::supply::save_item;
use crate::cart::rows::{CartChange, Item};
use crate::damage::Damage;
use crate::shard::Role;
use crate::value::Name;

/// The stock that followers last heard of, for each item that a run of facts from elsewhere is about.
#[derive(Default)]
pub(crate) struct StockNews(BTreeMap<Name, u64>);

impl StockNews {
    /// Called with a fact before it is applied.
    pub fn hear(&mut self, decider: &dyn CartDecider, change: &CartChange) -> Result<(), Damage> {
        let CartChange::Item(name, theirs, tells_stock) = change else { return Ok(()) };
        if *tells_stock {
            self.0.insert(name.clone(), theirs.settings.stock);
        } else if decider.state().role(decider.policy()) == Role::Decides
            && let Some(ours) = Item::load(decider.tables(), name)?
        {
            // A reseed announces nothing, and may bring what an earlier home did.
            self.0.entry(name.clone()).or_insert(ours.settings.stock);
        }
        Ok(())
    }

    /// Announces each stock that came out otherwise.
    pub fn correct(self, decider: &mut dyn CartDecider) -> Result<(), Damage> {
        for (name, heard) in self.0 {
            let item = Item::load(decider.tables(), &name)?;
            if let Some(item) = item.filter(|item| item.settings.stock != heard) {
                save_item(decider, &name, &item, true)?;
            }
        }
        Ok(())
    }
}
