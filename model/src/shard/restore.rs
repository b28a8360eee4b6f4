//! What a shard remembers of a restore. `sites/restore.rs` has the rules.

use crate::codec::{Archive, Decode, Encode, Stored};
use crate::damage::Damage;
use crate::error::Refusal;
use crate::tables::{Blob, Table, Tables, Writes};

/// A shard that was never restored has no such row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Restore {
    /// The file's last checksum, which stands for all of it.
    pub(crate) backup: u64,
    pub(crate) stage: RestoreStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) enum RestoreStage {
    /// This datacenter takes the file's frames.
    Importing,
    /// The other one does, and reseeds this one when it has them all.
    AwaitingReseed,
    Finished,
}

impl Restore {
    pub(crate) fn key() -> Blob {
        Table::Restore.key().done()
    }

    pub(crate) fn load(tables: &dyn Tables) -> Result<Option<Self>, Damage> {
        tables.load(&Self::key())
    }

    pub(crate) fn is_unfinished(self) -> bool {
        self.stage != RestoreStage::Finished
    }

    /// Whether the shard holds only part of a backup. It then answers nothing, and decides nothing.
    pub fn is_under_way(tables: &dyn Tables) -> Result<bool, Damage> {
        Ok(Self::load(tables)?.is_some_and(Self::is_unfinished))
    }

    /// The same after these writes, if they change it.
    pub fn is_under_way_after(writes: &Writes) -> Option<bool> {
        let (_, row) = writes.iter().find(|(key, _)| **key == [Table::Restore as u8])?;
        Some(Self::decode(row.as_ref()?).map_or(true, Self::is_unfinished))
    }

    /// What callers are told meanwhile.
    pub fn refusal() -> Refusal {
        Refusal::unavailable(
            "a restore has not finished; if it was interrupted, run `kidoku restore` again with the same backup",
        )
    }
}
