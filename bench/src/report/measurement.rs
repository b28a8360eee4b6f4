//! The figures for one kind of call. Field names are those of the JSON output.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Measurement {
    pub name: String,
    pub seconds: f64,
    /// Those that succeeded. A batch is as many as it holds.
    pub operations: u64,
    pub per_second: f64,
    pub refused: u64,
    pub errors: u64,
    pub wrong: u64,
    /// Errors and wrong answers, counted by their message.
    pub causes: BTreeMap<String, u64>,
    /// Of calls that succeeded.
    pub latency_ms: Option<Latency>,
    /// The whole run's p99 over the median second's: near 1 when nothing stalls.
    pub p99_over_median_second: Option<f64>,
    pub series: Vec<Second>,
}

/// The calls that ended in one second of the run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Second {
    pub second: u64,
    pub operations: u64,
    pub failed: u64,
    pub latency_ms: Option<Latency>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Latency {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

impl Measurement {
    pub fn failed(&self) -> u64 {
        self.errors + self.wrong
    }
}

impl Latency {
    /// In milliseconds, from a histogram of microseconds.
    pub fn of(micros: &Histogram<u64>) -> Option<Self> {
        let at = |quantile| micros.value_at_quantile(quantile) as f64 / 1_000.0;
        (!micros.is_empty()).then(|| Self {
            p50: at(0.5),
            p90: at(0.9),
            p99: at(0.99),
            p999: at(0.999),
            max: at(1.0),
        })
    }
}
