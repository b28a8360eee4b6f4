//! What a merge could not settle without loss, listed for an operator.
//!
//! A conflict is derived from the rows that it is about, under an id that both datacenters work
//! out alike. It leaves the list when those rows do, or when it is dismissed.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cart::{CartConflict, Status};
use crate::chat::{Collision, MessageId, MessageView};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::{Batch, ConflictUpdate};
use crate::tables::key::Table;
use crate::tables::{Order, Tables};
use crate::value::{Name, Uid, User};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
pub struct Conflict {
    pub id: Uid,
    /// Rises when the same conflict gets worse, which brings back one that was dismissed.
    #[serde(skip)]
    pub(crate) level: u64,
    #[serde(flatten)]
    pub kind: ConflictKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ConflictKind {
    /// Two different messages were sent under one id or key. `message` gave way to `kept`.
    MessageId { message: MessageView, kept: MessageId },
    /// Both homes of a forced failover handed this external request to a worker.
    RequestRanTwice { request: Uid, item: Name, user: User, outcomes: Vec<Status> },
    /// Both homes changed this item, and the earlier home's change was lost.
    StockOverwritten { item: Name, lost_stock: u64, kept_stock: u64 },
    /// Together the two homes held or sold more than there is.
    Oversold { item: Name, stock: u64, oversold: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Dismissal {
    pub id: Uid,
    pub level: u64,
}

impl From<Collision> for ConflictKind {
    fn from(Collision { message, kept }: Collision) -> Self {
        Self::MessageId { message, kept }
    }
}

impl From<CartConflict> for ConflictKind {
    fn from(conflict: CartConflict) -> Self {
        match conflict {
            CartConflict::RanTwice { request, item, user, outcomes } => {
                Self::RequestRanTwice { request, item, user, outcomes }
            }
            CartConflict::Overwritten { item, lost_stock, kept_stock } => {
                Self::StockOverwritten { item, lost_stock, kept_stock }
            }
            CartConflict::Oversold { item, stock, oversold } => {
                Self::Oversold { item, stock, oversold }
            }
        }
    }
}

/// Stores what a subject found while it applied a fact.
pub(crate) fn update(batch: &mut Batch<'_>, updates: Vec<ConflictUpdate<impl Into<ConflictKind>>>) {
    for ConflictUpdate { id, open } in updates {
        let conflict = open.map(|(level, kind)| Conflict { id, level, kind: kind.into() });
        batch.overlay.set(Table::Conflict.key().uid(id).done(), conflict.as_ref());
    }
}

pub(crate) fn dismiss(batch: &mut Batch<'_>, dismissal: Dismissal) -> Result<(), Damage> {
    let level = dismissed(batch.tables(), dismissal.id)?.max(Some(dismissal.level));
    batch.overlay.set(Table::Dismissal.key().uid(dismissal.id).done(), level.as_ref());
    Ok(())
}

fn dismissed(tables: &dyn Tables, id: Uid) -> Result<Option<u64>, Damage> {
    tables.load(&Table::Dismissal.key().uid(id).done())
}

pub(crate) fn open(
    tables: &dyn Tables,
    after: Option<Uid>,
) -> impl Iterator<Item = Result<Conflict, Damage>> {
    let range = Table::Conflict.key().after(after, |key, id| key.uid(id));
    tables.decoded::<Conflict>(range, Order::Ascending).filter_map(|row| {
        row.and_then(|(_, conflict)| {
            Ok((dismissed(tables, conflict.id)? < Some(conflict.level)).then_some(conflict))
        })
        .transpose()
    })
}

/// The fact that dismisses a conflict, unless it is dismissed already.
pub(crate) fn dismissal(tables: &dyn Tables, id: Uid) -> Result<Option<Dismissal>, Error> {
    let Some(Conflict { level, .. }) = tables.load(&Table::Conflict.key().uid(id).done())? else {
        return Err(Refusal::missing(Code::NotFound, format!("there is no conflict {id}")).into());
    };
    Ok((dismissed(tables, id)? < Some(level)).then_some(Dismissal { id, level }))
}
