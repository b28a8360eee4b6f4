//! Spares a backend that only fails: after a run of failures it gets one call at a time, as a
//! probe, until one succeeds. The other requests wait in their queues meanwhile.

use std::time::Duration;

use tokio::time::Instant;

/// Few enough that two proxies together give up within 20.
const FAILURES_TO_OPEN: u32 = 8;
const PROBE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Breaker {
    failures_in_a_row: u32,
    /// `None` while calls go freely.
    next_probe: Option<Instant>,
}

impl Breaker {
    /// When the next call may start, if only probes may.
    pub fn next_probe(&self) -> Option<Instant> {
        self.next_probe
    }

    /// Whether a call may start `now`. If it is a probe, the next one has to wait.
    pub fn admit(&mut self, now: Instant) -> bool {
        let Some(next) = &mut self.next_probe else { return true };
        let is_due = *next <= now;
        if is_due {
            *next = now + PROBE_INTERVAL;
        }
        is_due
    }

    pub fn observe(&mut self, is_sound: bool, now: Instant) {
        if is_sound {
            *self = Self::default();
            return;
        }
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        if self.failures_in_a_row == FAILURES_TO_OPEN {
            self.next_probe = Some(now + PROBE_INTERVAL);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backend_that_only_fails_is_probed_once_a_second_until_it_answers() {
        let (mut breaker, start) = (Breaker::default(), Instant::now());
        let moments = (0..5_500).map(|millis| start + Duration::from_millis(millis));
        let calls = moments.filter(|now| {
            let is_admitted = breaker.admit(*now);
            if is_admitted {
                breaker.observe(false, *now);
            }
            is_admitted
        });
        assert_eq!(calls.count(), 8 + 5);
        breaker.observe(true, start);
        assert!(breaker.admit(start) && breaker.admit(start));
    }
}
