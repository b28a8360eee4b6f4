//! The `kidoku-bench` command. It exits 1 if a check failed, and 2 if it could not run.

mod cli;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use cli::{Cli, Command};
use kidoku_bench::report::Report;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};

fn main() -> ExitCode {
    match execute(&Cli::parse()) {
        Ok(report) if report.passed() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn execute(cli: &Cli) -> Result<Report> {
    cli.output.validate()?;
    let runtime = match cli.threads {
        1 => Builder::new_current_thread().enable_all().build()?,
        threads => {
            Builder::new_multi_thread().worker_threads(threads.into()).enable_all().build()?
        }
    };
    let mut report = runtime.block_on(until_interrupted(&cli.command))?;
    if cfg!(debug_assertions) && !report.measurements.is_empty() {
        report.notes.push("this is a debug build, so the generator may be what is slow".to_owned());
    }
    cli.output.write(&report)?;
    Ok(report)
}

/// A signal drops the command, which stops any servers that it started.
async fn until_interrupted(command: &Command) -> Result<Report> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        report = command.run() => report,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    }
}
