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
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Name, Uid, User, Weight};

/// Something that a merge of the two datacenters could not settle without loss.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
pub struct Conflict {
    /// The same in both datacenters.
    pub id: Uid,
    #[serde(flatten)]
    pub kind: ConflictKind,
}

impl Weight for Conflict {
    fn weight(&self) -> usize {
        match &self.kind {
            ConflictKind::MessageId { message, .. } => message.weight(),
            ConflictKind::OrderIncomplete { requests, .. } => size_of_val(&**requests),
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ConflictKind {
    /// Two different messages were sent under one id or key. `message` gave way to `kept`.
    MessageId {
        /// The message that was dropped.
        message: MessageView,
        /// The id of the message that stands.
        kept: MessageId,
    },
    /// Both homes of a forced failover handed this external request to a worker.
    RequestRanTwice {
        /// The request that ran twice.
        request: Uid,
        /// What it asked for.
        item: Name,
        /// Who asked; null once they are erased.
        user: Option<User>,
        /// The status that each run came to.
        outcomes: Vec<Status>,
    },
    /// One home of a forced failover was told that this external request had succeeded, and the
    /// other that it had failed. The first of `outcomes` stands.
    RequestSettledTwice {
        /// The request that has two outcomes.
        request: Uid,
        /// What it asked for.
        item: Name,
        /// Who asked; null once they are erased.
        user: Option<User>,
        /// The one that stands, and then the other.
        outcomes: Vec<Status>,
    },
    /// Both homes set the same field of this item, or one set its count while the other restocked.
    StockOverwritten {
        /// The item that both changed.
        item: Name,
        /// Its stock on the side that gave way.
        lost_stock: u64,
        /// Its stock on the side that stands.
        kept_stock: u64,
    },
    /// More is held or sold than there is, after a forced failover or a warehouse's short count.
    Oversold {
        /// The item that is short.
        item: Name,
        /// What there is.
        stock: u64,
        /// How far what is held and sold exceeds that.
        oversold: u64,
    },
    /// After a forced failover or a restore, these lines of a confirmed order could not be sold; or
    /// these requests were sold under an order that is not confirmed with them.
    OrderIncomplete {
        /// The order's name.
        order: Name,
        /// The requests at fault.
        requests: Vec<Uid>,
    },
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct ConflictRow {
    /// Rises when the same conflict gets worse, which brings back one that was dismissed.
    pub level: u64,
    pub about: About,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum About {
    Chat(Collision),
    Cart(CartConflict),
}

impl From<About> for ConflictKind {
    fn from(about: About) -> Self {
        match about {
            About::Chat(lost) => Self::MessageId { kept: lost.kept, message: lost.into() },
            About::Cart(CartConflict::RanTwice { request, item, user, outcomes }) => {
                Self::RequestRanTwice { request, item, user: user.some(), outcomes }
            }
            About::Cart(CartConflict::SettledTwice { request, item, user }) => {
                let outcomes = vec![Status::Succeeded, Status::Failed];
                Self::RequestSettledTwice { request, item, user: user.some(), outcomes }
            }
            About::Cart(CartConflict::Overwritten { item, lost_stock, kept_stock }) => {
                Self::StockOverwritten { item, lost_stock, kept_stock }
            }
            About::Cart(CartConflict::Incomplete { order, requests }) => {
                Self::OrderIncomplete { order, requests }
            }
            About::Cart(CartConflict::Oversold { item, stock, oversold }) => {
                Self::Oversold { item, stock, oversold }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Dismissal {
    pub id: Uid,
    pub level: u64,
}

/// Stores what a subject found while it applied a fact. A leader passes its count of open conflicts.
pub(crate) fn update<K>(
    batch: &mut Batch<'_>,
    mut count: Option<&mut u64>,
    updates: Vec<ConflictUpdate<K>>,
    about: fn(K) -> About,
) -> Result<(), Damage> {
    for ConflictUpdate { id, open } in updates {
        let row = open.map(|(level, kind)| ConflictRow { level, about: about(kind) });
        change(batch, count.as_deref_mut(), id, |batch| {
            batch.overlay.set(Table::Conflict.key().uid(id).done(), row.as_ref());
        })?;
    }
    Ok(())
}

pub(crate) fn dismiss(
    batch: &mut Batch<'_>,
    count: Option<&mut u64>,
    dismissal: Dismissal,
) -> Result<(), Damage> {
    let level = dismissed(batch.tables(), dismissal.id)?.max(Some(dismissal.level));
    change(batch, count, dismissal.id, |batch| {
        batch.overlay.set(Table::Dismissal.key().uid(dismissal.id).done(), level.as_ref());
    })
}

/// Writes the rows of one conflict, and keeps `count` in step.
fn change(
    batch: &mut Batch<'_>,
    count: Option<&mut u64>,
    id: Uid,
    write: impl FnOnce(&mut Batch<'_>),
) -> Result<(), Damage> {
    let was_open = count.is_some() && is_open(batch.tables(), id)?;
    write(batch);
    if let Some(count) = count {
        *count = (*count + u64::from(is_open(batch.tables(), id)?)).saturating_sub(was_open.into());
    }
    Ok(())
}

fn is_open(tables: &dyn Tables, id: Uid) -> Result<bool, Damage> {
    let row = tables.load::<ConflictRow>(&Table::Conflict.key().uid(id).done())?;
    Ok(dismissed(tables, id)? < row.map(|row| row.level))
}

fn dismissed(tables: &dyn Tables, id: Uid) -> Result<Option<u64>, Damage> {
    tables.load(&Table::Dismissal.key().uid(id).done())
}

pub(crate) fn open(
    tables: &dyn Tables,
    after: Option<Uid>,
) -> impl Iterator<Item = Result<Conflict, Damage>> {
    let range = Table::Conflict.key().after(after, |key, id| key.uid(id));
    tables.decoded::<ConflictRow>(range, Order::Ascending).filter_map(|row| {
        row.and_then(|(key, ConflictRow { level, about })| {
            let id = Parts::of(&key).uid()?;
            Ok((dismissed(tables, id)? < Some(level)).then(|| Conflict { id, kind: about.into() }))
        })
        .transpose()
    })
}

/// The fact that dismisses a conflict, unless it is dismissed already.
pub(crate) fn dismissal(tables: &dyn Tables, id: Uid) -> Result<Option<Dismissal>, Error> {
    let Some(ConflictRow { level, .. }) = tables.load(&Table::Conflict.key().uid(id).done())?
    else {
        return Err(Refusal::missing(Code::NotFound, format!("there is no conflict {id}")).into());
    };
    Ok((dismissed(tables, id)? < Some(level)).then_some(Dismissal { id, level }))
}
