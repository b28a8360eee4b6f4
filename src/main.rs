//! The `kidoku` command. It reads the settings, starts nodes and proxies, and gives operators their
//! tools. How data is stored and served is decided in the other crates, never here.
//!
//! Begin with [`cli`] for the commands, and [`serve`] for how a process starts and stops. [`init`]
//! and [`cert`] write a cluster's files, [`dev`] is `init` and `serve` in one, and [`operator`]
//! calls a running cluster.

#![deny(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "they panic at a closed pipe; see `output`"
)]

mod atomic_file;
mod cert;
mod cli;
mod dev;
mod init;
mod operator;
mod output;
mod serve;
mod settings;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use cli::{CertCommand, Cli, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let ran = start_logging().and_then(|()| {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let ran = runtime.block_on(run(command));
        // Do not wait for blocking tasks: a compaction under way is slow, and safe to abandon.
        runtime.shutdown_background();
        ran
    });
    match ran {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(&format!("kidoku: {error:#}\n"));
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Dev(options) => dev::run(options).await,
        Command::Init(options) => init::run(&options),
        Command::Serve { source, names } => serve::run(source.into(), &names, |_| Ok(())).await,
        Command::Cert(CertCommand::Issue { name, config }) => cert::issue(&config, &name),
        Command::Cert(CertCommand::NewAuthority { config }) => cert::new_authority(&config),
        Command::Operator(command) => operator::run(command).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kidoku", &mut script);
            output::print(script)
        }
    }
}

fn start_logging() -> Result<()> {
    // openraft reports each missed heartbeat as an error; what matters is logged by the node.
    let filter = std::env::var("KIDOKU_LOG")
        .unwrap_or_else(|_| "warn,kidoku=info,openraft=off,quinn_udp=error".to_owned());
    let filter: Targets = filter.parse().context("KIDOKU_LOG is not a log filter")?;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(lines.with_target(false)).with(filter).init();
    Ok(())
}
