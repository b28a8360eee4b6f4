//! The operator's commands. Each is a client of the admin routes, like any other.

mod backup;
mod client;
mod nodes;
mod status;
mod top;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;
use http::Method;
use kidoku_proxy::{DrillReport, Status, Verification};
use serde_json::json;

pub use client::print;
use client::{Client, Target};

#[derive(Subcommand)]
pub enum Command {
    /// Show the link, the shards and their replicas
    Status(Target),
    /// Watch the busiest chats, items, users and sources, and bots
    Top {
        #[command(flatten)]
        options: top::Options,
        #[command(flatten)]
        target: Target,
    },
    /// Rehearse on a live cluster: cut the link, heal it, fail over and back
    Drill {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        target: Target,
    },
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
        Command::Top { options, target } => top::run(&Client::new(target)?, &options).await,
        Command::Drill { yes, target } => drill(&Client::new(target)?, yes).await,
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

async fn drill(client: &Client, is_confirmed: bool) -> Result<()> {
    if !is_confirmed && std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        eprint!(
            "The cut is real: for about a second, calls that need the link get 503. Go on? [y/N] "
        );
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "no drill was run");
    }
    let report: DrillReport = client.call(Method::POST, "/v1/admin/drill", json!({})).await?;
    client.report(&report, |report| {
        let lines = report.steps.iter().map(|step| {
            let seconds = std::time::Duration::from(step.seconds).as_secs_f64();
            let outcome = step.error.clone().unwrap_or_else(|| format!("{} lost", step.lost));
            format!("{:<24} {seconds:>7.3} s  {outcome}\n", step.name)
        });
        lines.chain(report.passed.then(|| "The drill passed.\n".to_owned())).collect()
    })?;
    ensure!(report.passed, "the drill failed");
    Ok(())
}
