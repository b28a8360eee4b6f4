//! Cart facts as a shop's other systems hear of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rows::{CartChange, Hold, Move, Request, Status};
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Stamp, Timestamp, Uid, User};

/// What happened to a request, or to an item's stock.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum CartEventKind {
    Queued,
    Held,
    /// Its quantity.
    Changed,
    Failed,
    TimedOut,
    InDoubt,
    /// Of an external request; one that takes stock is `held`.
    Succeeded,
    Sold,
    Released,
    Expired,
    Shipped,
    Returned,
    /// Of an item, rather than of a request.
    Stock,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
pub struct CartEvent {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: CartEventKind,
    #[serde(skip)]
    pub stamp: Stamp,
    /// The request that it happened to; absent for `stock`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Uid>,
    /// The item that it is about.
    pub item: Name,
    /// Whose request it is; absent for `stock`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<User>,
    /// The request's; but in `shipped` and `returned`, that of the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u64>,
    /// The order that the request was sold under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Name>,
    /// In `stock`, the item's new stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u64>,
    /// When it happened. It is the same if the event is delivered again.
    pub at: Timestamp,
}

impl CartEventKind {
    /// `None` for a start, which the worker's report follows.
    fn of_arrival(request: &Request) -> Option<Self> {
        Some(match (request.status, request.hold) {
            (Status::IsQueuing, _) => Self::Queued,
            (Status::IsRequested, _) => return None,
            (Status::TimedOut, _) => Self::TimedOut,
            (Status::InDoubt, _) => Self::InDoubt,
            (Status::Failed, _) => Self::Failed,
            (Status::Succeeded, None) => Self::Succeeded,
            (Status::Succeeded, Some(Hold::Held)) => Self::Held,
            (Status::Succeeded, Some(Hold::Expired)) => Self::Expired,
            (Status::Succeeded, Some(Hold::Released)) => Self::Released,
            (Status::Succeeded, Some(Hold::Sold)) => Self::Sold,
            (Status::Succeeded, Some(Hold::Returned)) => Self::Returned,
        })
    }
}

impl CartEvent {
    pub(crate) fn of(stamp: Stamp, change: CartChange) -> Option<Self> {
        let bare = |kind, item| {
            let (request, user, quantity, order, stock) = Default::default();
            Self { kind, stamp, request, item, user, quantity, order, stock, at: stamp.time() }
        };
        match change {
            CartChange::Item(name, item, true) => {
                Some(Self { stock: Some(item.settings.stock), ..bare(CartEventKind::Stock, name) })
            }
            CartChange::Request(id, request, Some(moved)) => {
                let (kind, quantity) = match moved {
                    Move::Arrived => (CartEventKind::of_arrival(&request)?, request.quantity),
                    Move::Changed => (CartEventKind::Changed, request.quantity),
                    Move::Shipped(units) => (CartEventKind::Shipped, units),
                    Move::Returned(units) => (CartEventKind::Returned, units),
                };
                let order = request.details().order.as_ref().map(|pin| pin.order.clone());
                let Request { user, item, .. } = *request;
                Some(Self {
                    request: Some(id),
                    user: user.some(),
                    quantity: Some(quantity),
                    order,
                    ..bare(kind, item)
                })
            }
            _ => None,
        }
    }
}
