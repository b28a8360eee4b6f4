//! What a caller can ask about items, requests and carts. Either datacenter answers.

use super::rows::{Item, Lane, Request, Status, find_request, load_request};
use super::view::{ItemView, Line, RequestView};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Listing, Reply};
use crate::error::{Damage, Error};
use crate::shard::ShardState;
use crate::tables::key::{Key, Parts, Table};
use crate::tables::{Order, Tables};
use crate::value::{Name, Slot, Stamp, Topic, Uid, User};

/// A request's place in a list, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct Place {
    pub born: Stamp,
    pub id: Uid,
}

impl Place {
    pub(crate) fn ending(key: &[u8]) -> Result<Self, Damage> {
        let mut parts = Parts::tail(key, 8 + 16);
        Ok(Self { born: Stamp(parts.number()?), id: parts.uid()? })
    }
}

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

/// The requests that an index lists under `prefix`.
pub(crate) fn listed(
    tables: &dyn Tables,
    prefix: Key,
    after: Option<Place>,
) -> impl Iterator<Item = Result<(Uid, Request), Damage>> {
    let rows = tables
        .rows(prefix.after(after, |key, place| key.place(place.born, place.id)), Order::Ascending);
    rows.map(|row| {
        let Place { id, .. } = Place::ending(&row?.0)?;
        Ok((id, load_request(tables, id)?.ok_or(Damage::Malformed("index of requests"))?))
    })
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

    pub(crate) fn answer(&self, tables: &dyn Tables) -> Result<Reply, Error> {
        let homes = ShardState::load(tables)?.homes;
        Ok(match self {
            Self::Item(item) => {
                Reply::Item(ItemView::of(tables, &homes, item, &Item::find(tables, item)?.terms)?)
            }
            Self::Request(id) => {
                Reply::Request(RequestView::of(*id, find_request(tables, *id)?, &homes))
            }
            Self::Items { lane, after, limit } => {
                let range =
                    Table::Item.key().after(after.as_ref(), |key, item| key.last_name(item));
                let items = tables.decoded::<Item>(range, Order::Ascending).map(|row| {
                    let (key, item) = row?;
                    ItemView::of(tables, &homes, &Parts::of(&key).last_name()?, &item.terms)
                });
                let wanted = items.filter(
                    |item| !matches!((item, lane), (Ok(item), Some(lane)) if item.lane != *lane),
                );
                Reply::Items(Listing::take(wanted, *limit)?)
            }
            Self::Requests { item, status, after, limit } => {
                let index = item
                    .as_ref()
                    .map_or(Table::Unfinished.key(), |item| Table::ItemRequest.about(item));
                let views = listed(tables, index, *after)
                    .map(|row| row.map(|(id, request)| RequestView::of(id, request, &homes)));
                let wanted = views.filter(|view| !matches!((view, status), (Ok(view), Some(status)) if view.status != *status));
                Reply::Requests(Listing::take(wanted, *limit)?)
            }
            Self::Cart { user, after, limit } => {
                let range = Table::Held
                    .key()
                    .name(user)
                    .after(*after, |key, place| key.place(place.born, place.id));
                let lines = tables
                    .decoded::<Line>(range, Order::Ascending)
                    .map(|row| row.map(|(_, line)| line));
                Reply::Cart(Listing::take(lines, *limit)?)
            }
        })
    }
}
