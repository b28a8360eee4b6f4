//! The folder that a follower writes to, and that it holds against any other.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kidoku_model::Timestamp;

use super::catalog::{Catalog, names};
use super::file::{DRAFT_PREFIX, Name, Saved};

pub struct Folder {
    pub path: PathBuf,
    /// The system releases it however the process ends.
    _lock: File,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).or_else(|error| {
            if path.exists() {
                bail!("it is not a folder")
            } else {
                Err(anyhow::Error::from(error))
            }
        })?;
        let lock =
            File::options().append(true).create(true).mode(0o600).open(path.join(".lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another follower is writing to it"),
            locked => locked.context("it cannot be locked")?,
        }
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Deletes the files that no time from `horizon` on needs. Returns how many they were.
    pub fn prune(&self, horizon: Timestamp) -> Result<usize> {
        let mut catalog = Catalog::read(&self.path)?;
        let mut old = names(&self.path)?;
        loop {
            let Some(base) = catalog.oldest_needed(horizon).map(Name::base) else { return Ok(0) };
            old.retain(|name| name.number < base.number);
            if old.is_empty() {
                return Ok(0);
            }
            // It has lain on the disk for a long time, and is about to be the only way to its times.
            match Saved::open(&self.path, base).and_then(Saved::verify) {
                Ok(()) => break,
                Err(error) => {
                    tracing::warn!("{base} is of no use, so older files are kept: {error:#}");
                    catalog.reject(base, &error);
                }
            }
        }
        for name in &old {
            fs::remove_file(self.path.join(name.to_string()))
                .with_context(|| format!("cannot delete {name}"))?;
        }
        Ok(old.len())
    }
}
