//! What a shard needs a proxy to do about an order, since that takes other shards.

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::key::Parts;
use crate::tables::{Blob, Table};
use crate::value::{Name, Uid};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct OrderTask {
    pub(crate) order: Name,
    /// A request that was pinned or sold under that name, if it is about one.
    pub(crate) line: Option<Uid>,
    /// After a forced failover even what looks finished is checked. Such a task is a row of
    /// [`Table::Unchecked`], which holds this number; it rises each time that there is new cause.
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

    pub(crate) fn of_row(key: &[u8], check: u64) -> Result<Self, Damage> {
        let mut parts = Parts::of(key);
        Ok(Self { order: parts.name()?, line: parts.uid().ok(), check: Some(check) })
    }
}

/// What a datacenter's replicas keep about its own checks, and never ship.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum CartNote {
    Check(OrderTask),
    Checked(OrderTask),
}
