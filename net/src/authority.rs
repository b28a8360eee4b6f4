//! A cluster's own certificate authority. Its certificates are how the processes in the cluster's
//! file prove their names.

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};

use crate::error::Error;

/// A certificate and its private key, as PEM.
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

pub struct Authority(Issuer<'static, KeyPair>);

impl Authority {
    /// `name` should be unique, so that several authorities can be trusted at once.
    pub fn create(name: &str) -> Result<Identity, Error> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate().map_err(Error::tls)?;
        let certificate = params.self_signed(&key).map_err(Error::tls)?.pem();
        Ok(Identity { certificate, key: key.serialize_pem() })
    }

    pub fn load(identity: &Identity) -> Result<Self, Error> {
        let key = KeyPair::from_pem(&identity.key).map_err(Error::tls)?;
        Issuer::from_ca_cert_pem(&identity.certificate, key).map(Self).map_err(Error::tls)
    }

    pub fn issue(&self, process: &str) -> Result<Identity, Error> {
        let mut params = CertificateParams::new([process.to_owned()]).map_err(Error::tls)?;
        params.distinguished_name.push(DnType::CommonName, process);
        params.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
        let key = KeyPair::generate().map_err(Error::tls)?;
        let certificate = params.signed_by(&key, &self.0).map_err(Error::tls)?.pem();
        Ok(Identity { certificate, key: key.serialize_pem() })
    }
}
