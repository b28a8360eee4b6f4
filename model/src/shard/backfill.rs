//! How far a derived table has been filled from rows that were stored before it existed.
//!
//! `apply` keeps such a table right for every row that it writes, from the start. The rest are
//! visited by a chore (`engine/backfill.rs`), and until that has ended a query must not rely on the table.

use super::state::ShardState;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Blob, Table, Tables};
use crate::value::Position;

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum Filled {
    #[default]
    Nothing,
    /// From the source rows up to this key.
    Through(Vec<u8>),
    All,
}

impl Filled {
    pub fn key(table: Table) -> Blob {
        Table::Backfill.key().bytes(&[table as u8]).done()
    }

    /// Whether queries may rely on a table. A shard that format 1 never wrote has nothing to fill.
    pub fn is_whole(tables: &dyn Tables, state: &ShardState, table: Table) -> Result<bool, Damage> {
        Ok(state.upgraded_at == Position::default() || Self::load(tables, table)? == Self::All)
    }

    /// Whether heavy users' summaries count only this shard's chats. After a split they count the
    /// other half's too, until a walk through [`Table::InboxEntry`] has taken those out.
    pub fn are_summaries_own(tables: &dyn Tables, state: &ShardState) -> Result<bool, Damage> {
        Ok(state.lineage.half.is_none() || Self::load(tables, Table::InboxEntry)? == Self::All)
    }

    pub fn load(tables: &dyn Tables, table: Table) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(table))
    }
}
