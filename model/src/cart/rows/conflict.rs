//! What is stored about a conflict in carts.

use super::request::Status;
use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Uid, User};

/// What two homes of a forced failover did that a merge cannot undo.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum CartConflict {
    RanTwice { request: Uid, item: Name, user: User, outcomes: Vec<Status> },
    Overwritten { item: Name, lost_stock: u64, kept_stock: u64 },
    Oversold { item: Name, stock: u64, oversold: u64 },
    SettledTwice { request: Uid, item: Name, user: User },
    Incomplete { order: Name, requests: Vec<Uid> },
}
