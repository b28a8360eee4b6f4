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
mod log;
mod operator;
mod output;
mod serve;
mod settings;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use cli::{CertCommand, Cli, Command};
use settings::{LogFormat, Source};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let format = log_format(&command);
    let ran = log::start(format).and_then(|()| {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let ran = runtime.block_on(run(command));
        // Do not wait for blocking tasks: a compaction under way is slow, and safe to abandon.
        runtime.shutdown_background();
        ran
    });
    match ran {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::fatal(format, &error);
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
        Command::Openapi => output::print(format!("{:#}\n", kidoku_proxy::openapi_document())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kidoku", &mut script);
            output::print(script)
        }
    }
}

/// Only a server has settings; any other command speaks to a person.
fn log_format(command: &Command) -> LogFormat {
    match command {
        Command::Serve { source, .. } => Source::from(source.clone()).log_format(),
        Command::Dev(options) => {
            Source { file: options.data.join(init::FILE), overrides: options.set.clone() }
                .log_format()
        }
        _ => LogFormat::Text,
    }
}
