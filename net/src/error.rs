//! What can go wrong in reaching another process.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {path}: {cause}")]
    File { path: PathBuf, cause: String },
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    #[error("cannot listen on {address} (UDP): {cause}")]
    Bind { address: String, cause: io::Error },
    #[error("cannot reach {peer}: {cause}")]
    Unreachable { peer: String, cause: String },
    #[error("the stream broke: {0}")]
    Broken(#[from] io::Error),
    #[error("the other side closed the stream")]
    Closed,
}

impl Error {
    pub(crate) fn tls(cause: impl ToString) -> Self {
        Self::Tls(cause.to_string())
    }
}
