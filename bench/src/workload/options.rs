//! The flags of a workload: how hard to call, and for how long.

use std::time::Duration;

use super::Shape;
use crate::flags;
use crate::http::Consistency;
use crate::load::{Pace, Plan, Until};
use crate::report::Report;

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub load: Load,
    #[command(flatten)]
    pub shape: Shape,
    /// How recent reads must be
    #[arg(long, value_enum, default_value_t)]
    pub consistency: Consistency,
}

#[derive(Debug, clap::Args)]
pub struct Load {
    /// Keep-alive connections, each with one call at a time
    #[arg(long, default_value = "64", value_parser = flags::connections)]
    pub connections: usize,
    /// How long to measure
    #[arg(long, default_value = "10s", value_parser = flags::measured)]
    pub duration: Duration,
    /// How long to run before measuring
    #[arg(long, default_value = "2s", value_parser = flags::duration)]
    pub warm_up: Duration,
    /// Calls a second, timed from when each was due [default: flat out]
    #[arg(long, value_parser = flags::positive)]
    pub rate: Option<f64>,
}

impl Load {
    pub fn plan(&self) -> Plan {
        Plan {
            pace: Pace::from_rate(self.rate),
            warm_up: self.warm_up,
            until: Until::Elapsed(self.duration),
        }
    }

    pub fn describe(&self, report: &mut Report) {
        report.setting("connections", self.connections);
        report.setting("duration", humantime::format_duration(self.duration));
        report.setting("warm-up", humantime::format_duration(self.warm_up));
        report.setting("rate", self.rate.map_or("flat out".to_owned(), |rate| format!("{rate}/s")));
    }
}
