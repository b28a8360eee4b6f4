//! The one place that reads the machine's wall clock.

use std::time::{SystemTime, UNIX_EPOCH};

/// Microseconds since the Unix epoch. It may be wrong, and may jump either way, so whatever is
/// stored or decided takes its time from a [`Clock`](super::Clock) instead.
#[expect(clippy::disallowed_methods, reason = "this is the place")]
pub fn micros() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64)
}
