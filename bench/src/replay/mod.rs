//! `kidoku-bench replay`: plays recorded traffic and checks the state that it must lead to.
//!
//! Each kind of input has a module that reads, plays and checks it. [`messages`] is a log of who
//! wrote to whom; [`capture`] is what a proxy recorded.

pub mod capture;
pub mod messages;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::flags::{self, Server};
use crate::report::Report;

#[derive(Debug, clap::Args)]
pub struct Options {
    /// What `proxy.capture` recorded; or rows of `sender recipient time`; or a table whose header
    /// names `sender` and `chat` or `recipient`, and any of `time`, `id` and `body` or `bytes`
    pub file: PathBuf,
    #[command(flatten)]
    pub server: Server,
    /// A proxy of the other datacenter, whose counts are checked too
    #[arg(long, value_name = "URL")]
    pub peer_url: Option<String>,
    /// For a capture: a multiple of its own pace, or `max` for flat out [default: 1]
    #[arg(long, value_parser = capture::speed)]
    pub speed: Option<f64>,
    /// How many chats of a log, or calls of a capture, are played at once
    #[arg(long, default_value = "64", value_parser = flags::connections)]
    pub connections: usize,
    /// Send nothing; only compare the counts that an earlier replay left
    #[arg(long, conflicts_with = "dry_run")]
    pub check_only: bool,
    /// Only read the file and print its totals
    #[arg(long)]
    pub dry_run: bool,
    /// How long a datacenter that is behind may go without catching up further
    #[arg(long, default_value = "10s", value_parser = flags::duration)]
    pub settle: Duration,
}

pub async fn run(options: &Options) -> Result<Report> {
    let file = options.file.display();
    let bytes = std::fs::read(&options.file).with_context(|| format!("cannot read {file}"))?;
    let mut report = Report::new(format!("Replay of {file}"));
    if capture::Capture::is_one(&bytes) {
        let capture = capture::Capture::parse(&bytes).with_context(|| file.to_string())?;
        capture::replay(capture, options, &mut report).await?;
    } else {
        let log = messages::Log::parse(&bytes).with_context(|| file.to_string())?;
        let is_flat_out = options.speed.is_none_or(f64::is_infinite);
        ensure!(is_flat_out, "--speed is for captures; a message log is played flat out");
        messages::replay(&log, options, &mut report).await?;
    }
    Ok(report)
}
