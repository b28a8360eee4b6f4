//! Replays what `proxy.capture` recorded, and reports where statuses and latencies differ.
//!
//! At any speed, a call waits for the earlier calls that it may depend on. Begin with `play.rs`;
//! `file.rs` reads the capture, and `order.rs` says what waits for what.

mod assigned;
mod differences;
mod file;
mod order;
mod play;
mod repeats;
mod scope;
#[cfg(test)]
mod tests;

use anyhow::Result;

pub use file::{BadCapture, Capture};

use super::Options;
use crate::report::{Report, grouped};

pub(super) async fn replay(capture: Capture, options: &Options, report: &mut Report) -> Result<()> {
    anyhow::ensure!(
        !options.check_only && options.peer_url.is_none(),
        "--check-only and --peer-url are for message logs, and this file is a capture"
    );
    report.figure("calls", capture.calls.len() as f64);
    report.figure("seconds captured", capture.length().as_secs_f64());
    if capture.dropped > 0 {
        let dropped = grouped(capture.dropped);
        report.notes.push(format!("the proxy left {dropped} calls out of the capture, to keep up"));
    }
    for line in &capture.cut_lines {
        report.notes.push(format!("line {line} was cut short, and is left out"));
    }
    if options.dry_run {
        return Ok(());
    }

    let (target, speed) = (options.server.target()?, options.speed.unwrap_or(1.0));
    target.ready().await?;
    report.setting("url", &target);
    report.setting("connections", options.connections);
    report.setting("speed", if speed.is_finite() { format!("{speed}x") } else { "max".into() });
    play::play(capture, &target, options.connections, speed, report).await
}
