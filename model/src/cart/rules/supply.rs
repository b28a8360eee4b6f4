//! Setting an item's terms, and restocking it.

use crate::cart::apply::{CartChange, age_row};
use crate::cart::rows::{Executor, Item, Popularity, Rate, Terms, Totals, Units};
use crate::cart::view::ItemView;
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Decider, Ledger, Reply};
use crate::error::{Code, Damage, Error, Refusal};
use crate::tables::Blob;
use crate::tables::key::Table;
use crate::value::{Name, Slot, Span, Stamp, Uid};

/// Only what is given changes; `Some(None)` clears.
#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct ItemPatch {
    pub stock: Option<u64>,
    pub executor: Option<Executor>,
    pub popular: Option<Popularity>,
    pub rate: Option<Option<Rate>>,
    pub max_queue: Option<u64>,
    pub limit_per_user: Option<Option<u64>>,
    pub hold: Option<Span>,
}

/// The memory of a keyed restock, so that it is added once. The later wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Restock {
    pub(crate) born: Stamp,
    quantity: i64,
}

impl Restock {
    pub(crate) fn key(id: Uid) -> Blob {
        Table::Restock.key().uid(id).done()
    }
}

impl Ledger<'_> {
    pub(crate) fn merge_restock(&mut self, id: Uid, restock: Restock) -> Result<(), Damage> {
        let held: Option<Restock> = self.tables().load(&Restock::key(id))?;
        if restock.born > self.state.watermark && held < Some(restock) {
            held.inspect(|held| self.overlay.delete(age_row(held.born, id)));
            self.overlay.put(age_row(restock.born, id), &());
            self.overlay.put(Restock::key(id), &restock);
        }
        Ok(())
    }
}

impl Decider<'_> {
    pub(crate) fn put_item(&mut self, item: &Name, patch: &ItemPatch) -> Result<Reply, Error> {
        let held = Item::load(self.tables(), item)?.map(|item| item.terms);
        let old = held.unwrap_or_default();
        let terms = Terms {
            stock: patch.stock.unwrap_or(old.stock),
            executor: patch.executor.unwrap_or(old.executor),
            popular: patch.popular.unwrap_or(old.popular),
            rate: patch.rate.unwrap_or(old.rate),
            max_queue: patch.max_queue.unwrap_or(old.max_queue),
            limit_per_user: patch.limit_per_user.unwrap_or(old.limit_per_user),
            hold: patch.hold.unwrap_or(old.hold),
        };
        self.check_stock(item, old.stock, terms.stock.into())?;
        if held != Some(terms) {
            self.save_item(item, terms)?;
        }
        self.item_reply(item, &terms)
    }

    pub(crate) fn restock(
        &mut self,
        item: &Name,
        quantity: i64,
        key: Option<&Name>,
    ) -> Result<Reply, Error> {
        let old = Item::find(self.tables(), item)?.terms;
        let id = key
            .map(|key| Uid::derive(Slot::of(item), &[b"restock", item.as_bytes(), key.as_bytes()]));
        if let Some(id) = id
            && let Some(done) = self.tables().load::<Restock>(&Restock::key(id))?
        {
            if done.quantity != quantity {
                let detail = "this Idempotency-Key was used to restock another quantity";
                return Err(Refusal::new(Code::IdempotencyKeyReused, detail).into());
            }
            return self.item_reply(item, &old);
        }
        let stock =
            self.check_stock(item, old.stock, i128::from(old.stock) + i128::from(quantity))?;
        let terms = Terms { stock, ..old };
        self.save_item(item, terms)?;
        if let Some(id) = id {
            self.emit(Change::Cart(CartChange::Restock(
                id,
                Restock { born: self.stamp(), quantity },
            )))?;
        }
        self.item_reply(item, &terms)
    }

    /// Raising the stock of an oversold item is allowed, even if it stays oversold.
    fn check_stock(&self, item: &Name, old: u64, new: i128) -> Result<u64, Error> {
        let taken = Totals::load(self.tables(), item)?.taken();
        if new < old.min(taken).into() {
            let detail =
                format!("`stock` would be {new}, below the {taken} units that are held or sold");
            return Err(Refusal::new(Code::StockInUse, detail).into());
        }
        let too_much =
            || Refusal::invalid(format!("`quantity` would take `stock` past {}", Units::MAX));
        Ok(u64::try_from(new).ok().filter(|new| *new <= Units::MAX).ok_or_else(too_much)?)
    }

    fn save_item(&mut self, name: &Name, terms: Terms) -> Result<(), Damage> {
        let state = self.state();
        let item =
            Item { terms, home: state.homes.current, stamp: self.stamp(), seen: state.position() };
        self.emit(Change::Cart(CartChange::Item(name.clone(), Box::new(item))))
    }

    fn item_reply(&self, item: &Name, terms: &Terms) -> Result<Reply, Error> {
        Ok(Reply::Item(ItemView::of(self.tables(), &self.state().homes, item, terms)?))
    }
}
