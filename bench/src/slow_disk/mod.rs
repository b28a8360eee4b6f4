//! Calls against a replica that is slow or frozen.
//!
//! A proxy hedges by asking a second replica when the first is late. Begin with `stalls.rs`, which
//! measures what that gains; [`frozen`] checks that the abandoned reads do not pile up. A write
//! cannot be hedged, and `writes.rs` measures what it suffers. Every call must still be answered
//! correctly.

pub mod frozen;
mod options;
mod setup;
mod stalls;
mod writes;

use anyhow::Result;

pub use options::Options;
use options::Part;

use crate::load::fill_report;
use crate::report::Report;

/// `run slow-disk`.
pub async fn run(options: &Options) -> Result<Report> {
    let mut report = Report::new("A slow disk");
    report.setting("duration", humantime::format_duration(options.duration));
    report.setting("rate", format!("{}/s", options.rate));
    report.setting("stalled", options.stalled);
    report.setting("sync delay", humantime::format_duration(options.sync_delay));
    fill_report(report, async |report| {
        if options.includes(Part::Reads) {
            stalls::measure(options, report).await?;
        }
        if options.includes(Part::Writes) {
            writes::measure(options, report).await?;
        }
        report.require_clean_calls();
        Ok(())
    })
    .await
}
