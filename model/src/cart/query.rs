//! What a caller can ask about items, requests and carts. Either datacenter answers.

use super::rows::{HeldRow, Item, Lane, Place, Status, find_request, listed};
use super::view::{ItemView, Line, RequestView};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::shard::{Filled, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Listing, Name, PAGE_BYTES, Slot, Topic, Uid, User, Weight, is_probe};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub enum CartQuery {
    Item(Name),
    Items {
        lane: Option<Lane>,
        after: Option<Name>,
        limit: u16,
    },
    Request(Uid),
    /// Without `item`, only unfinished requests are listed.
    Requests {
        item: Option<Name>,
        status: Option<Status>,
        after: Option<Place>,
        limit: u16,
    },
    Cart {
        user: User,
        after: Option<Place>,
        limit: u16,
    },
}

impl CartQuery {
    pub(crate) fn subject(&self) -> Option<(Slot, Option<Topic>)> {
        match self {
            Self::Item(item) => Some((Slot::of(item), Some(Topic::of(item)))),
            Self::Request(id) => Some((id.slot(), Some(id.topic()))),
            Self::Requests { item: Some(item), .. } => Some((Slot::of(item), None)),
            Self::Items { .. } | Self::Requests { .. } | Self::Cart { .. } => None,
        }
    }
}

pub(crate) fn item(tables: &dyn Tables, item: &Name) -> Result<ItemView, Error> {
    let homes = ShardState::load(tables)?.homes;
    Ok(ItemView::of(tables, &homes, item, &Item::find(tables, item)?.settings)?)
}

pub(crate) fn items(
    tables: &dyn Tables,
    lane: Option<Lane>,
    after: Option<&Name>,
    limit: u16,
) -> Result<Listing<ItemView>, Damage> {
    let homes = ShardState::load(tables)?.homes;
    if lane == Some(Lane::Hot) && Filled::load(tables, Table::HotItem)? == Filled::All {
        let range = Table::HotItem.key().after(after, |key, item| key.last_name(item));
        let items = tables.rows(range, Order::Ascending).map(|row| {
            let name = Parts::of(&row?.0).last_name()?;
            ItemView::of(tables, &homes, &name, &Item::settings(tables, &name)?)
        });
        return Listing::take(items, limit);
    }
    let range = Table::Item.key().after(after, |key, item| key.last_name(item));
    let items = tables.decoded::<Item>(range, Order::Ascending).map(|row| {
        let (key, item) = row?;
        ItemView::of(tables, &homes, &Parts::of(&key).last_name()?, &item.settings)
    });
    let is_listed =
        |item: &ItemView| !is_probe(&item.item) && lane.is_none_or(|lane| item.lane == lane);
    let wanted = items.filter(|item| item.as_ref().map_or(true, is_listed));
    Listing::take(wanted, limit)
}

pub(crate) fn request(tables: &dyn Tables, id: Uid) -> Result<RequestView, Error> {
    Ok(RequestView::of(id, find_request(tables, id)?, &ShardState::load(tables)?.homes))
}

pub(crate) fn requests(
    tables: &dyn Tables,
    item: Option<&Name>,
    status: Option<Status>,
    after: Option<Place>,
    limit: u16,
) -> Result<Listing<RequestView>, Damage> {
    let homes = ShardState::load(tables)?.homes;
    let index = item.map_or(Table::Unfinished.key(), |item| Table::ItemRequest.about(item));
    let views = listed(tables, index, after)
        .map(|row| row.map(|(id, request)| RequestView::of(id, request, &homes)));
    let wanted = views.filter(
        |view| !matches!((view, status), (Ok(view), Some(status)) if view.status != status),
    );
    Listing::take_within(wanted, limit, PAGE_BYTES, RequestView::weight)
}

/// What a user holds: their cart.
pub(crate) fn lines(
    tables: &dyn Tables,
    user: &User,
    after: Option<Place>,
    limit: u16,
) -> Result<Listing<Line>, Damage> {
    let range =
        Table::Held.key().name(user).after(after, |key, place| key.place(place.born, place.id));
    Listing::take(
        tables.decoded::<HeldRow>(range, Order::Ascending).map(|row| Ok(row?.1.into())),
        limit,
    )
}
