//! `kidoku init`: writes a new cluster's file and its certificates.

use std::fmt::Write as _;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kidoku_net::Authority;

use crate::cli::Init;
use crate::output::print;
use crate::settings::check_shape;
use crate::{atomic_file, cert};

pub const FILE: &str = "cluster.toml";
const WITNESS: &str = "witness0";

pub fn run(options: &Init) -> Result<()> {
    let (file, names) = create(options)?;
    let file = file.display();
    let mut text =
        format!("Wrote {file} and certificates. Edit its addresses, then run on each machine:\n\n");
    for name in names {
        writeln!(text, "  kidoku serve --config {file} {name}")?;
    }
    print(text)
}

/// The QUIC port of each process: nodes, then proxies, then the witness. They are UDP, so they could
/// share numbers with the HTTP ports, but following them keeps firewall rules and logs plain.
pub fn quic_ports(
    base_port: u16,
    proxies: usize,
    others: usize,
) -> Result<impl Iterator<Item = usize>> {
    let first = usize::from(base_port) + proxies.max(10);
    ensure!(
        base_port > 0 && first + others + proxies <= 65_536,
        "the ports that follow {base_port} do not fit from 1 to 65535"
    );
    Ok(first..)
}

/// Returns the file and the names of the processes.
pub fn create(options: &Init) -> Result<(PathBuf, Vec<String>)> {
    let Init { folder, datacenters, nodes, shards, proxies, witness, base_port, .. } = options;
    let replicas = options.replicas.unwrap_or(if *nodes < 3 { 1 } else { 3 });
    check_shape(datacenters, *shards, replicas)?;
    ensure!(
        usize::from(*nodes) >= replicas,
        "`--nodes` must be at least `--replicas`, which is {replicas}"
    );
    ensure!(*proxies > 0, "`--proxies` must be at least 1");
    ensure!(!witness || datacenters.len() == 2, "`--witness` needs two `--datacenters`");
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
         # How the cluster began; `kidoku shards` and `kidoku replicas` change it later, with no edit here.\n\
         # The first datacenter starts as the cart home.\n\
         [cluster]\nid = {id:?}\ndatacenters = {datacenters:?}\nshards = {shards}\nreplicas = {replicas}\n"
    );
    let mut ports = quic_ports(*base_port, proxies.len(), nodes.len() + usize::from(*witness))?;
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
    let witness = witness.then(|| WITNESS.to_owned());
    for (name, port) in witness.iter().zip(ports) {
        write!(
            text,
            "\n# It belongs in a third site, which fails independently of both datacenters.\n\
             [[witnesses]]\nname = {name:?}\naddress = \"127.0.0.1:{port}\"\n\n\
             [failover]\nautomatic = true\n"
        )?;
    }

    let (certs, authority) = (folder.join("certs"), Authority::create(&format!("Kidoku {id}"))?);
    fs::create_dir_all(&certs).with_context(|| format!("cannot create {}", certs.display()))?;
    cert::save(&certs, "ca", &authority)?;
    let names: Vec<_> =
        nodes.into_iter().chain(proxies).map(|(name, _)| name).chain(witness).collect();
    let authority = Authority::load(&authority)?;
    for name in &names {
        cert::save(&certs, name, &authority.issue(name)?)?;
    }
    // Last, so that a folder with this file is a complete one.
    atomic_file::replace(&file, &text, 0o644)?;
    Ok((file, names))
}
