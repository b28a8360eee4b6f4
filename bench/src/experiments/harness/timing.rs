//! Times calls made one after another, and holds the figures to their targets.
//!
//! The two sides of a ratio take turns, so that whatever else the machine does falls on both.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::Failure;
use crate::load::{Outcome, Pace, Plan, Recorder, Until};
use crate::report::{Latency, Measurement, Report};

pub struct Stopwatch(Recorder);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Recorder::new(Instant::now()))
    }

    /// A failure ends the experiment, since later answers could no longer be checked.
    pub async fn time<T>(
        &self,
        label: &'static str,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T> {
        let began = Instant::now();
        let answer = call.await.context(label)?;
        self.0.record(Outcome::new(label, Ok(1)), began, Instant::now());
        Ok(answer)
    }

    pub fn measurements(self) -> Vec<Measurement> {
        self.0.finish(Instant::now())
    }

    pub fn finish(self, report: &mut Report) {
        report.measurements.extend(self.measurements());
    }
}

/// The order of sides 0 and 1 in a round. What came just before affects a time, so each leads by turns.
pub fn in_turn(round: usize) -> [usize; 2] {
    [round % 2, 1 - round % 2]
}

pub fn plan(pace: Pace, warm_up: f64, seconds: f64) -> Plan {
    let until = Until::Elapsed(Duration::from_secs_f64(seconds));
    Plan { pace, warm_up: Duration::from_secs_f64(warm_up), until }
}

/// The latency of the report's row with this name, in milliseconds.
pub fn latency(report: &Report, name: &str) -> Result<Latency> {
    let row = report.measurements.iter().find(|measurement| measurement.name == name);
    row.and_then(|row| row.latency_ms).with_context(|| format!("no call succeeded in `{name}`"))
}

/// The median of one row over that of another.
pub fn ratio(report: &Report, name: &str, base: &str) -> Result<f64> {
    Ok(latency(report, name)?.p50 / latency(report, base)?.p50)
}

pub fn at_most(report: &mut Report, name: &str, value: f64, limit: f64) {
    report.figure(name, value);
    report.check(name, value <= limit, format!("{value:.2}; the target is at most {limit}"));
}

pub fn at_least(report: &mut Report, name: &str, value: f64, floor: f64) {
    report.figure(name, value);
    report.check(name, value >= floor, format!("{value:.2}; the target is at least {floor}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_of_nothing_meets_no_target() {
        let mut report = Report::default();
        at_most(&mut report, "ratio", f64::NAN, 1.5);
        at_least(&mut report, "ratio", f64::NAN, 0.7);
        assert!(report.checks.iter().all(|check| !check.passed));
    }
}
