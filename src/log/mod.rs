//! The log on standard error: text for a person, or one JSON object a line.

mod json;

use std::io::IsTerminal;

use anyhow::{Context, Result};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::output::tell;
use crate::settings::LogFormat;

pub fn start(format: LogFormat) -> Result<()> {
    // openraft reports each missed heartbeat as an error; what matters is logged by the node.
    let filter = std::env::var("KIDOKU_LOG")
        .unwrap_or_else(|_| "warn,kidoku=info,openraft=off,quinn_udp=error".to_owned());
    let filter: Targets = filter.parse().context("KIDOKU_LOG is not a log filter")?;
    let lines = match format {
        LogFormat::Text => tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_ansi(std::io::stderr().is_terminal())
            .with_target(false)
            .boxed(),
        LogFormat::Json => {
            std::panic::set_hook(Box::new(json::report_panic));
            json::Lines.boxed()
        }
    };
    tracing_subscriber::registry().with(lines).with(filter).init();
    Ok(())
}

/// Says why the process ends, whatever the filter.
pub fn fatal(format: LogFormat, error: &anyhow::Error) {
    match format {
        LogFormat::Text => tell(&format!("kidoku: {error:#}\n")),
        LogFormat::Json => json::report_error(&format!("{error:#}")),
    }
}
