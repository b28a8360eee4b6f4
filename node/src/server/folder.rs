//! A node's data folder: locked, and labelled with its format, cluster and node.
//!
//! ```text
//! lock              held while a process uses the folder
//! node.json         the label
//! wal/              segments, shared by all shards, and how far they are synced
//! shard-N/replica.json, shard-N/tables-ID/
//! ```
//!
//! Invariant: nothing in the folder is of a later format than its label says. That is how an older
//! Kidoku knows to keep out.

use std::fs::File;
use std::path::PathBuf;

use kidoku_model::ShardId;
use kidoku_model::codec::FORMAT;
use serde::{Deserialize, Serialize};

use crate::files::{
    At, OpenError, check_format, create_folder, lock_folder, make_private, parse_json, read,
    write_json,
};
use crate::settings::Settings;
use crate::wal::{RealDisk, Wal};

const LABEL: &str = "node.json";

pub(super) fn wal_path(settings: &Settings) -> PathBuf {
    settings.folder.join("wal")
}

pub(super) fn shard_path(settings: &Settings, shard: ShardId) -> PathBuf {
    settings.folder.join(format!("shard-{shard}"))
}

/// What a node can expect to find in its folder.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stage {
    /// Anything may be missing, since no start has yet got as far as storing data.
    New,
    /// The WAL and every shard, as an earlier format may have left them.
    #[default]
    Upgrading,
    /// The WAL and every shard, in this format.
    Ready,
}

#[derive(Clone, Serialize, Deserialize)]
struct Label {
    format: u8,
    #[serde(default)]
    stage: Stage,
    /// The numbers of the shards that splits have added to the folder, parents first. A shard's
    /// folder that is not listed was left by a crash, and has never been used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    halves: Vec<u16>,
    #[serde(flatten)]
    owner: Owner,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Owner {
    cluster: String,
    node: String,
    datacenter: usize,
    shards: u16,
}

/// A data folder that this process has locked, and that its node may use.
pub struct Folder {
    _lock: File,
    label: Label,
    label_path: PathBuf,
    /// `None` if no node has run here.
    found_format: Option<u8>,
}

impl Folder {
    /// Refuses a folder that this node cannot use, and writes nothing.
    pub fn check(settings: &Settings) -> Result<(), OpenError> {
        Label::find(settings).map(drop)
    }

    /// Makes the folder and its lock file if they are missing, and changes nothing else.
    pub fn lock(settings: &Settings) -> Result<Self, OpenError> {
        let folder = &settings.folder;
        let lock = lock_folder(folder)?;
        let (mut label, found) = (Label::of(settings), Label::find(settings)?);
        label.stage = found.as_ref().map_or(Stage::New, |found| found.stage);
        let found_format = found.as_ref().map(|found| found.format);
        label.halves = found.map(|found| found.halves).unwrap_or_default();
        Ok(Self { _lock: lock, label, label_path: folder.join(LABEL), found_format })
    }

    pub(super) fn stage(&self) -> Stage {
        self.label.stage
    }

    /// Each as it was born, parents first.
    pub(super) fn shards(&self) -> Vec<ShardId> {
        let initial = self.label.owner.shards;
        let numbers = (0..initial).chain(self.label.halves.iter().copied());
        numbers.map(|number| ShardId::born(number, initial)).collect()
    }

    /// Called once the half's own folder is whole, and before its replica speaks to any other.
    pub(super) fn add(&mut self, half: ShardId) -> Result<(), OpenError> {
        self.label.halves.push(half.number());
        write_json(&self.label_path, &self.label)
    }

    /// Called before anything else is written to the folder.
    pub(super) fn claim(&self, settings: &Settings) -> Result<(), OpenError> {
        if self.found_format != Some(FORMAT) {
            write_json(&self.label_path, &self.label)?;
        }
        if let Some(older) = self.found_format.filter(|format| *format < FORMAT) {
            let node = &self.label.owner.node;
            tracing::info!("{node}'s data folder has gone from format {older} to format {FORMAT}");
        }
        let wal = wal_path(settings);
        create_folder(&wal).at(&wal)?;
        // The folder itself may be a mount point that another user owns, so those in it count too.
        let shards = self.shards().into_iter().map(|shard| shard_path(settings, shard));
        for path in [settings.folder.clone(), wal].into_iter().chain(shards) {
            if path.exists()
                && let Err(cause) = make_private(&path)
            {
                tracing::warn!("cannot close {} to other users: {cause}", path.display());
            }
        }
        Ok(())
    }

    /// Called once the WAL and the shards are open, and before any data is stored in them.
    pub(super) fn set_ready(&mut self) -> Result<(), OpenError> {
        if self.stage() == Stage::Ready {
            return Ok(());
        }
        self.label.stage = Stage::Ready;
        write_json(&self.label_path, &self.label)
    }
}

impl Label {
    fn of(settings: &Settings) -> Self {
        let owner = Owner {
            cluster: settings.cluster.clone(),
            node: settings.name.clone(),
            datacenter: settings.policy.origin as usize,
            shards: settings.shards,
        };
        Self { format: FORMAT, stage: Stage::New, halves: Vec::new(), owner }
    }

    /// The folder's label, if this node may use the folder. `None` if no node has run there.
    fn find(settings: &Settings) -> Result<Option<Self>, OpenError> {
        let (path, wal) = (settings.folder.join(LABEL), wal_path(settings));
        let has_wal = Wal::exists(&RealDisk(wal.clone()));
        let Some(bytes) = read(&path)? else {
            let is_used = has_wal || shard_path(settings, ShardId::WHOLE).exists();
            return if is_used { Err(OpenError::missing(&path)) } else { Ok(None) };
        };
        check_format(&path, &bytes)?;
        let found = parse_json::<Self>(&path, &bytes)?.value;
        Self::of(settings).check_owner(&found).at(&path)?;
        if found.stage != Stage::New && !has_wal {
            return Err(OpenError::missing(&wal));
        }
        Ok(Some(found))
    }

    fn check_owner(&self, found: &Self) -> Result<(), String> {
        if found.owner == self.owner {
            return Ok(());
        }
        let [theirs, ours] = [&found.owner, &self.owner].map(|owner| {
            let Owner { node, cluster, datacenter, shards } = owner;
            format!("{node} (cluster {cluster}, datacenter {}, {shards} shards)", datacenter + 1)
        });
        let is_only_count =
            Owner { shards: self.owner.shards, ..found.owner.clone() } == self.owner;
        let hint =
            ". `cluster.shards` stays what the cluster started with; `kidoku shards` adds more";
        Err(format!(
            "this folder belongs to {theirs}, not to {ours}{}",
            if is_only_count { hint } else { "" }
        ))
    }
}
