//! What a shard needs a proxy to do about an order, since that takes other shards.

use std::ops::Range;

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::Parts;
use crate::tables::{Blob, Table};
use crate::value::{Name, Stamp, Timestamp, Uid};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct OrderTask {
    pub(crate) order: Name,
    /// A request that was pinned or sold under that name, if it is about one.
    pub(crate) line: Option<Uid>,
    /// After a forced failover even what looks finished is checked. Such a task is a row of
    /// [`Table::Unchecked`], which holds this number. Each new cause gives it one that was never
    /// used, so that a slow report ends only the check that it is about.
    pub(crate) check: Option<u64>,
}

impl OrderTask {
    pub(crate) fn of(order: &Name, line: Option<Uid>) -> Self {
        Self { order: order.clone(), line, check: None }
    }

    pub(crate) fn key(&self) -> Blob {
        let key = Table::Unchecked.key().name(&self.order);
        self.line.into_iter().fold(key, |key, line| key.uid(line)).done()
    }

    /// Of the row that holds the last number given to a check. It comes before every check's.
    pub(crate) fn counter_key() -> Blob {
        Table::Unchecked.key().done()
    }

    pub(crate) fn all_keys() -> Range<Blob> {
        Table::Unchecked.key().successor()..Table::Unchecked.key().end()
    }

    pub(crate) fn of_row(key: &[u8], check: u64) -> Result<Self, Damage> {
        let mut parts = Parts::of(key);
        Ok(Self { order: parts.name()?, line: parts.uid().ok(), check: Some(check) })
    }
}

/// A line's order has said that it rightly stays pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct StillPinned {
    /// The version of the line that this is about. It may have been freed and pinned again since.
    pub(crate) version: Stamp,
    pub(crate) until: Timestamp,
}

/// What a datacenter's replicas keep about its own checks, and never ship.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum CartNote {
    Check(OrderTask),
    Checked(OrderTask),
}
