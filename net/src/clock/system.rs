//! The one place that reads the machine's wall clock, and the time since it booted.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::time::{ClockId, clock_gettime};

/// Microseconds since the Unix epoch. It may be wrong, and may jump either way, so whatever is
/// stored or decided takes its time from a [`Clock`](super::Clock) instead.
#[expect(clippy::disallowed_methods, reason = "this is the place")]
pub fn micros() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64)
}

/// Nobody can set this, and unlike `Instant` it goes on while the machine is suspended.
pub fn uptime() -> Duration {
    let now = clock_gettime(ClockId::Boottime);
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
