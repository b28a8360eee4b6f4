//! The report itself: settings, measurements, figures, checks and notes.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Serialize;

use super::{Measurement, grouped};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub title: String,
    /// A signal stopped the command, and this is what it had found by then.
    pub cut_short: bool,
    pub settings: BTreeMap<String, String>,
    pub measurements: Vec<Measurement>,
    /// Totals and ratios that are no single measurement.
    pub figures: Vec<Figure>,
    pub checks: Vec<Check>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Figure {
    pub name: String,
    pub value: f64,
}

/// Something that must hold. One that does not makes the command exit non-zero.
#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

/// Operations a second, of all kinds together. `sum` would make -0 of none.
pub fn throughput(measurements: &[Measurement]) -> f64 {
    measurements.iter().fold(0.0, |total, measurement| total + measurement.per_second)
}

impl Report {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn setting(&mut self, name: &str, value: impl Display) {
        self.settings.insert(name.to_owned(), value.to_string());
    }

    pub fn figure(&mut self, name: impl Into<String>, value: f64) {
        self.figures.push(Figure { name: name.into(), value });
    }

    pub fn check(&mut self, name: impl Into<String>, passed: bool, detail: impl Into<String>) {
        self.checks.push(Check { name: name.into(), passed, detail: detail.into() });
    }

    /// Adds measurements as `phase: label`.
    pub fn phase(&mut self, phase: &str, measurements: Vec<Measurement>) {
        for mut measurement in measurements {
            measurement.name = format!("{phase}: {}", measurement.name);
            self.measurements.push(measurement);
        }
    }

    /// Adds the check that calls were measured, and that none met an error or a wrong answer.
    pub fn require_clean_calls(&mut self) {
        let sum = |count: fn(&Measurement) -> u64| self.measurements.iter().map(count).sum::<u64>();
        let (done, errors, wrong) = (sum(|m| m.operations), sum(|m| m.errors), sum(|m| m.wrong));
        let detail = format!(
            "{} operations, {} errors, {} wrong answers",
            grouped(done),
            grouped(errors),
            grouped(wrong)
        );
        self.check("every call was answered correctly", done > 0 && errors + wrong == 0, detail);
    }

    pub fn passed(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }
}
