//! Keeps the log past `wal.keep` for a peer that is being reseeded.
//!
//! What is written during a reseed has to follow it from the log. Were that trimmed meanwhile, the
//! peer would need another reseed, and so on for ever. So the log is kept while the reseed makes
//! progress or may yet resume, and for as long again afterwards, for the peer to catch up.

use std::time::Duration;

use tokio::time::Instant;

const AT_LEAST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct ReseedLogPin {
    /// When the reseed that is under way began.
    began: Option<Instant>,
    until: Option<Instant>,
    resumable_until: Option<Instant>,
}

impl ReseedLogPin {
    pub fn begin(&mut self, now: Instant) {
        self.began = Some(now);
        self.progress(now);
    }

    pub fn progress(&mut self, now: Instant) {
        if let Some(began) = self.began {
            self.until = Some(now + (now - began) + AT_LEAST);
        }
    }

    /// The reseed was interrupted, and can be resumed `until` then.
    pub fn pause(&mut self, until: Instant) {
        self.resumable_until = Some(until);
    }

    pub fn end(&mut self) {
        (self.began, self.resumable_until) = (None, None);
    }

    pub fn holds(&self, now: Instant) -> bool {
        self.until.max(self.resumable_until).is_some_and(|until| now < until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_kept_through_a_reseed_and_as_long_again_but_not_for_ever() {
        let (start, mut pin) = (Instant::now(), ReseedLogPin::default());
        let at = |seconds| start + Duration::from_secs(seconds);
        pin.begin(at(0));
        assert!(pin.holds(at(4)) && !pin.holds(at(5)));
        pin.progress(at(60));
        pin.end();
        pin.progress(at(100));
        assert!(pin.holds(at(124)) && !pin.holds(at(125)));
    }

    #[test]
    fn the_log_is_kept_while_a_reseed_may_resume() {
        let (start, mut pin) = (Instant::now(), ReseedLogPin::default());
        let at = |seconds| start + Duration::from_secs(seconds);
        pin.begin(at(0));
        pin.pause(at(120));
        assert!(pin.holds(at(119)) && !pin.holds(at(120)));
        pin.end();
        assert!(!pin.holds(at(5)));
    }
}
