//! `kidoku-bench replay`: plays recorded traffic and checks the state that it must lead to.
//!
//! Each kind of input has a module that reads, plays and checks it. [`messages`] is a log of who
//! wrote to whom; [`capture`] is what a proxy recorded.
//!
//! A file is read in full before the first call, so a bad line sends nothing. Begin with [`run`].

pub mod capture;
pub mod messages;
mod options;

use anyhow::{Context, Result, ensure};

pub use options::Options;

use crate::report::Report;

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
