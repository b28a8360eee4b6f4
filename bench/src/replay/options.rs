//! The flags of `replay`.

use std::path::PathBuf;
use std::time::Duration;

use crate::flags::{self, Server};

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
    #[arg(long, value_parser = speed)]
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

/// A multiple of the captured pace; flat out is an infinite one.
fn speed(text: &str) -> Result<f64, String> {
    match text.to_ascii_lowercase().as_str() {
        "max" => Ok(f64::INFINITY),
        multiple => flags::positive(multiple.trim_end_matches('x'))
            .map_err(|why| format!("{why}, or `max` for flat out")),
    }
}
