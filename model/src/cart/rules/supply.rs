//! Setting an item's terms and stock, restocking it, and deleting it.

use super::decider::{CartDecider, is_repeat, remember, version};
use super::reorder::changes_order;
use crate::cart::rows::{
    CartChange, Early, Executor, Field, Item, ItemSettings, Popularity, Rate, Totals, Units,
    WhenSoldOut,
};
use crate::cart::view::ItemView;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::precondition::Precondition;
use crate::value::{Json, Name, Slot, Span, Timestamp, Uid};

/// Only what is given changes; `Some(None)` clears.
#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct ItemPatch {
    pub stock: Option<u64>,
    /// A warehouse's count, in place of `stock`. It is taken even if it falls short of what is held and sold.
    pub on_hand: Option<u64>,
    pub executor: Option<Executor>,
    pub popular: Option<Popularity>,
    pub rate: Option<Option<Rate>>,
    pub max_queue: Option<u64>,
    pub limit_per_user: Option<Option<u64>>,
    pub hold: Option<Span>,
    pub meta: Option<Option<Json>>,
    pub opens_at: Option<Option<Timestamp>>,
    pub early: Option<Early>,
    pub max_queue_per_user: Option<Option<u64>>,
    pub when_sold_out: Option<WhenSoldOut>,
    pub only_if: Precondition,
}

impl ItemPatch {
    fn over(&self, old: &ItemSettings, stock: u64, now: Timestamp) -> ItemSettings {
        ItemSettings {
            stock,
            executor: self.executor.unwrap_or(old.executor),
            popular: self.popular.unwrap_or(old.popular),
            rate: self.rate.unwrap_or(old.rate),
            max_queue: self.max_queue.unwrap_or(old.max_queue),
            limit_per_user: self.limit_per_user.unwrap_or(old.limit_per_user),
            hold: self.hold.unwrap_or(old.hold),
            opens_at: self.opens_at.unwrap_or(old.opens_at),
            starts_at: match self.opens_at {
                Some(Some(opening)) if opening > now => opening,
                Some(_) => old.starts_at.min(now),
                None => old.starts_at,
            },
            early: self.early.unwrap_or(old.early),
            max_queue_per_user: self.max_queue_per_user.unwrap_or(old.max_queue_per_user),
            when_sold_out: self.when_sold_out.unwrap_or(old.when_sold_out),
            is_deleted: false,
        }
    }
}

/// Also returns whether the item's queue is to be [reordered](super::reorder_step).
pub(crate) fn put_item(
    decider: &mut dyn CartDecider,
    name: &Name,
    patch: &ItemPatch,
) -> Result<(ItemView, bool), Error> {
    let held = Item::load(decider.tables(), name)?;
    if patch.only_if.is_set() {
        let existing = held.clone().filter(|item| !item.settings.is_deleted);
        let view = existing.map(|item| item_view(decider, name, item)).transpose()?;
        patch.only_if.check(view.map(|view| view.tag()))?;
    }
    let old = held.clone().unwrap_or_default();
    let stock = match patch.on_hand {
        Some(count) => {
            within_range((count + Totals::load(decider.tables(), name)?.shipped).into())?
        }
        None => check_stock(
            decider,
            name,
            old.settings.stock,
            patch.stock.unwrap_or(old.settings.stock).into(),
        )?,
    };
    let settings = patch.over(&old.settings, stock, decider.now());
    let meta = patch.meta.clone().unwrap_or_else(|| old.meta.clone());
    let new = change_item(decider, &old, settings, meta);
    if held.as_ref() != Some(&new) {
        save_item(decider, name, &new, new.settings.stock != old.settings.stock)?;
    }
    Ok((item_view(decider, name, new)?, changes_order(&old.settings, &settings, decider.now())))
}

/// Writes only the fields that change, so that the other home's changes to the rest can stand.
fn change_item(
    decider: &dyn CartDecider,
    old: &Item,
    settings: ItemSettings,
    meta: Option<Json>,
) -> Item {
    let all = old.with(settings, meta.clone(), Field::ALL, version(decider));
    let is_changed = |field: &Field| match field {
        Field::Count => settings.stock != old.settings.stock,
        _ => all.differs_in(old, *field),
    };
    let fields: Vec<_> = Field::ALL.iter().copied().filter(is_changed).collect();
    old.with(settings, meta, &fields, version(decider))
}

pub(crate) fn delete_item(decider: &mut dyn CartDecider, name: &Name) -> Result<(), Error> {
    let old = Item::load(decider.tables(), name)?.ok_or_else(|| Item::not_found(name))?;
    let totals = Totals::load(decider.tables(), name)?;
    let (held, queued) = (totals.held, totals.queued(&decider.state().homes));
    if held + queued > 0 {
        let detail = format!("{name:?} has {held} units held and {queued} requests queued");
        return Err(Refusal::new(Code::StockInUse, detail).into());
    }
    if !old.settings.is_deleted {
        let new = change_item(
            decider,
            &old,
            ItemSettings { is_deleted: true, ..old.settings },
            old.meta.clone(),
        );
        save_item(decider, name, &new, false)?;
    }
    Ok(())
}

pub(crate) fn restock(
    decider: &mut dyn CartDecider,
    name: &Name,
    quantity: i64,
    key: Option<&Name>,
) -> Result<ItemView, Error> {
    let item = Item::find(decider.tables(), name)?;
    let id =
        key.map(|key| Uid::derive(Slot::of(name), &[b"restock", name.as_bytes(), key.as_bytes()]));
    if is_repeat(decider, id, quantity)? {
        return item_view(decider, name, item);
    }
    check_stock(
        decider,
        name,
        item.settings.stock,
        i128::from(item.settings.stock) + i128::from(quantity),
    )?;
    let item = add_stock(decider, name, item, quantity, id)?;
    item_view(decider, name, item)
}

/// If the other home of a forced failover does this under the same `id`, it counts once.
pub(super) fn add_stock(
    decider: &mut dyn CartDecider,
    name: &Name,
    mut item: Item,
    quantity: i64,
    id: Option<Uid>,
) -> Result<Item, Damage> {
    item.restock(quantity, version(decider));
    save_item(decider, name, &item, quantity != 0)?;
    remember(decider, id, quantity, Some(name))?;
    Ok(item)
}

/// Raising the stock of an oversold item is allowed, even if it stays oversold.
fn check_stock(decider: &dyn CartDecider, item: &Name, old: u64, new: i128) -> Result<u64, Error> {
    let taken = Totals::load(decider.tables(), item)?.taken();
    if new < old.min(taken).into() {
        let detail =
            format!("`stock` would be {new}, below the {taken} units that are held or sold");
        return Err(Refusal::new(Code::StockInUse, detail).into());
    }
    Ok(if new == i128::from(old) { old } else { within_range(new)? })
}

fn within_range(stock: i128) -> Result<u64, Refusal> {
    let too_much = || {
        Refusal::invalid(format!("this `quantity` or count would take `stock` past {}", Units::MAX))
    };
    u64::try_from(stock).ok().filter(|stock| *stock <= Units::MAX).ok_or_else(too_much)
}

pub(super) fn save_item(
    decider: &mut dyn CartDecider,
    name: &Name,
    item: &Item,
    tells_stock: bool,
) -> Result<(), Damage> {
    decider.emit(CartChange::Item(name.clone(), Box::new(item.clone()), tells_stock))
}

fn item_view(decider: &dyn CartDecider, name: &Name, item: Item) -> Result<ItemView, Error> {
    Ok(ItemView::of(decider.tables(), &decider.state().homes, name, item)?)
}
