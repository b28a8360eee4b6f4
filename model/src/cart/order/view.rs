//! An order as callers see it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cart::rows::{OrderRow, Phase};
use crate::value::{Json, Name, Timestamp, Uid, User};

/// An order goes from `reserved` to one of the others, and stays there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    /// Its lines are locked until it ends in one of the other three.
    Reserved,
    /// Every line is sold.
    Confirmed,
    Cancelled,
    Expired,
}

/// Several of one user's held requests, which are sold all or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Order")]
pub struct OrderView {
    /// The name that you gave it.
    pub order: Name,
    /// Null once they are erased.
    pub user: Option<User>,
    /// How far it has come.
    pub status: OrderStatus,
    /// Its lines.
    pub requests: Vec<Uid>,
    /// Your own data, as it was given.
    pub meta: Option<Json>,
    /// When it was reserved.
    pub created_at: Timestamp,
    /// When it ends, or would have, unless it is confirmed or cancelled first.
    pub expires_at: Timestamp,
}

impl OrderView {
    /// `None` for an attempt that has not made an order.
    pub(crate) fn of(order: &Name, row: &OrderRow) -> Option<Self> {
        let status = match row.phase {
            Phase::Preparing | Phase::Void => return None,
            Phase::Reserved => OrderStatus::Reserved,
            Phase::Confirmed => OrderStatus::Confirmed,
            Phase::Cancelled => OrderStatus::Cancelled,
            Phase::Expired => OrderStatus::Expired,
        };
        Some(Self {
            order: order.clone(),
            user: row.user.clone().some(),
            status,
            requests: row.lines.clone(),
            meta: row.meta.clone(),
            created_at: row.created_at,
            expires_at: row.expires_at,
        })
    }
}
