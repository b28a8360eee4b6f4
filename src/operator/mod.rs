//! The operator's commands, such as `status`, `backup` and `failover`.
//!
//! Each reaches the cluster only through a proxy's HTTP routes, so a program can do whatever they
//! do. Each prints its result through `Client::report`, which is what makes `--json` work for all.
//!
//! Begin with [`run`], then `client.rs`. A command longer than a few lines has a file of its own.

mod backup;
mod client;
mod drill;
mod nodes;
mod placement;
mod recovery;
mod replicas;
mod shards;
mod status;
mod top;
mod verify;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Subcommand;
use http::Method;
use kidoku_model::Timestamp;
use kidoku_proxy::Status;
use serde_json::json;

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
    /// Save all data to a file under traffic, or follow every write into a folder
    Backup {
        /// A file, where `-` is standard output; with --follow, a folder
        path: PathBuf,
        /// Save a base and then every write until stopped, so that any moment can be restored
        #[arg(long)]
        follow: bool,
        #[command(flatten)]
        options: recovery::FollowOptions,
        #[command(flatten)]
        target: Target,
    },
    /// Fill an empty cluster from a backup, or finish a restore that was interrupted
    Restore {
        /// A backup's file, or the folder of `backup --follow`
        path: PathBuf,
        /// The moment to restore from a folder, with its zone: "2026-01-31 18:00 +09:00" [default: the newest]
        #[arg(long, value_name = "TIME", value_parser = recovery::parse_time)]
        until: Option<Timestamp>,
        #[command(flatten)]
        target: Target,
    },
    /// Split shards until there are so many, in both datacenters, under traffic
    Shards {
        count: usize,
        #[command(flatten)]
        target: Target,
    },
    /// Change how many replicas this datacenter keeps of each shard, under traffic
    Replicas {
        /// 1 or 3
        count: usize,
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
        Command::Drill { yes, target } => drill::run(&Client::new(target)?, yes).await,
        Command::Verify(target) => verify::run(&Client::new(target)?).await,
        Command::Failover { to, force, target } => {
            let client = Client::new(target)?;
            let status: Status = client
                .call(Method::POST, "/v1/admin/failover", json!({ "to": to, "force": force }))
                .await?;
            client.report(&status, |_| format!("{to} is the cart home.\n"))
        }
        Command::Backup { path, follow: true, options, target } => {
            ensure!(path.as_os_str() != "-", "`--follow` needs a folder, not standard output");
            recovery::follow(Client::new(target)?, &path, options).await
        }
        Command::Backup { path, target, .. } => backup::save(&Client::new(target)?, &path).await,
        Command::Restore { path, until, target } if path.is_dir() => {
            recovery::restore(&Client::new(target)?, &path, until).await
        }
        Command::Restore { path, until, target } => {
            let needs_folder = "`--until` needs the folder of `kidoku backup --follow`";
            ensure!(until.is_none(), "{needs_folder}, and {} is no folder", path.display());
            backup::restore(&Client::new(target)?, &path).await
        }
        Command::Shards { count, target } => shards::run(&Client::new(target)?, count).await,
        Command::Replicas { count, target } => replicas::run(&Client::new(target)?, count).await,
        Command::Node(NodeCommand::Add { name, target }) => {
            nodes::rebalance(&Client::new(target)?, &name, placement::next_move_onto).await
        }
        Command::Node(NodeCommand::Drain { name, target }) => {
            nodes::rebalance(&Client::new(target)?, &name, placement::next_move_off).await
        }
    }
}
