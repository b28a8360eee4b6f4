//! `kidoku cert`: issues the certificates that processes show each other, and rotates the authority.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use kidoku_net::{Authority, Identity, read_text};

use crate::atomic_file;
use crate::output::print;
use crate::settings::Source;

/// Writes a new certificate and key for a process that the cluster's file lists.
pub fn issue(file: &Path, name: &str) -> Result<()> {
    let settings = Source::file(file).load()?;
    let is_listed = settings.processes().iter().any(|process| process.name == name);
    ensure!(is_listed, "{name:?} is not in {}; add it there first", file.display());
    let certs = settings.certs();
    let authority = Authority::load(&Identity {
        certificate: read(&certs.join("ca.pem"))?,
        key: read(&certs.join("ca.key"))?,
    })?;
    save(&certs, name, &authority.issue(name)?)?;
    print(format!(
        "Wrote {name}.pem and {name}.key in {}. A running process takes them up on SIGHUP.\n",
        certs.display()
    ))
}

/// The first certificate in `ca.pem` is the one that `ca.key` issues under; all are trusted.
pub fn new_authority(file: &Path) -> Result<()> {
    let certs = Source::file(file).load()?.certs();
    let mut authority = Authority::create(&format!("Kidoku {:016x}", fastrand::u64(..)))?;
    authority.certificate += &read(&certs.join("ca.pem"))?;
    save(&certs, "ca", &authority)?;
    print(format!(
        "Put a new authority first in {}. Give that file to every process before you issue from it.\n",
        certs.join("ca.pem").display()
    ))
}

fn read(path: &Path) -> Result<String> {
    read_text(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes `NAME.key` and `NAME.pem`.
pub fn save(certs: &Path, name: &str, identity: &Identity) -> Result<()> {
    atomic_file::replace(&certs.join(format!("{name}.key")), &identity.key, 0o600)?;
    atomic_file::replace(&certs.join(format!("{name}.pem")), &identity.certificate, 0o644)
}
