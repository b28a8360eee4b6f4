//! `kidoku init` and `kidoku cert`: writing a cluster's file and its certificates.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kidoku_net::{Authority, Identity};

use crate::cli::Init;
use crate::settings::{Source, check_shape};

pub const FILE: &str = "cluster.toml";

pub fn run(options: &Init) -> Result<()> {
    let (file, names) = create(options)?;
    println!(
        "Wrote {} and certificates. Edit its addresses, then run on each machine:\n",
        file.display()
    );
    for name in names {
        println!("  kidoku serve --config {} {name}", file.display());
    }
    Ok(())
}

/// The QUIC port of each process: nodes first, then proxies. They are UDP, so they could share
/// numbers with the HTTP ports, but following them keeps firewall rules and logs plain.
pub fn quic_ports(
    base_port: u16,
    proxies: usize,
    nodes: usize,
) -> Result<impl Iterator<Item = usize>> {
    let first = usize::from(base_port) + proxies.max(10);
    ensure!(
        base_port > 0 && first + nodes + proxies <= 65_536,
        "the ports that follow {base_port} do not fit from 1 to 65535"
    );
    Ok(first..)
}

/// Returns the file and the names of the processes.
pub fn create(options: &Init) -> Result<(PathBuf, Vec<String>)> {
    let Init { folder, datacenters, nodes, shards, proxies, base_port, .. } = options;
    let replicas = options.replicas.unwrap_or(if *nodes < 3 { 1 } else { 3 });
    check_shape(datacenters, *shards, replicas)?;
    ensure!(
        usize::from(*nodes) >= replicas,
        "`--nodes` must be at least `--replicas`, which is {replicas}"
    );
    ensure!(*proxies > 0, "`--proxies` must be at least 1");
    let file = folder.join(FILE);
    ensure!(!file.exists(), "{} already exists", file.display());

    let named = |role: &str, count: u16| -> Vec<_> {
        let all = datacenters.iter().flat_map(|datacenter| {
            (0..count).map(move |n| (format!("{datacenter}-{role}{n}"), datacenter))
        });
        all.collect()
    };
    let (nodes, proxies) = (named("node", *nodes), named("proxy", *proxies));
    let id = format!("{:016x}", fastrand::u64(..));
    let mut text = format!(
        "# Every process of the cluster reads this file. Addresses are for you to edit.\n\n\
         # Fixed for the life of the cluster. The first datacenter starts as the cart home.\n\
         [cluster]\nid = {id:?}\ndatacenters = {datacenters:?}\nshards = {shards}\nreplicas = {replicas}\n"
    );
    let mut ports = quic_ports(*base_port, proxies.len(), nodes.len())?;
    for ((name, datacenter), port) in nodes.iter().zip(&mut ports) {
        write!(
            text,
            "\n[[nodes]]\nname = {name:?}\ndatacenter = {datacenter:?}\naddress = \"127.0.0.1:{port}\"\n"
        )?;
    }
    for (((name, datacenter), port), http) in proxies.iter().zip(&mut ports).zip(*base_port..) {
        write!(
            text,
            "\n[[proxies]]\nname = {name:?}\ndatacenter = {datacenter:?}\naddress = \"127.0.0.1:{port}\"\n"
        )?;
        writeln!(text, "http = \"127.0.0.1:{http}\"")?;
    }

    let (certs, authority) = (folder.join("certs"), Authority::create(&format!("Kidoku {id}"))?);
    fs::create_dir_all(&certs).with_context(|| format!("cannot create {}", certs.display()))?;
    save(&certs, "ca", &authority)?;
    let names: Vec<_> = nodes.into_iter().chain(proxies).map(|(name, _)| name).collect();
    let authority = Authority::load(&authority)?;
    for name in &names {
        save(&certs, name, &authority.issue(name)?)?;
    }
    // Last, so that a folder with this file is a complete one.
    replace(&file, &text, 0o644)?;
    Ok((file, names))
}

pub fn reissue(file: &Path, name: &str) -> Result<()> {
    let settings = Source::file(file).load()?;
    let is_listed = settings.processes().iter().any(|process| process.name == name);
    ensure!(is_listed, "{name:?} is not in {}; add it there first", file.display());
    let certs = settings.certs();
    let authority = Authority::load(&Identity {
        certificate: read(&certs.join("ca.pem"))?,
        key: read(&certs.join("ca.key"))?,
    })?;
    save(&certs, name, &authority.issue(name)?)?;
    println!(
        "Wrote {name}.pem and {name}.key in {}. A running process takes them up on SIGHUP.",
        certs.display()
    );
    Ok(())
}

/// The first certificate in `ca.pem` is the one that `ca.key` issues under; all are trusted.
pub fn new_authority(file: &Path) -> Result<()> {
    let certs = Source::file(file).load()?.certs();
    let mut authority = Authority::create(&format!("Kidoku {:016x}", fastrand::u64(..)))?;
    authority.certificate += &read(&certs.join("ca.pem"))?;
    save(&certs, "ca", &authority)?;
    println!(
        "Put a new authority first in {}. Give that file to every process before you issue from it.",
        certs.join("ca.pem").display()
    );
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn save(certs: &Path, name: &str, identity: &Identity) -> Result<()> {
    replace(&certs.join(format!("{name}.key")), &identity.key, 0o600)?;
    replace(&certs.join(format!("{name}.pem")), &identity.certificate, 0o644)
}

fn replace(path: &Path, text: &str, mode: u32) -> Result<()> {
    let draft = path.with_added_extension("new");
    let write = || {
        let mut file =
            fs::File::options().write(true).create(true).truncate(true).mode(mode).open(&draft)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        fs::File::open(std::path::absolute(path)?.parent().unwrap_or(path))?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
