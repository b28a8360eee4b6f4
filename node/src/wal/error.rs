//! What can go wrong with the log's files.

use std::io;
use std::path::PathBuf;

use super::disk::Disk;
use super::lsn::Lsn;

#[derive(Debug, thiserror::Error)]
pub enum WalError {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path} is damaged at byte {offset}: {why}")]
    Damaged { path: PathBuf, offset: u64, why: String },
}

pub(super) fn failed(disk: &dyn Disk, name: &str) -> impl FnOnce(io::Error) -> WalError {
    move |cause| WalError::Io { path: disk.path().join(name), cause }
}

pub(super) fn damaged(
    disk: &dyn Disk,
    segment: Lsn,
    offset: u64,
    why: impl Into<String>,
) -> WalError {
    WalError::Damaged { path: disk.path().join(segment.file_name()), offset, why: why.into() }
}
