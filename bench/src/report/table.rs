//! The cells and number formats that the text and the HTML report share.

use super::Measurement;

pub(super) const COLUMNS: [&str; 11] = [
    "",
    "operations",
    "per second",
    "p50 ms",
    "p90 ms",
    "p99 ms",
    "p99.9 ms",
    "max ms",
    "p99/typical",
    "refused",
    "failed",
];

pub(super) fn row(measurement: &Measurement) -> [String; 11] {
    let optional = |value: Option<f64>| value.map_or("-".to_owned(), |value| format!("{value:.2}"));
    let latency = measurement.latency_ms;
    [
        measurement.name.clone(),
        grouped(measurement.operations),
        grouped(measurement.per_second.round() as u64),
        optional(latency.map(|latency| latency.p50)),
        optional(latency.map(|latency| latency.p90)),
        optional(latency.map(|latency| latency.p99)),
        optional(latency.map(|latency| latency.p999)),
        optional(latency.map(|latency| latency.max)),
        optional(measurement.p99_over_median_second),
        grouped(measurement.refused),
        grouped(measurement.failed()),
    ]
}

/// A count with thousands separators.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Two decimals where they matter.
pub(super) fn number(value: f64) -> String {
    if value >= 100.0 || (value >= 0.0 && value.fract() == 0.0) {
        grouped(value.round() as u64)
    } else {
        format!("{value:.2}")
    }
}
