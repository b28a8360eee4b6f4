//! An outgoing HTTP or HTTPS client, for the built-in worker and the operator's commands.

use std::path::Path;

use bytes::Bytes;
use http::Uri;
use http_body_util::Full;
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, RootCertStore};

use crate::lifecycle::StartError;

pub type HttpClient = Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

/// Shorter than any server's keep-alive, so that a request is not sent into a closing connection.
const IDLE_LIMIT: std::time::Duration = std::time::Duration::from_secs(1);

/// A client for `url` that trusts `authority`, or else the system's.
pub fn http_client(url: &Uri, authority: Option<&Path>) -> Result<HttpClient, StartError> {
    let tls = ClientConfig::builder_with_provider(kidoku_net::provider())
        .with_safe_default_protocol_versions()?;
    let tls = if authority.is_none() && url.scheme_str() == Some("https") {
        tls.with_native_roots().map_err(StartError::Roots)?
    } else {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(
            authority.map(kidoku_net::certificates).transpose()?.unwrap_or_default(),
        );
        tls.with_root_certificates(roots)
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls.with_no_client_auth())
        .https_or_http()
        .enable_http1();
    let mut client = Client::builder(TokioExecutor::new());
    Ok(client
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_LIMIT)
        .build(connector.wrap_connector(tcp)))
}
