//! Logs a lasting fault when it begins, and then once a minute, however often it is met.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

pub(crate) const LOG_EVERY: Duration = Duration::from_secs(60);
/// The most that are logged in that time, since anyone who can reach the port can cause one.
const MAX_WARNINGS: usize = 256;

/// When each was last logged, by its peer and its text.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<HashMap<(String, String), Instant>>);

impl Warnings {
    pub fn warn(&self, peer: &str, warning: String) {
        if self.is_due(peer, &warning, Instant::now()) {
            tracing::warn!("{warning}");
        }
    }

    /// The peer is well again, so its next fault is news.
    pub fn forget(&self, peer: &str) {
        self.0.lock().retain(|(about, _), _| about != peer);
    }

    fn is_due(&self, peer: &str, warning: &str, now: Instant) -> bool {
        let (mut logged, key) = (self.0.lock(), (peer.to_owned(), warning.to_owned()));
        logged.retain(|_, at| now < *at + LOG_EVERY);
        let is_due = logged.len() < MAX_WARNINGS && !logged.contains_key(&key);
        if is_due {
            logged.insert(key, now);
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_logged_once_a_minute_unless_it_changes_or_comes_back() {
        let (warnings, start) = (Warnings::default(), Instant::now());
        let due = |text, seconds| warnings.is_due("a", text, start + Duration::from_secs(seconds));
        assert_eq!(
            [0, 1, 59, 60, 61].map(|at| due("silent", at)),
            [true, false, false, true, false]
        );
        assert!(due("unknown name", 62));
        warnings.forget("a");
        assert!(due("silent", 63));
    }
}
