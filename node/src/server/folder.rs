//! A node's data folder: locked, and labelled with its format, cluster and node.
//!
//! ```text
//! lock              held while a process uses the folder
//! node.json         the label
//! wal/              segments, shared by all shards
//! shard-N/replica.json, shard-N/tables-ID/
//! ```

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Settings;

const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0} is in use by another process")]
    InUse(PathBuf),
    #[error("{path}: {cause}")]
    Unusable { path: PathBuf, cause: String },
    #[error(transparent)]
    Wal(#[from] crate::wal::WalError),
}

/// Names the file that an error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, OpenError>;
}

impl<T, E: ToString> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, OpenError> {
        self.map_err(|cause| OpenError::Unusable {
            path: path.to_owned(),
            cause: cause.to_string(),
        })
    }
}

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
            label.admit(found).at(&path)?;
        }
        Ok(Self { _lock: lock, label, path, used: found.is_some() })
    }

    /// Called once the WAL exists, so that a labelled folder without one is known to be damaged.
    pub fn label(&self) -> Result<(), OpenError> {
        if self.used { Ok(()) } else { write_json(&self.path, &self.label) }
    }
}

impl Label {
    fn admit(&self, found: &serde_json::Value) -> Result<(), String> {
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

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, OpenError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => serde_json::from_slice(&bytes.at(path)?).at(path),
    }
}

/// Replaces the file as a whole or not at all, durably.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), OpenError> {
    let write = || {
        let draft = path.with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        sync_parent(path)
    };
    write().at(path)
}

/// Creates a folder and its parents, so that they survive a power cut.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(&path)?;
    missing.into_iter().try_for_each(sync_parent)
}

fn sync_parent(path: &Path) -> io::Result<()> {
    std::path::absolute(path)?.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all())
}
