//! A replica's folder. One small file names the replica and its tree, so replacing that file
//! installs a snapshot, or turns the replica into a new one, in a single step.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kidoku_model::Damage;
use lsm_tree::Cache;
use serde::{Deserialize, Serialize};

use super::tree::Tree;
use crate::files::{At, OpenError, create_folder, read_json, write_json};
use crate::raft_types::ReplicaId;

const LABEL: &str = "replica.json";

#[derive(Serialize, Deserialize)]
struct Label {
    replica: ReplicaId,
    tables: PathBuf,
}

pub struct ShardFolder {
    path: PathBuf,
    pub replica: ReplicaId,
    cache: Arc<Cache>,
}

impl ShardFolder {
    /// Opens the replica that the folder names, or starts a new one.
    pub fn open(path: PathBuf, cache: Arc<Cache>) -> Result<(Self, Tree), OpenError> {
        let Some(Label { replica, tables }) = read_json(&path.join(LABEL))? else {
            let (folder, tree) = Self::create(path, cache)?;
            folder.delete_other_trees(&tree)?;
            return Ok((folder, tree));
        };
        let tables = path.join(tables);
        // The tree would start afresh, and the purged log could not refill it.
        fs::metadata(tables.join("current")).at(&tables)?;
        let tree = Tree::open(tables, cache.clone()).at(&path)?;
        let folder = Self { path, replica, cache };
        folder.delete_other_trees(&tree)?;
        Ok((folder, tree))
    }

    /// Starts a new, empty replica in place of whatever is there.
    pub fn create(path: PathBuf, cache: Arc<Cache>) -> Result<(Self, Tree), OpenError> {
        create_folder(&path).at(&path)?;
        let folder = Self { path, replica: fastrand::u64(1..1 << 53), cache };
        let tree = folder.new_tree().at(&folder.path)?;
        folder.adopt(&tree)?;
        Ok((folder, tree))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A tree that is deleted again unless it is adopted.
    pub fn new_tree(&self) -> Result<Tree, Damage> {
        let path = self.path.join(format!("tables-{:016x}", fastrand::u64(..)));
        Tree::open(path, self.cache.clone()).inspect(|tree| tree.set_delete_on_drop(true))
    }

    /// Makes `tree` the replica's own, durably.
    pub fn adopt(&self, tree: &Tree) -> Result<(), OpenError> {
        let tables = tree.path().file_name().unwrap_or_default().into();
        tree.set_delete_on_drop(false);
        write_json(&self.path.join(LABEL), &Label { replica: self.replica, tables })
    }

    /// Deletes the trees that a crash left behind.
    fn delete_other_trees(&self, keep: &Tree) -> Result<(), OpenError> {
        for file in fs::read_dir(&self.path).at(&self.path)? {
            let path = file.at(&self.path)?.path();
            if path.is_dir() && path != keep.path() {
                fs::remove_dir_all(&path).at(&path)?;
            }
        }
        Ok(())
    }
}
