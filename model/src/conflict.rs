//! What a merge could not settle without loss, listed for an operator.
//!
//! A conflict is derived from the rows that it is about, under an id that both datacenters work
//! out alike. It leaves the list when those rows do, or when it is dismissed.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cart::Status;
use crate::chat::{MessageId, MessageView};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Decider, Ledger};
use crate::error::{Code, Damage, Error, Refusal};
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

impl Ledger<'_> {
    pub(crate) fn set_conflict(&mut self, id: Uid, conflict: Option<(u64, ConflictKind)>) {
        let conflict = conflict.map(|(level, kind)| Conflict { id, level, kind });
        self.overlay.set(Table::Conflict.key().uid(id).done(), conflict.as_ref());
    }
}

pub(crate) fn dismiss(ledger: &mut Ledger<'_>, dismissal: Dismissal) -> Result<(), Damage> {
    let level = dismissed(ledger.tables(), dismissal.id)?.max(Some(dismissal.level));
    ledger.overlay.set(Table::Dismissal.key().uid(dismissal.id).done(), level.as_ref());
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

impl Decider<'_> {
    pub(crate) fn dismiss(&mut self, id: Uid) -> Result<(), Error> {
        let conflict = self.tables().load::<Conflict>(&Table::Conflict.key().uid(id).done())?;
        let Some(Conflict { level, .. }) = conflict else {
            return Err(
                Refusal::missing(Code::NotFound, format!("there is no conflict {id}")).into()
            );
        };
        if dismissed(self.tables(), id)? < Some(level) {
            self.emit(Change::Dismissal(Dismissal { id, level }))?;
        }
        Ok(())
    }
}
