//! What a caller can ask about items, requests and carts. Either datacenter answers.

use std::collections::BTreeMap;

use super::rows::{
    HeldRow, Item, Lane, Owned, Place, RequestVersions, Status, find_request, listed,
};
use super::view::{ItemView, Line, RequestView};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::Error;
use crate::shard::{Filled, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{
    Listing, Name, PAGE_BYTES, Slot, Timestamp, Topic, Uid, User, Weight, is_probe,
};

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
    /// All of a user's that are kept.
    UserRequests {
        user: User,
        after: Option<Place>,
        limit: u16,
    },
    Order(Name),
}

impl CartQuery {
    pub(crate) fn subject(&self) -> Option<(Slot, Option<Topic>)> {
        match self {
            Self::Item(item) => Some((Slot::of(item), Some(Topic::of(item)))),
            Self::Request(id) => Some((id.slot(), Some(id.topic()))),
            Self::Requests { item: Some(item), .. } => Some((Slot::of(item), None)),
            Self::Order(order) => Some((Slot::of(order), None)),
            Self::Items { .. }
            | Self::Requests { .. }
            | Self::Cart { .. }
            | Self::UserRequests { .. } => None,
        }
    }
}

pub(crate) fn item(tables: &dyn Tables, item: &Name) -> Result<ItemView, Error> {
    let homes = ShardState::load(tables)?.homes;
    Ok(ItemView::of(tables, &homes, item, Item::find(tables, item)?)?)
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
            ItemView::of(tables, &homes, &name, Item::load(tables, &name)?.unwrap_or_default())
        });
        return Listing::take_within(items, limit, PAGE_BYTES, Weight::weight);
    }
    let range = Table::Item.key().after(after, |key, item| key.last_name(item));
    let items = tables.decoded::<Item>(range, Order::Ascending);
    let items =
        items.filter(|row| !matches!(row, Ok((_, item)) if item.settings.is_deleted)).map(|row| {
            let (key, item) = row?;
            ItemView::of(tables, &homes, &Parts::of(&key).last_name()?, item)
        });
    let is_listed =
        |item: &ItemView| !is_probe(&item.item) && lane.is_none_or(|lane| item.lane == lane);
    let wanted = items.filter(|item| item.as_ref().map_or(true, is_listed));
    Listing::take_within(wanted, limit, PAGE_BYTES, Weight::weight)
}

pub(crate) fn request(tables: &dyn Tables, id: Uid, now: Timestamp) -> Result<RequestView, Error> {
    Ok(RequestView::in_queue(
        tables,
        &ShardState::load(tables)?.homes,
        id,
        find_request(tables, id)?,
        now,
    )?)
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

pub(crate) fn user_requests(
    tables: &dyn Tables,
    user: &User,
    after: Option<Place>,
    limit: u16,
    now: Timestamp,
) -> Result<Listing<RequestView>, Damage> {
    let state = ShardState::load(tables)?;
    let view = |row: Result<_, _>| {
        row.and_then(|(id, request)| RequestView::in_queue(tables, &state.homes, id, request, now))
    };
    if Filled::is_whole(tables, &state, Table::Owned)? {
        let views = listed(tables, Owned::Request.by(user), after).map(view);
        return Listing::take_within(views, limit, PAGE_BYTES, Weight::weight);
    }
    let mut theirs = BTreeMap::new();
    for row in tables.decoded::<RequestVersions>(Table::Request.key().all(), Order::Ascending) {
        let (key, versions) = row?;
        let id = Parts::of(&key).uid()?;
        let request = versions.current().filter(|request| request.user == *user);
        theirs.extend(request.map(|request| (Place { born: request.born, id }, request.clone())));
    }
    let rest = theirs.into_iter().filter(|(place, _)| Some(*place) > after);
    let views = rest.map(|(place, request)| view(Ok((place.id, request))));
    Listing::take_within(views, limit, PAGE_BYTES, Weight::weight)
}
