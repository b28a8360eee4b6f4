//! The facts and rows about carts, as format 1 stored them.

use crate::cart::{
    self, Executor, Field, Hold, Lane, Overwrite, Popularity, Rate, Status, Ticket, Version,
};
use crate::codec::{Archive, Decode};
use crate::shard::Home;
use crate::value::{Json, Latest, Name, Position, Span, Stamp, Timestamp, Uid, User};

#[derive(Archive, Decode)]
pub enum CartChange {
    Item(Name, Box<Item>),
    Rush(Name, Latest<bool>),
    Request(Uid, Box<Request>),
    Restock(Uid, Restock),
    Overwrite(Box<Overwrite>),
}

#[derive(Archive, Decode)]
pub struct Item {
    settings: ItemSettings,
    home: Home,
    stamp: Stamp,
    seen: Position,
}

#[derive(Archive, Decode)]
struct ItemSettings {
    stock: u64,
    executor: Executor,
    popular: Popularity,
    rate: Option<Rate>,
    max_queue: u64,
    limit_per_user: Option<u64>,
    hold: Span,
}

#[derive(Archive, Decode)]
pub struct Request {
    born: Stamp,
    user: User,
    item: Name,
    quantity: u64,
    executor: Executor,
    lane: Lane,
    meta: Option<Json>,
    created_at: Timestamp,
    status: Status,
    hold: Option<Hold>,
    due: Timestamp,
    requested_at: Option<Timestamp>,
    finished_at: Option<Timestamp>,
    ticket: Option<Ticket>,
    reason: Option<Name>,
    result: Option<Json>,
    home: Home,
    stamp: Stamp,
}

#[derive(Archive, Decode)]
pub(crate) struct RequestVersions(Vec<Request>);

#[derive(Archive, Decode)]
pub struct Restock {
    born: Stamp,
    quantity: i64,
}

#[derive(Archive, Decode)]
pub(crate) struct Totals {
    held: u64,
    sold: u64,
    queued: Vec<(Option<Home>, u64)>,
}

#[derive(Archive, Decode)]
pub(crate) struct HeldRow {
    request: Uid,
    born: Stamp,
    item: Name,
    quantity: u64,
    expires_at: Timestamp,
}

impl From<CartChange> for cart::CartChange {
    fn from(old: CartChange) -> Self {
        match old {
            CartChange::Item(name, item) => Self::Item(name, Box::new((*item).into()), false),
            CartChange::Rush(item, rush) => Self::Rush(item, rush),
            CartChange::Request(id, request) => {
                Self::Request(id, Box::new((*request).into()), None)
            }
            CartChange::Restock(id, restock) => Self::Restock(id, restock.into()),
            CartChange::Overwrite(overwrite) => Self::Overwrite(overwrite),
        }
    }
}

/// A row won whole, which is what writing every field does. Its restocks are already in its stock.
impl From<Item> for cart::Item {
    fn from(Item { settings, home, stamp, seen }: Item) -> Self {
        let ItemSettings { stock, executor, popular, rate, max_queue, limit_per_user, hold } =
            settings;
        let settings = cart::ItemSettings {
            stock,
            executor,
            popular,
            rate,
            max_queue,
            limit_per_user,
            hold,
            ..Default::default()
        };
        let fields = [
            Field::Count,
            Field::Executor,
            Field::Popular,
            Field::Rate,
            Field::MaxQueue,
            Field::LimitPerUser,
            Field::Hold,
        ];
        Self::default().with(settings, None, &fields, Version { home, stamp, seen })
    }
}

/// Nothing told of shipping, so a sale counts as shipped.
impl From<Request> for cart::Request {
    fn from(old: Request) -> Self {
        let request = Self {
            born: old.born,
            user: old.user,
            item: old.item,
            quantity: old.quantity,
            executor: old.executor,
            lane: old.lane,
            meta: old.meta,
            created_at: old.created_at,
            status: old.status,
            hold: old.hold,
            due: old.due,
            requested_at: old.requested_at,
            finished_at: old.finished_at,
            ticket: old.ticket,
            reason: old.reason,
            result: old.result,
            details: None,
            home: old.home,
            stamp: old.stamp,
        };
        let returned = match old.hold {
            Some(Hold::Sold) => 0,
            Some(Hold::Returned) => old.quantity,
            _ => return request,
        };
        request.with_details(|it| {
            (it.shipped, it.returned, it.returned_shipped) = (old.quantity, returned, returned)
        })
    }
}

impl From<RequestVersions> for cart::RequestVersions {
    fn from(old: RequestVersions) -> Self {
        Self(old.0.into_iter().map(Into::into).collect())
    }
}

impl From<Restock> for cart::Restock {
    fn from(Restock { born, quantity }: Restock) -> Self {
        Self { born, quantity, item: None }
    }
}

impl From<Totals> for cart::Totals {
    fn from(Totals { held, sold, queued }: Totals) -> Self {
        Self { held, sold, shipped: sold, queued }
    }
}

impl From<HeldRow> for cart::HeldRow {
    fn from(HeldRow { request, born, item, quantity, expires_at }: HeldRow) -> Self {
        Self { request, born, item, quantity, expires_at, order: None }
    }
}
