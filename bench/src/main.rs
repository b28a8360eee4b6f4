//! The `kidoku-bench` command. It exits 1 if a check failed, and 2 if it could not run to its end.

mod cli;

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use cli::{Cli, Command, Measure};
use kidoku_bench::load::{Interrupted, interruptible};
use kidoku_bench::report::Report;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};

fn main() -> ExitCode {
    execute(&Cli::parse()).unwrap_or_else(|error| {
        // The terminal may be gone.
        writeln!(stderr(), "error: {error:#}").ok();
        ExitCode::from(2)
    })
}

fn execute(cli: &Cli) -> Result<ExitCode> {
    Ok(match &cli.command {
        Command::Completions { shell } => match stdout().write_all(&cli::completions(*shell)) {
            // A reader that has had enough is no error.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
            _ => ExitCode::SUCCESS,
        },
        Command::Measure(command) => match measure(cli, command)? {
            report if report.cut_short => ExitCode::from(2),
            report if report.passed() => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        },
    })
}

fn measure(cli: &Cli, command: &Measure) -> Result<Report> {
    cli.output.validate()?;
    let runtime = match cli.threads {
        1 => Builder::new_current_thread().enable_all().build()?,
        threads => {
            Builder::new_multi_thread().worker_threads(threads.into()).enable_all().build()?
        }
    };
    let mut report = runtime.block_on(until_interrupted(command))?;
    if cfg!(debug_assertions) && !report.measurements.is_empty() {
        report.notes.push("this is a debug build, so the generator may be what is slow".to_owned());
    }
    cli.output.write(&report)?;
    Ok(report)
}

async fn until_interrupted(command: &Measure) -> Result<Report> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = (!outlives_terminal()).then(|| signal(SignalKind::hangup())).transpose()?;
    let signal = async {
        tokio::select! {
            _ = interrupt.recv() => Interrupted("SIGINT"),
            _ = terminate.recv() => Interrupted("SIGTERM"),
            Some(()) = async { hangup.as_mut()?.recv().await } => Interrupted("SIGHUP"),
        }
    };
    interruptible(command.run(), signal).await
}

/// Whether SIGHUP is ignored, as under `nohup`, which a handler would undo. Without `/proc`, the
/// sign is that `nohup` takes stderr away from the terminal.
fn outlives_terminal() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    ignored.map_or_else(|| !stderr().is_terminal(), |mask| mask & 1 == 1)
}
