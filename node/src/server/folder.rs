//! A node's data folder: locked, and labelled with its format, cluster and node.
//!
//! ```text
//! lock              held while a process uses the folder
//! node.json         the label
//! wal/              segments, shared by all shards
//! shard-N/replica.json, shard-N/tables-ID/
//! ```

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::files::{At, OpenError, create_folder, read_json, write_json};
use crate::settings::Settings;

const FORMAT: u32 = 1;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Label {
    format: u32,
    cluster: String,
    node: String,
    datacenter: usize,
    shards: u16,
}

pub(crate) struct Folder {
    _lock: File,
    label: Label,
    path: PathBuf,
    /// Whether a node has run here before, and so must find its WAL.
    pub used: bool,
}

impl Folder {
    pub fn lock(settings: &Settings) -> Result<Self, OpenError> {
        let folder = &settings.folder;
        create_folder(folder).at(folder)?;
        let lock = File::create(folder.join("lock")).at(folder)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(OpenError::InUse(folder.clone())),
            locked => locked.at(folder)?,
        }
        let label = Label {
            format: FORMAT,
            cluster: settings.cluster.clone(),
            node: settings.name.clone(),
            datacenter: settings.policy.origin as usize,
            shards: settings.shards,
        };
        let path = folder.join("node.json");
        let found = read_json::<serde_json::Value>(&path)?;
        if let Some(found) = &found {
            label.check_matches(found).at(&path)?;
        }
        Ok(Self { _lock: lock, label, path, used: found.is_some() })
    }

    /// Called once the WAL exists, so that a labelled folder without one is known to be damaged.
    pub fn write_label(&self) -> Result<(), OpenError> {
        if self.used { Ok(()) } else { write_json(&self.path, &self.label) }
    }
}

impl Label {
    fn check_matches(&self, found: &serde_json::Value) -> Result<(), String> {
        if let Some(format) = found["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            return Err(format!(
                "the data has format {format}, and this Kidoku reads up to {FORMAT}; upgrade it"
            ));
        }
        let found = Self::deserialize(found).map_err(|cause| cause.to_string())?;
        let describe = |label: &Self| {
            let Self { node, cluster, datacenter, shards, .. } = label;
            format!("{node} (cluster {cluster}, datacenter {}, {shards} shards)", datacenter + 1)
        };
        if found == *self {
            return Ok(());
        }
        Err(format!("this folder belongs to {}, not to {}", describe(&found), describe(self)))
    }
}
