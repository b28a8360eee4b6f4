//! Small files and folders that survive a power cut, and the error for data that cannot be opened.

use std::fmt::Display;
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use kidoku_model::codec::FORMAT;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::wal::WalError;

const OWNER_ONLY: u32 = 0o700;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0} is in use by another process")]
    InUse(PathBuf),
    #[error("{path}: {cause}")]
    Unusable { path: PathBuf, cause: String },
    /// What is stored is not what was written, so only another copy can mend it.
    #[error(
        "{0}. Nothing was deleted. Put the file back; or move this node's data folder away and \
         start it again, and it is rebuilt from the other replicas or the other datacenter"
    )]
    Damaged(String),
    #[error(transparent)]
    Wal(WalError),
}

impl OpenError {
    pub(crate) fn damaged(path: &Path, why: impl Display) -> Self {
        Self::Damaged(format!("{} is damaged: {why}", path.display()))
    }

    pub(crate) fn missing(path: &Path) -> Self {
        Self::Damaged(format!("{} is missing", path.display()))
    }
}

impl From<WalError> for OpenError {
    fn from(error: WalError) -> Self {
        match error {
            WalError::Damaged { .. } => Self::Damaged(error.to_string()),
            WalError::Io { .. } => Self::Wal(error),
        }
    }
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

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>, OpenError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).at(path),
    }
}

/// What a small JSON file holds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checksummed<T> {
    #[serde(flatten)]
    pub value: T,
    /// The CRC-32 of the other fields, as compact JSON. Format 1 wrote none.
    pub checksum: Option<u32>,
}

fn checksum(value: &impl Serialize) -> Option<u32> {
    serde_json::to_vec(value).ok().map(|json| crc32fast::hash(&json))
}

pub(crate) fn parse_json<T: Serialize + DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
) -> Result<Checksummed<T>, OpenError> {
    let found: Checksummed<T> =
        serde_json::from_slice(bytes).map_err(|cause| OpenError::damaged(path, cause))?;
    if found.checksum.is_some() && found.checksum != checksum(&found.value) {
        return Err(OpenError::damaged(path, "it fails its checksum"));
    }
    Ok(found)
}

/// Refuses a label of a later format. This comes first, since the rest of one may be anything.
pub(crate) fn check_format(path: &Path, label: &[u8]) -> Result<(), OpenError> {
    let json: serde_json::Value = serde_json::from_slice(label).unwrap_or_default();
    match json["format"].as_u64().filter(|format| *format > FORMAT.into()) {
        Some(format) => Err(format!(
            "the data has format {format}, and this Kidoku reads up to {FORMAT}; upgrade it"
        ))
        .at(path),
        None => Ok(()),
    }
}

/// Replaces the file as a whole or not at all, durably.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), OpenError> {
    let value = Checksummed { value, checksum: checksum(value) };
    let write = || {
        let draft = path.with_extension("new");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(&value)?)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        sync_parent(path)
    };
    write().at(path)
}

/// Creates a folder that only its owner can enter, and its parents, to survive a power cut.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing: Vec<_> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(&path)?;
    missing.into_iter().try_for_each(sync_parent)
}

/// Makes the folder if it is missing, and keeps other processes out while the result lives.
pub(crate) fn lock_folder(folder: &Path) -> Result<File, OpenError> {
    create_folder(folder).at(folder)?;
    let lock = File::create(folder.join("lock")).at(folder)?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(folder.to_owned())),
        locked => locked.map(|()| lock).at(folder),
    }
}

/// Shuts other users out of a folder that exists, and so out of all that it holds.
pub(crate) fn make_private(folder: &Path) -> io::Result<()> {
    let mode = fs::metadata(folder)?.permissions().mode();
    if mode & 0o077 == 0 {
        return Ok(());
    }
    fs::set_permissions(folder, Permissions::from_mode(mode & !0o077))
}

pub(crate) fn sync_parent(path: &Path) -> io::Result<()> {
    std::path::absolute(path)?.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all())
}
