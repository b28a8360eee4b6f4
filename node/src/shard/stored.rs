//! What a replica has on disk, and whether its tables, label and log belong together.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use kidoku_model::{Damage, ShardId};
use lsm_tree::Cache;

use crate::files::{At, OpenError};
use crate::raft::fork::Fork;
use crate::raft::log::WalIndex;
use crate::raft_types::ReplicaId;
use crate::store::{ShardFolder, Store};

pub struct Stored {
    pub folder: ShardFolder,
    pub store: Store,
    pub log: WalIndex,
}

impl Stored {
    /// A new replica, in place of whatever the folder named.
    pub fn create(path: PathBuf, id: ReplicaId, cache: Arc<Cache>) -> Result<Self, OpenError> {
        let (folder, tree) = ShardFolder::create(path, id, cache)?;
        let store = Store::open(tree).at(folder.path())?;
        Ok(Self { folder, store, log: WalIndex::default() })
    }

    /// A right half's replica, from the tables of its `parent`, which applies nothing meanwhile. Blocks.
    pub fn fork(folder: ShardFolder, parent: &Store, fork: Fork) -> Result<Self, OpenError> {
        let build = || {
            parent.flush()?;
            let store = Store::open(folder.linked_tree(&parent.tree())?)?;
            store.commit(fork.applied, Some((fork.writes, fork.state)));
            store.flush()?;
            let halves = fork.half.parent().into_iter().flat_map(ShardId::halves);
            for (store, half) in [parent, &store].into_iter().zip(halves) {
                store.tree().note_foreign_rows(half)?;
            }
            Ok::<_, Damage>(store)
        };
        let store = build().at(folder.path())?;
        folder.adopt(&store.tree())?;
        Ok(Self { folder, store, log: WalIndex::default() })
    }

    /// Its log is empty until the WAL has been replayed into it.
    pub fn open(path: PathBuf, cache: Arc<Cache>) -> Result<Self, OpenError> {
        let (folder, tree) = ShardFolder::open(path, cache)?;
        let store = Store::open(tree).map_err(|why| OpenError::damaged(folder.path(), why))?;
        Ok(Self { folder, store, log: WalIndex::default() })
    }

    /// `unclaimed` are the replicas that have frames in the WAL, but that no folder names.
    pub fn check(&self, unclaimed: &BTreeSet<ReplicaId>) -> Result<(), OpenError> {
        let Self { folder, store, log } = self;
        let applied = store.view().applied().log_id;
        // Without a checksum, only the WAL can show that a digit of the label has changed.
        let is_misnamed =
            !folder.is_checked && unclaimed.iter().any(|id| is_one_digit_off(*id, folder.replica));
        if log.is_blank() && (applied.is_some() || is_misnamed) {
            let why = "the WAL holds nothing of the replica that it names";
            return Err(OpenError::damaged(&folder.label_path(), why));
        }
        if !log.is_whole() {
            return Err(OpenError::damaged(folder.path(), "the WAL lacks the start of its log"));
        }
        if applied < log.purged() {
            return Err(OpenError::damaged(folder.path(), "its tables are older than the WAL"));
        }
        Ok(())
    }

    /// For a replica that is known to be sound: gives its label a checksum, and deletes other trees.
    pub fn tidy(&self) -> Result<(), OpenError> {
        let tree = self.store.tree();
        if !self.folder.is_checked {
            self.folder.adopt(&tree)?;
        }
        self.folder.delete_other_trees(&tree)
    }
}

fn is_one_digit_off(a: ReplicaId, b: ReplicaId) -> bool {
    let [a, b] = [a, b].map(|id| format!("{id:020}"));
    a.bytes().zip(b.bytes()).filter(|(a, b)| a != b).count() == 1
}
