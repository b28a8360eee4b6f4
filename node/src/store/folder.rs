//! A replica's folder. One small file names the replica and its tree, so replacing that file
//! installs a snapshot, or turns the replica into a new one, in a single step.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kidoku_model::Damage;
use lsm_tree::Cache;
use serde::{Deserialize, Serialize};

use super::tree::Tree;
use super::tree_files::{check_manifest, move_strays_out};
use crate::files::{At, OpenError, create_folder, parse_json, read, sync_parent, write_json};
use crate::raft_types::ReplicaId;

const LABEL: &str = "replica.json";
const TREE_PREFIX: &str = "tables-";

#[derive(Serialize, Deserialize)]
struct Label {
    replica: ReplicaId,
    tables: PathBuf,
    /// The folder's own name, since nothing in the tables says which shard they are. Not in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<PathBuf>,
}

pub struct ShardFolder {
    path: PathBuf,
    pub replica: ReplicaId,
    /// Whether the label had a checksum, which those of format 1 lack.
    pub is_checked: bool,
    cache: Arc<Cache>,
}

impl ShardFolder {
    /// Opens the replica that the folder names.
    pub fn open(path: PathBuf, cache: Arc<Cache>) -> Result<(Self, Tree), OpenError> {
        let file = path.join(LABEL);
        let bytes = read(&file)?.ok_or_else(|| OpenError::missing(&file))?;
        let label = parse_json::<Label>(&file, &bytes)?;
        if let Some(name) = label.value.folder.filter(|name| !path.ends_with(name)) {
            return Err(OpenError::damaged(&file, format!("it belongs in {}", name.display())));
        }
        let (replica, tables) = (label.value.replica, path.join(label.value.tables));
        if !tables.is_dir() {
            let (tables, file) = (tables.display(), file.display());
            return Err(OpenError::Damaged(format!("{tables} is missing, yet named by {file}")));
        }
        check_manifest(&tables)?;
        move_strays_out(&tables)?;
        let tree = Tree::open(tables, cache.clone())
            .map_err(|damage| OpenError::Damaged(damage.to_string()))?;
        Ok((Self { path, replica, is_checked: label.checksum.is_some(), cache }, tree))
    }

    /// For a replica that is to take the place of whatever is there, once it adopts a tree.
    pub fn new(path: PathBuf, replica: ReplicaId, cache: Arc<Cache>) -> Result<Self, OpenError> {
        create_folder(&path).at(&path)?;
        Ok(Self { path, replica, is_checked: true, cache })
    }

    /// Starts a new, empty replica in place of whatever is there.
    pub fn create(
        path: PathBuf,
        replica: ReplicaId,
        cache: Arc<Cache>,
    ) -> Result<(Self, Tree), OpenError> {
        let folder = Self::new(path, replica, cache)?;
        let tree = folder.new_tree().at(&folder.path)?;
        folder.adopt(&tree)?;
        Ok((folder, tree))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn label_path(&self) -> PathBuf {
        self.path.join(LABEL)
    }

    /// A tree that is deleted again unless it is adopted.
    pub fn new_tree(&self) -> Result<Tree, Damage> {
        self.open_new_tree(self.new_tree_path())
    }

    /// The same, with the rows that `source` has in its files.
    pub fn linked_tree(&self, source: &Tree) -> Result<Tree, Damage> {
        let path = self.new_tree_path();
        source.link_to(&path)?;
        self.open_new_tree(path)
    }

    fn new_tree_path(&self) -> PathBuf {
        self.path.join(format!("{TREE_PREFIX}{:016x}", fastrand::u64(..)))
    }

    fn open_new_tree(&self, path: PathBuf) -> Result<Tree, Damage> {
        Tree::open(path, self.cache.clone()).inspect(|tree| tree.set_delete_on_drop(true))
    }

    /// Makes `tree` the replica's own, durably.
    pub fn adopt(&self, tree: &Tree) -> Result<(), OpenError> {
        let tables = tree.path().file_name().unwrap_or_default().into();
        tree.set_delete_on_drop(false);
        let folder = self.path.file_name().map(PathBuf::from);
        write_json(&self.label_path(), &Label { replica: self.replica, tables, folder })
    }

    /// Deletes every tree but the adopted one: those that a crash left behind, or were damaged.
    pub fn delete_other_trees(&self, adopted: &Tree) -> Result<(), OpenError> {
        sync_parent(&self.label_path()).at(&self.path)?;
        for file in fs::read_dir(&self.path).at(&self.path)? {
            let path = file.at(&self.path)?.path();
            if is_tree(&path) && path != adopted.path() {
                fs::remove_dir_all(&path).at(&path)?;
            }
        }
        Ok(())
    }
}

fn is_tree(path: &Path) -> bool {
    let id = path.file_name().and_then(|name| name.to_str()?.strip_prefix(TREE_PREFIX));
    path.is_dir() && id.is_some_and(|id| id.len() == 16 && u64::from_str_radix(id, 16).is_ok())
}
