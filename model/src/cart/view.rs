//! Items and requests as callers see them.

use schemars::JsonSchema;
use serde::Serialize;

use super::rows::{
    Early, Executor, HeldRow, Hold, Item, Lane, Popularity, Rate, Request, Status, Ticket, Totals,
    WhenSoldOut, queue,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::precondition::ETag;
use crate::shard::Homes;
use crate::tables::Tables;
use crate::value::{Json, Name, Span, Stamp, Timestamp, Uid, User, Weight};

/// Something on sale: its terms, its stock and its queue.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Item")]
pub struct ItemView {
    /// Its name.
    pub item: Name,
    /// Who runs its requests.
    pub executor: Executor,
    /// All that was ever supplied.
    pub stock: u64,
    /// What can still be taken: `stock` less `held` and `sold`.
    pub available: u64,
    /// In carts, until checkout, release or expiry.
    pub held: u64,
    /// Less what was returned.
    pub sold: u64,
    /// The sold units that are out of the building.
    pub shipped: u64,
    /// `stock` less `shipped`: what a warehouse would count.
    pub on_hand: u64,
    /// Held or sold beyond `stock`, after a short count or a forced failover.
    pub oversold: u64,
    /// Requests that wait to start.
    pub queued: u64,
    /// Whether its requests use the `hot` lane.
    pub popular: Popularity,
    /// The lane that a new request would take.
    pub lane: Lane,
    /// Requests started a second; null is on demand.
    pub rate: Option<Rate>,
    /// With this many queued, a further request gets 429.
    pub max_queue: u64,
    /// The most that one user may hold and have bought; null for no limit.
    pub limit_per_user: Option<u64>,
    /// How long a new hold lasts.
    pub hold_seconds: Span,
    /// Before this, no request starts.
    pub opens_at: Option<Timestamp>,
    /// What becomes of requests that come before `opens_at`.
    pub early: Early,
    /// With this many of theirs queued, a user's further request gets 429.
    pub max_queue_per_user: Option<u64>,
    /// What becomes of queued requests once nothing is available.
    pub when_sold_out: WhenSoldOut,
    /// Your own data.
    pub meta: Option<Json>,
}

impl Weight for ItemView {
    fn weight(&self) -> usize {
        self.meta.weight()
    }
}

impl ItemView {
    /// It follows what callers set, and not what buyers do.
    pub fn tag(&self) -> ETag {
        // Every field is named, so that a new one has to be put on one side.
        let Self {
            stock,
            executor,
            popular,
            rate,
            max_queue,
            limit_per_user,
            hold_seconds,
            opens_at,
            early,
            max_queue_per_user,
            when_sold_out,
            meta,
            shipped,
            on_hand: _,
            item: _,
            available: _,
            held: _,
            sold: _,
            oversold: _,
            queued: _,
            lane: _,
        } = self;
        let terms = (executor, popular, rate, max_queue, limit_per_user, hold_seconds, meta);
        ETag::of(&(stock, shipped, terms, (opens_at, early, max_queue_per_user, when_sold_out)))
    }

    pub(crate) fn of(
        tables: &dyn Tables,
        homes: &Homes,
        item: &Name,
        row: Item,
    ) -> Result<Self, Damage> {
        let (settings, meta) = (row.settings, row.meta);
        let totals = Totals::load(tables, item)?;
        Ok(Self {
            item: item.clone(),
            executor: settings.executor,
            stock: settings.stock,
            available: settings.stock.saturating_sub(totals.taken()),
            held: totals.held,
            sold: totals.sold,
            shipped: totals.shipped,
            on_hand: settings.stock.saturating_sub(totals.shipped),
            oversold: totals.taken().saturating_sub(settings.stock),
            queued: totals.queued(homes),
            popular: settings.popular,
            lane: settings.lane(tables, item)?,
            rate: settings.rate,
            max_queue: settings.max_queue,
            limit_per_user: settings.limit_per_user,
            hold_seconds: settings.hold,
            opens_at: settings.opens_at,
            early: settings.early,
            max_queue_per_user: settings.max_queue_per_user,
            when_sold_out: settings.when_sold_out,
            meta,
        })
    }
}

/// A user's request for an item, which runs at most once.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Request")]
pub struct RequestView {
    /// It follows from the user, the item and the `Idempotency-Key`, if there was one.
    pub id: Uid,
    #[serde(skip)]
    pub born: Stamp,
    /// Null once they are erased.
    pub user: Option<User>,
    /// What it asks for.
    pub item: Name,
    /// How many units.
    pub quantity: u64,
    /// The lane that it came in with.
    pub lane: Lane,
    /// How far it has come.
    pub status: Status,
    /// When it was made.
    pub created_at: Timestamp,
    /// Your own data, as it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meta: Option<Json>,
    /// When it left the queue and began to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_at: Option<Timestamp>,
    /// When it succeeded or failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    /// When it timed out in the queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timed_out_at: Option<Timestamp>,
    /// Why it failed or is in doubt, such as `out_of_stock`, `limit_reached` or `cancelled`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Name>,
    /// What its worker reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    /// What has become of its units, if it took stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// When the hold ends, or ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
    /// The order that has it, or that it was sold under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Name>,
    /// When its hold became a sale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sold_at: Option<Timestamp>,
    /// When its hold was given up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub released_at: Option<Timestamp>,
    /// Once it is sold, the units that have shipped. A return does not lower it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shipped: Option<u64>,
    /// Once it is sold, the units that have come back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<u64>,
    /// While it is queued, how many are before it. Not before a shuffle, and not in an item's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ahead: Option<u64>,
    /// Only for the worker that claimed it, which reports with this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
}

impl Weight for RequestView {
    fn weight(&self) -> usize {
        self.meta.weight() + self.result.weight()
    }
}

impl RequestView {
    pub(crate) fn of(id: Uid, request: Request, homes: &Homes) -> Self {
        let is_timed_out = request.status == Status::TimedOut;
        let (details, is_sold) = (request.details(), !request.can_be_forgotten());
        Self {
            id,
            status: request.shown(homes),
            order: details.order.as_ref().map(|pin| pin.order.clone()),
            sold_at: details.ended_at.filter(|_| is_sold),
            released_at: details.ended_at.filter(|_| !is_sold),
            shipped: is_sold.then_some(details.shipped),
            returned: is_sold.then_some(details.returned),
            ahead: None,
            expires_at: matches!(request.hold, Some(Hold::Held | Hold::Expired))
                .then(|| request.held_until()),
            born: request.born,
            user: request.user.some(),
            item: request.item,
            quantity: request.quantity,
            lane: request.lane,
            created_at: request.created_at,
            meta: request.meta,
            requested_at: request.requested_at,
            finished_at: request.finished_at.filter(|_| !is_timed_out),
            timed_out_at: request.finished_at.filter(|_| is_timed_out),
            reason: request.reason,
            result: request.result,
            hold: request.hold,
            claim: None,
        }
    }

    /// With its place in the queue, if it has one.
    pub(crate) fn in_queue(
        tables: &dyn Tables,
        homes: &Homes,
        id: Uid,
        request: Request,
        now: Timestamp,
    ) -> Result<Self, Damage> {
        let is_told = request.shown(homes) == Status::IsQueuing
            && (!request.details().is_shuffled
                || now >= Item::settings(tables, &request.item)?.starts_at);
        let ahead = is_told.then(|| queue::ahead(tables, homes, id, &request)).transpose()?;
        Ok(Self { ahead, ..Self::of(id, request, homes) })
    }

    pub(crate) fn claimed(id: Uid, request: Request, homes: &Homes) -> Self {
        Self { claim: request.ticket.as_ref().map(Ticket::text), ..Self::of(id, request, homes) }
    }
}

/// A held request, in its user's cart.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "CartLine")]
pub struct Line {
    /// The request that holds the units.
    pub request: Uid,
    #[serde(skip)]
    pub born: Stamp,
    /// What is held.
    pub item: Name,
    /// How many units.
    pub quantity: u64,
    /// When the hold ends by itself.
    pub expires_at: Timestamp,
    /// The order that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Name>,
}

impl From<HeldRow> for Line {
    fn from(HeldRow { request, born, item, quantity, expires_at, order }: HeldRow) -> Self {
        Self { request, born, item, quantity, expires_at, order }
    }
}
