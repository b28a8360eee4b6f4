//! The `kidoku-bench` command. It exits 1 if a check failed, and 2 if it could not run.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use kidoku_bench::report::{Output, Report};
use kidoku_bench::{flags, replay};
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};

/// Measures Kidoku, and checks every answer that it times.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads that generate load; one leaves the most to a server on the same machine
    #[arg(long, global = true, default_value = "1", value_parser = flags::count)]
    threads: usize,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Play a message log flat out, then check every unread count
    Replay(replay::Options),
}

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
        threads => Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build()?,
    };
    let report = runtime.block_on(until_interrupted(&cli.command))?;
    cli.output.write(&report)?;
    Ok(report)
}

/// A signal drops the command, which stops any servers that it started.
async fn until_interrupted(command: &Command) -> Result<Report> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let work = async {
        match command {
            Command::Replay(options) => replay::run(options).await,
        }
    };
    tokio::select! {
        report = work => report,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_flags_clash() {
        super::Cli::command().debug_assert();
    }
}
