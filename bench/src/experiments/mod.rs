//! Experiments that each start their own Kidoku and measure one property of it against a target.
//!
//! Targets are ratios within one run where they can be, so that they hold on any machine. No
//! experiment uses another; what they share is in `harness`. Begin with `idle.rs`, the shortest.

mod backend;
mod costs;
mod growth;
mod harness;
mod hot_keys;
mod idle;
mod inbox;
mod link;
mod orders;
mod overload;
mod reactions;
mod recovery;
mod slowdown;
mod split;
mod steady;
mod streams;
mod visibility;
mod witness;

use anyhow::Result;

pub use harness::Options;

use crate::report::Report;

#[derive(clap::Subcommand)]
pub enum Experiment {
    /// Start a server, and measure its memory and CPU while nobody calls
    Idle(Options),
    /// Start a server, and offer its built-in worker ten times what the backend can do
    Backend(Options),
    /// Start two proxies, and time a write through one into the other's cache
    Visibility(Options),
    /// Start a server, and compare its busiest keys out of a million with the truth
    HotKeys(Options),
    /// Start a server, send on 5,000 connections, and then freeze its node
    Overload(Options),
    /// Start two datacenters, and measure a failover, their lag and a catch-up
    Link(Options),
    /// Start three sites, measure what staying in sync costs, and lose each in turn
    Witness(Options),
    /// Start a server, and compare a user with a million chats to one with 100
    Inbox(Options),
    /// Start a server, and time a page whose message has 100,000 reactions or replies
    Reactions(Options),
    /// Start a server, time orders of 1 to 1,000 lines, and open a drop to 100,000 buyers
    Orders(Options),
    /// Start a server, and deliver events to 5,000 open streams
    Streams(Options),
    /// Start a server, grow one chat to 10 million messages, and see what gets slower
    Growth(Options),
    /// Start three replicas, send for ten minutes, and watch the p99 and the memory
    Steady(steady::Options),
    /// Start servers, and time sends across the split of a small shard and of a large one
    Split(Options),
    /// Start servers, measure what a backup's follower costs, and restore two sizes of backup
    Recovery(Options),
    /// Start clusters of several shapes, and measure the CPU time of each operation
    Costs(Options),
    /// Start two builds of Kidoku, and compare the CPU time of their sends and pages
    Slowdown(slowdown::Options),
}

impl Experiment {
    pub async fn run(&self) -> Result<Report> {
        match self {
            Self::Idle(options) => options.run_experiment("idle", idle::run).await,
            Self::Backend(options) => options.run_experiment("backend", backend::run).await,
            Self::Visibility(options) => {
                options.run_experiment("visibility", visibility::run).await
            }
            Self::HotKeys(options) => options.run_experiment("hot-keys", hot_keys::run).await,
            Self::Overload(options) => options.run_experiment("overload", overload::run).await,
            Self::Link(options) => options.run_experiment("link", link::run).await,
            Self::Witness(options) => options.run_experiment("witness", witness::run).await,
            Self::Inbox(options) => options.run_experiment("inbox", inbox::run).await,
            Self::Reactions(options) => options.run_experiment("reactions", reactions::run).await,
            Self::Orders(options) => options.run_experiment("orders", orders::run).await,
            Self::Streams(options) => options.run_experiment("streams", streams::run).await,
            Self::Growth(options) => options.run_experiment("growth", growth::run).await,
            Self::Steady(options) => {
                let run =
                    async |_: &Options, report: &mut Report| steady::run(options, report).await;
                options.common.run_experiment("steady", run).await
            }
            Self::Split(options) => options.run_experiment("split", split::run).await,
            Self::Recovery(options) => options.run_experiment("recovery", recovery::run).await,
            Self::Costs(options) => options.run_experiment("costs", costs::run).await,
            Self::Slowdown(options) => {
                let run =
                    async |_: &Options, report: &mut Report| slowdown::run(options, report).await;
                options.common.run_experiment("slowdown", run).await
            }
        }
    }
}
