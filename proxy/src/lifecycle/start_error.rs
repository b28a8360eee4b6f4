//! Why a proxy could not start, or take up new settings.

use std::net::SocketAddr;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: String, cause: std::io::Error },
    #[error(
        "{0} is not a loopback address, so a key must be set, such as `auth.app_key`, or for a node `auth.metrics_key`"
    )]
    Exposed(SocketAddr),
    #[error("the settings no longer have `[{0}]`; going without it takes a restart")]
    Unprotected(&'static str),
    #[error(transparent)]
    Files(#[from] kidoku_net::Error),
    #[error("`proxy.tls.cert` and `proxy.tls.key` cannot be used: {0}")]
    Tls(#[from] rustls::Error),
    #[error("cannot load the system's certificate authorities: {0}")]
    Roots(std::io::Error),
    #[error("`proxy.capture` cannot record to {}: {cause}", file.display())]
    Capture { file: std::path::PathBuf, cause: std::io::Error },
}
