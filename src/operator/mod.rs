//! The operator's commands. Each is a client of the admin routes, like any other.

mod backup;
mod client;
mod nodes;
mod status;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;
use http::Method;
use kidoku_proxy::{Status, Verification};
use serde_json::json;

use client::{Client, Target};

#[derive(Subcommand)]
pub enum Command {
    /// Show the link, the shards and their replicas
    Status(Target),
    /// Recount every counter, and compare replicas and datacenters
    Verify(Target),
    /// Move the cart home to a datacenter
    Failover {
        #[arg(long, value_name = "DATACENTER")]
        to: String,
        /// Take over without the other datacenter; --url must be a proxy of the one that takes over
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        target: Target,
    },
    /// Save all data to a file, under traffic
    Backup {
        file: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Fill an empty cluster from a backup
    Restore {
        file: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Move replicas onto or off a node
    #[command(subcommand)]
    Node(NodeCommand),
}

#[derive(Subcommand)]
pub enum NodeCommand {
    /// Spread replicas onto a node that is newly listed in the cluster's file, and running
    Add {
        name: String,
        #[command(flatten)]
        target: Target,
    },
    /// Move all replicas off a node
    Drain {
        name: String,
        #[command(flatten)]
        target: Target,
    },
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Status(target) => {
            let client = Client::new(target)?;
            client.report(&client.status().await?, status::show)
        }
        Command::Verify(target) => verify(&Client::new(target)?).await,
        Command::Failover { to, force, target } => {
            let client = Client::new(target)?;
            let status: Status = client
                .call(Method::POST, "/v1/admin/failover", json!({ "to": to, "force": force }))
                .await?;
            client.report(&status, |_| format!("{to} is the cart home.\n"))
        }
        Command::Backup { file, target } => backup::save(&Client::new(target)?, &file).await,
        Command::Restore { file, target } => backup::restore(&Client::new(target)?, &file).await,
        Command::Node(NodeCommand::Add { name, target }) => {
            nodes::rebalance(&Client::new(target)?, &name, nodes::onto).await
        }
        Command::Node(NodeCommand::Drain { name, target }) => {
            nodes::rebalance(&Client::new(target)?, &name, nodes::off).await
        }
    }
}

async fn verify(client: &Client) -> Result<()> {
    let found: Verification = client.call(Method::POST, "/v1/admin/verify", json!({})).await?;
    client.report(&found, |Verification { copies, counters, skipped_slots, findings, .. }| {
        let mut text = format!("Recounted {counters} counters and compared {copies} copies of shards.\n");
        if *skipped_slots > 0 {
            text += &format!("{skipped_slots} of 4096 slots were being written, and were recounted but not compared.\n");
        }
        findings.iter().fold(text, |text, finding| text + finding + "\n")
    })?;
    ensure!(found.passed, "verification has {} findings", found.findings.len());
    Ok(())
}
