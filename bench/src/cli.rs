//! The command line, and which module each command belongs to.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use kidoku_bench::flags::Server;
use kidoku_bench::report::{Output, Report};
use kidoku_bench::workload::{self, Workload};
use kidoku_bench::{compare, experiments, faults, flash_sale, replay, slow_disk};

/// Measures Kidoku, and checks every answer that it times.
#[derive(clap::Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads that generate load; one leaves the most to a server on the same machine
    #[arg(long, global = true, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: u16,
    #[command(flatten)]
    pub output: Output,
}

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Measure(Box<Measure>),
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

/// The commands that end in a report.
#[derive(clap::Subcommand)]
pub enum Measure {
    /// Play a capture and compare statuses, or a message log and check every unread count
    Replay(replay::Options),
    /// Put a workload on a running cluster, or run an experiment that starts its own
    #[command(subcommand_value_name = "WORKLOAD", subcommand_help_heading = "Workloads")]
    Run {
        #[command(flatten)]
        server: Server,
        #[command(subcommand)]
        experiment: Experiment,
    },
    /// Start Kidoku, Valkey and PostgreSQL on loopback, and give each the same work
    Compare(compare::Options),
}

#[derive(clap::Subcommand)]
pub enum Experiment {
    /// Send one message a call
    Sends(workload::Options),
    /// Send many messages a call
    Batches(workload::Options),
    /// Ask for a member's unread count
    Unread(workload::Options),
    /// Fetch a chat's newest 50 messages
    Pages(workload::Options),
    /// Mark chats read, with the sends that give each read something to cover
    Reads(workload::Options),
    /// Fetch a user's list of chats
    Inboxes(workload::Options),
    /// A messenger: 20% sends, 15% reads, 30% unread counts, 25% pages, 10% inboxes
    Mix(workload::Options),
    /// Put one well-stocked item in carts
    HotItem(workload::Options),
    /// Rush one item while others shop as usual, then check the books
    FlashSale(flash_sale::Options),
    /// Start a cluster, break it in every way under traffic, and check the history
    Faults(faults::Options),
    /// Start a cluster, slow one node's disk, and time reads with and without hedging, and writes
    SlowDisk(slow_disk::Options),
    /// Start a cluster, freeze a replica, and watch the proxy's tasks and memory through many reads
    FrozenReplica(slow_disk::frozen::Options),
    #[command(flatten)]
    SelfHosted(experiments::Experiment),
}

pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "kidoku-bench", &mut script);
    script
}

impl Measure {
    pub async fn run(&self) -> Result<Report> {
        match self {
            Self::Replay(options) => replay::run(options).await,
            Self::Run { server, experiment } => experiment.run(server).await,
            Self::Compare(options) => compare::run(options).await,
        }
    }
}

impl Experiment {
    async fn run(&self, server: &Server) -> Result<Report> {
        let target = server.target()?;
        let (workload, options) = match self {
            Self::Sends(options) => (Workload::Sends, options),
            Self::Batches(options) => (Workload::Batches, options),
            Self::Unread(options) => (Workload::Unread, options),
            Self::Pages(options) => (Workload::Pages, options),
            Self::Reads(options) => (Workload::Reads, options),
            Self::Inboxes(options) => (Workload::Inboxes, options),
            Self::Mix(options) => (Workload::Mix, options),
            Self::HotItem(options) => (Workload::HotItem, options),
            Self::FlashSale(options) => return flash_sale::run(options, &target).await,
            Self::Faults(options) => return faults::run(options).await,
            Self::SlowDisk(options) => return slow_disk::run(options).await,
            Self::FrozenReplica(options) => return slow_disk::frozen::run(options).await,
            Self::SelfHosted(experiment) => return experiment.run().await,
        };
        workload::run(workload, options, &target).await
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser, ValueEnum};

    #[test]
    fn no_flags_clash() {
        super::Cli::command().debug_assert();
    }

    #[test]
    fn every_shell_completes_the_workloads_and_their_flags() {
        for shell in super::Shell::value_variants() {
            let script = String::from_utf8(super::completions(*shell)).unwrap();
            assert!(script.contains("flash-sale") && script.contains("buyers"), "{shell}");
        }
    }

    #[test]
    fn sizes_and_durations_have_bounds() {
        for (flag, good, bad) in [
            ("run sends --duration", "1ms", "0"),
            ("run flash-sale --duration", "1ms", "0s"),
            ("run slow-disk --duration", "1ms", "0"),
            ("run faults --duration", "0s", "31d"),
            ("compare --duration", "1ms", "0"),
            ("run sends --connections", "65535", "65536"),
            ("run flash-sale --connections", "65535", "65536"),
            ("replay log --connections", "65535", "65536"),
            ("compare --chats", "10000000", "10000001"),
            ("run flash-sale --buyers", "10000000", "10000001"),
            ("run streams --scale", "10", "11"),
        ] {
            let parses =
                |value| super::Cli::try_parse_from(format!(" {flag} {value}").split(' ')).is_ok();
            assert!(parses(good) && !parses(bad), "{flag}");
        }
    }
}
