//! Setting an item's settings, and restocking it.

use super::decider::CartDecider;
use crate::cart::rows::{
    CartChange, Executor, Item, ItemSettings, Popularity, Rate, Restock, Totals, Units,
};
use crate::cart::view::ItemView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::precondition::Precondition;
use crate::value::{Name, Slot, Span, Uid};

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
    pub only_if: Precondition,
}

pub(crate) fn put_item(
    decider: &mut dyn CartDecider,
    item: &Name,
    patch: &ItemPatch,
) -> Result<ItemView, Error> {
    let held = Item::load(decider.tables(), item)?.map(|item| item.settings);
    if patch.only_if.is_set() {
        let view = held.map(|settings| item_view(decider, item, &settings)).transpose()?;
        patch.only_if.check(view.map(|view| view.tag()))?;
    }
    let old = held.unwrap_or_default();
    let settings = ItemSettings {
        stock: patch.stock.unwrap_or(old.stock),
        executor: patch.executor.unwrap_or(old.executor),
        popular: patch.popular.unwrap_or(old.popular),
        rate: patch.rate.unwrap_or(old.rate),
        max_queue: patch.max_queue.unwrap_or(old.max_queue),
        limit_per_user: patch.limit_per_user.unwrap_or(old.limit_per_user),
        hold: patch.hold.unwrap_or(old.hold),
    };
    check_stock(decider, item, old.stock, settings.stock.into())?;
    if held != Some(settings) {
        save_item(decider, item, settings)?;
    }
    item_view(decider, item, &settings)
}

pub(crate) fn restock(
    decider: &mut dyn CartDecider,
    item: &Name,
    quantity: i64,
    key: Option<&Name>,
) -> Result<ItemView, Error> {
    let old = Item::find(decider.tables(), item)?.settings;
    let id =
        key.map(|key| Uid::derive(Slot::of(item), &[b"restock", item.as_bytes(), key.as_bytes()]));
    if let Some(id) = id
        && let Some(done) = decider.tables().load::<Restock>(&Restock::key(id))?
    {
        if done.quantity != quantity {
            let detail = "this Idempotency-Key was used to restock another quantity";
            return Err(Refusal::new(Code::IdempotencyKeyReused, detail).into());
        }
        return item_view(decider, item, &old);
    }
    let stock =
        check_stock(decider, item, old.stock, i128::from(old.stock) + i128::from(quantity))?;
    let settings = ItemSettings { stock, ..old };
    save_item(decider, item, settings)?;
    if let Some(id) = id {
        decider.emit(CartChange::Restock(id, Restock { born: decider.stamp(), quantity }))?;
    }
    item_view(decider, item, &settings)
}

/// Raising the stock of an oversold item is allowed, even if it stays oversold.
fn check_stock(decider: &dyn CartDecider, item: &Name, old: u64, new: i128) -> Result<u64, Error> {
    let taken = Totals::load(decider.tables(), item)?.taken();
    if new < old.min(taken).into() {
        let detail =
            format!("`stock` would be {new}, below the {taken} units that are held or sold");
        return Err(Refusal::new(Code::StockInUse, detail).into());
    }
    let too_much =
        || Refusal::invalid(format!("`quantity` would take `stock` past {}", Units::MAX));
    Ok(u64::try_from(new).ok().filter(|new| *new <= Units::MAX).ok_or_else(too_much)?)
}

fn save_item(
    decider: &mut dyn CartDecider,
    name: &Name,
    settings: ItemSettings,
) -> Result<(), Damage> {
    let state = decider.state();
    let item = Item {
        settings,
        home: state.homes.current,
        stamp: decider.stamp(),
        seen: state.position(),
    };
    decider.emit(CartChange::Item(name.clone(), Box::new(item)))
}

fn item_view(
    decider: &dyn CartDecider,
    item: &Name,
    settings: &ItemSettings,
) -> Result<ItemView, Error> {
    Ok(ItemView::of(decider.tables(), &decider.state().homes, item, settings)?)
}
