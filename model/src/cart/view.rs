//! Items and requests as callers see them.

use schemars::JsonSchema;
use serde::Serialize;

use super::rows::{
    Executor, HeldRow, Hold, ItemSettings, Lane, Popularity, Rate, Request, Status, Ticket, Totals,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::precondition::ETag;
use crate::shard::Homes;
use crate::tables::Tables;
use crate::value::{Json, Name, Span, Stamp, Timestamp, Uid, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Item")]
pub struct ItemView {
    pub item: Name,
    pub executor: Executor,
    /// All that was ever supplied.
    pub stock: u64,
    pub available: u64,
    /// In carts, until checkout, release or expiry.
    pub held: u64,
    pub sold: u64,
    /// Held or sold beyond `stock`, which only a forced failover can cause.
    pub oversold: u64,
    /// Requests that wait to start.
    pub queued: u64,
    pub popular: Popularity,
    /// The lane that a new request would take.
    pub lane: Lane,
    /// Requests started a second; null is on demand.
    pub rate: Option<Rate>,
    /// With this many queued, a further request gets 429.
    pub max_queue: u64,
    pub limit_per_user: Option<u64>,
    pub hold_seconds: Span,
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
            item: _,
            available: _,
            held: _,
            sold: _,
            oversold: _,
            queued: _,
            lane: _,
        } = self;
        ETag::of(&(stock, executor, popular, rate, max_queue, limit_per_user, hold_seconds))
    }

    pub(crate) fn of(
        tables: &dyn Tables,
        homes: &Homes,
        item: &Name,
        settings: &ItemSettings,
    ) -> Result<Self, Damage> {
        let totals = Totals::load(tables, item)?;
        Ok(Self {
            item: item.clone(),
            executor: settings.executor,
            stock: settings.stock,
            available: settings.stock.saturating_sub(totals.taken()),
            held: totals.held,
            sold: totals.sold,
            oversold: totals.taken().saturating_sub(settings.stock),
            queued: totals.queued(homes),
            popular: settings.popular,
            lane: settings.lane(tables, item)?,
            rate: settings.rate,
            max_queue: settings.max_queue,
            limit_per_user: settings.limit_per_user,
            hold_seconds: settings.hold,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "Request")]
pub struct RequestView {
    pub id: Uid,
    #[serde(skip)]
    pub born: Stamp,
    pub user: User,
    pub item: Name,
    pub quantity: u64,
    pub lane: Lane,
    pub status: Status,
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meta: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timed_out_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// When the hold ends, or ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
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
        Self {
            id,
            status: request.shown(homes),
            born: request.born,
            user: request.user,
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
            expires_at: matches!(request.hold, Some(Hold::Held | Hold::Expired))
                .then_some(request.due),
            claim: None,
        }
    }

    pub(crate) fn claimed(id: Uid, request: Request, homes: &Homes) -> Self {
        Self { claim: request.ticket.as_ref().map(Ticket::text), ..Self::of(id, request, homes) }
    }
}

/// A held request, in its user's cart.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[schemars(rename = "CartLine")]
pub struct Line {
    pub request: Uid,
    #[serde(skip)]
    pub born: Stamp,
    pub item: Name,
    pub quantity: u64,
    pub expires_at: Timestamp,
}

impl From<HeldRow> for Line {
    fn from(HeldRow { request, born, item, quantity, expires_at }: HeldRow) -> Self {
        Self { request, born, item, quantity, expires_at }
    }
}
