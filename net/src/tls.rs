//! Mutual TLS: each side must show a certificate from an authority that the other trusts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rustls::client::verify_server_name;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::danger::ClientCertVerifier;
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::version::TLS13;
use rustls::{ClientConfig, RootCertStore, ServerConfig};

use crate::error::Error;
use crate::text_file::read_text;

#[derive(Clone, Debug)]
pub struct Credentials {
    /// More than one while an authority is being replaced.
    pub authorities: Vec<PathBuf>,
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Credentials {
    /// Reads the files, for accepting and for dialling.
    pub fn load(&self) -> Result<(QuicServerConfig, QuicClientConfig), Error> {
        let Trust { roots, clients } = self.trust()?;
        let (chain, key) = (certificates(&self.certificate)?, private_key(&self.key)?);
        let server = ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&TLS13])
            .map_err(Error::tls)?
            .with_client_cert_verifier(clients)
            .with_single_cert(chain.clone(), key.clone_key())
            .map_err(|cause| unusable(&self.key, cause))?;
        let client = ClientConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&TLS13])
            .map_err(Error::tls)?
            .with_root_certificates(roots)
            .with_client_auth_cert(chain, key)
            .map_err(|cause| unusable(&self.key, cause))?;
        Ok((server.try_into().map_err(Error::tls)?, client.try_into().map_err(Error::tls)?))
    }

    pub(crate) fn trust(&self) -> Result<Trust, Error> {
        let mut roots = RootCertStore::empty();
        for path in &self.authorities {
            for authority in certificates(path)? {
                roots.add(authority).map_err(|cause| unusable(path, cause))?;
            }
        }
        let roots = Arc::new(roots);
        let clients = WebPkiClientVerifier::builder_with_provider(roots.clone(), provider());
        Ok(Trust { roots, clients: clients.build().map_err(Error::tls)? })
    }
}

/// The authorities that a process trusts.
pub(crate) struct Trust {
    roots: Arc<RootCertStore>,
    clients: Arc<dyn ClientCertVerifier>,
}

impl Trust {
    /// Whether one of them issued the certificate that the peer showed.
    pub fn covers(&self, connection: &quinn::Connection) -> bool {
        peer_chain(connection).split_first().is_some_and(|(own, rest)| {
            self.clients.verify_client_cert(own, rest, UnixTime::now()).is_ok()
        })
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds with Rust and cc alone"
)]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let text = read_text(path).map_err(|cause| unusable(path, cause))?;
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
    match all.map_err(|cause| unusable(path, cause))? {
        none if none.is_empty() => Err(unusable(path, "it holds no certificate")),
        all => Ok(all),
    }
}

pub fn private_key(path: &Path) -> Result<PrivateKeyDer<'static>, Error> {
    let text = read_text(path).map_err(|cause| unusable(path, cause))?;
    PrivateKeyDer::from_pem_slice(text.as_bytes()).map_err(|cause| unusable(path, cause))
}

/// Whether the certificate that the peer showed is good for this name.
pub(crate) fn is_certified_as(connection: &quinn::Connection, name: &str) -> bool {
    let chain = peer_chain(connection);
    let verify = || {
        let certificate = ParsedCertificate::try_from(chain.first()?).ok()?;
        verify_server_name(&certificate, &ServerName::try_from(name).ok()?).ok()
    };
    verify().is_some()
}

fn peer_chain(connection: &quinn::Connection) -> Vec<CertificateDer<'static>> {
    let chain = connection.peer_identity().and_then(|identity| identity.downcast().ok());
    chain.map_or_else(Vec::new, |chain| *chain)
}

fn unusable(path: &Path, cause: impl ToString) -> Error {
    Error::File { path: path.to_owned(), cause: cause.to_string() }
}
