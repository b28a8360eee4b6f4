//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::operator;
use crate::settings::Source;

/// The store behind a messenger or a flash sale.
#[derive(Parser)]
#[command(name = "kidoku", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run one or two datacenters in this process, with no set-up
    Dev(Dev),
    /// Write a cluster's file and certificates
    Init(Init),
    /// Run the named processes of a cluster: nodes, proxies or its witness
    Serve {
        #[command(flatten)]
        source: ConfigArgs,
        /// Processes in the cluster's file, such as tokyo-node0
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    #[command(flatten)]
    Operator(operator::Command),
    /// Manage the certificates that processes show each other
    #[command(subcommand)]
    Cert(CertCommand),
    /// Print the OpenAPI document of the HTTP interface
    Openapi,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Dev {
    /// Where to keep the cluster's file and data
    #[arg(long, value_name = "DIR", default_value = "kidoku-data")]
    pub data: PathBuf,
    /// The first proxy's address; the second takes the next port
    #[arg(long, default_value = "127.0.0.1:7700")]
    pub listen: SocketAddr,
    /// One or two names, fixed at the first run [default: tokyo,osaka]
    #[arg(long, value_delimiter = ',')]
    pub datacenters: Option<Vec<String>>,
    /// Fixed at the first run [default: 2]
    #[arg(long)]
    pub shards: Option<u16>,
    /// Run a witness too, and fail over automatically; fixed at the first run
    #[arg(long)]
    pub witness: bool,
    /// A one-way delay between the sites, such as 10ms
    #[arg(long, value_parser = humantime::parse_duration)]
    pub wan_delay: Option<Duration>,
    /// Override a setting
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct Init {
    /// The folder to create
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// One or two names
    #[arg(long, value_delimiter = ',', default_value = "tokyo,osaka")]
    pub datacenters: Vec<String>,
    /// Nodes in each datacenter
    #[arg(long, default_value_t = 3)]
    pub nodes: u16,
    /// Copies of each shard in each datacenter: 1 or 3 [default: 3, or 1 with fewer nodes]
    #[arg(long)]
    pub replicas: Option<usize>,
    /// How many to start with; `kidoku shards` adds more later
    #[arg(long, default_value_t = 16)]
    pub shards: u16,
    /// Proxies in each datacenter
    #[arg(long, default_value_t = 1)]
    pub proxies: u16,
    /// Add a witness, for a third site, and fail over automatically
    #[arg(long)]
    pub witness: bool,
    /// The first proxy's HTTP port; all others follow it
    #[arg(long, default_value_t = 7700)]
    pub base_port: u16,
}

#[derive(Args, Clone)]
pub struct ConfigArgs {
    /// The cluster's file
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// Override a setting
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl From<ConfigArgs> for Source {
    fn from(arguments: ConfigArgs) -> Self {
        Self { file: arguments.config, overrides: arguments.set }
    }
}

#[derive(Subcommand)]
pub enum CertCommand {
    /// Write a new certificate and key for a process in the cluster's file
    Issue {
        name: String,
        /// The cluster's file
        #[arg(long, value_name = "FILE")]
        config: PathBuf,
    },
    /// Start issuing from a new authority, while still trusting the old ones
    NewAuthority {
        /// The cluster's file
        #[arg(long, value_name = "FILE")]
        config: PathBuf,
    },
}
