//! A node's data folder: locked, and labelled with its format, cluster and node.
//!
//! ```text
//! lock              held while a process uses the folder
//! node.json         the label
//! wal/              segments, shared by all shards
//! shard-N/replica.json, shard-N/tables-ID/
//! ```
//!
//! Invariant: nothing in the folder is of a later format than its label says. That is how an older
//! Kidoku knows to keep out.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use kidoku_model::codec::FORMAT;
use serde::{Deserialize, Serialize};

use crate::files::{At, OpenError, create_folder, read_json, write_json};
use crate::settings::Settings;
use crate::wal::{RealDisk, Wal};

const LABEL: &str = "node.json";
pub(super) const WAL: &str = "wal";

#[derive(Serialize, Deserialize)]
struct Label {
    format: u8,
    #[serde(flatten)]
    owner: Owner,
}

#[derive(PartialEq, Serialize, Deserialize)]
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
    /// Refuses a folder that this node cannot use, and writes nothing. Returns its format, if a
    /// node has run there.
    pub fn check(settings: &Settings) -> Result<Option<u8>, OpenError> {
        let (path, wal) = (settings.folder.join(LABEL), settings.folder.join(WAL));
        let Some(found) = read_json(&path)? else { return Ok(None) };
        let format = Label::of(settings).check_may_replace(&found).at(&path)?;
        if !Wal::exists(&RealDisk(wal.clone())) {
            let cause =
                "the WAL is missing; move the whole data folder away to have this node rebuilt";
            return Err(cause).at(&wal);
        }
        Ok(Some(format))
    }

    /// Makes the folder and its lock file if they are missing, and changes nothing else.
    pub fn lock(settings: &Settings) -> Result<Self, OpenError> {
        let folder = &settings.folder;
        create_folder(folder).at(folder)?;
        let lock = File::create(folder.join("lock")).at(folder)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(OpenError::InUse(folder.clone())),
            locked => locked.at(folder)?,
        }
        let (label, found_format) = (Label::of(settings), Self::check(settings)?);
        Ok(Self { _lock: lock, label, label_path: folder.join(LABEL), found_format })
    }

    /// Called before anything else is written to a folder of an earlier format.
    pub(super) fn relabel_if_older(&self) -> Result<(), OpenError> {
        if let Some(older) = self.found_format.filter(|format| *format < FORMAT) {
            write_json(&self.label_path, &self.label)?;
            let node = &self.label.owner.node;
            tracing::info!("{node}'s data folder has gone from format {older} to format {FORMAT}");
        }
        Ok(())
    }

    /// Called once the WAL exists, so that a labelled folder without one is known to be damaged.
    pub(super) fn label_if_new(&self) -> Result<(), OpenError> {
        if self.found_format.is_some() { Ok(()) } else { write_json(&self.label_path, &self.label) }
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
        Self { format: FORMAT, owner }
    }

    /// The format of the label that was `found`, if this one may take its place.
    fn check_may_replace(&self, found: &serde_json::Value) -> Result<u8, String> {
        // First, since the rest of a later format's label may be anything.
        if let Some(format) = found["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            return Err(format!(
                "the data has format {format}, and this Kidoku reads up to {FORMAT}; upgrade it"
            ));
        }
        let found = Self::deserialize(found).map_err(|cause| cause.to_string())?;
        if found.owner == self.owner {
            return Ok(found.format);
        }
        let [theirs, ours] = [&found.owner, &self.owner].map(|owner| {
            let Owner { node, cluster, datacenter, shards } = owner;
            format!("{node} (cluster {cluster}, datacenter {}, {shards} shards)", datacenter + 1)
        });
        Err(format!("this folder belongs to {theirs}, not to {ours}"))
    }
}
