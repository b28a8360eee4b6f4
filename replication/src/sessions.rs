//! Whether a shard's link is up, and if not, whether it is worth waiting for.
//!
//! A link that is down fails its callers at once. But every change of leader, on either side,
//! breaks it for a moment, and one that was planned must fail nobody. Nor must a link that is coming
//! up: a shard serves from the first greeting on, while each direction dials by itself.

use std::time::Duration;

use kidoku_model::Tally;
use tokio::time::Instant;

use crate::log_pin::ReseedLogPin;

/// How long a planned change of leader may keep the link down.
const HANDOVER: Duration = Duration::from_secs(2);
/// How long the second direction may take to follow the first.
const COMING_UP: Duration = Duration::from_secs(2);
/// The two directions are separate streams, so a break may be seen before its announcement.
const ANNOUNCEMENT_LAG: Duration = Duration::from_millis(50);

pub(crate) struct Sessions {
    /// The peer's leader, while we are shipping the log to it.
    pub outbound: Option<String>,
    /// How many sessions the peer has open to us. An old one may outlive its successor's start.
    pub inbound: u32,
    pub confirmed: Tally,
    pub log_pin: ReseedLogPin,
    /// Until when callers wait for a link that is down.
    awaited_until: Instant,
    /// When the link last showed, in this outage, that it is about to be up.
    coming_up_since: Option<Instant>,
}

impl Sessions {
    pub fn new(confirmed: Tally, now: Instant) -> Self {
        Self {
            outbound: None,
            inbound: 0,
            confirmed,
            log_pin: ReseedLogPin::default(),
            awaited_until: now,
            coming_up_since: None,
        }
    }

    pub fn is_up(&self) -> bool {
        self.outbound.is_some() && self.inbound > 0
    }

    pub fn expect_handover(&mut self, now: Instant) {
        self.awaited_until = now + HANDOVER;
    }

    /// A greeting came, so the other direction should follow. That is waited for once in an outage,
    /// or sessions that keep failing would keep every caller waiting.
    pub fn greeted(&mut self, now: Instant) {
        self.coming_up_since.get_or_insert(now);
    }

    /// A reseed is ending, after which the sessions start afresh.
    pub fn reseeded(&mut self, now: Instant) {
        self.coming_up_since = Some(now);
    }

    /// Has `end` remove a session, and gives a handover's announcement time to arrive.
    pub fn close<T>(&mut self, now: Instant, end: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_up() {
            self.awaited_until = self.awaited_until.max(now + ANNOUNCEMENT_LAG);
            self.coming_up_since = None;
        }
        end(self)
    }

    /// When callers give up on the link; `None` while it is up.
    pub fn lost_at(&self) -> Option<Instant> {
        let comes_up_by = self.coming_up_since.map_or(self.awaited_until, |at| at + COMING_UP);
        (!self.is_up()).then_some(self.awaited_until.max(comes_up_by))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn up(now: Instant) -> Sessions {
        let outbound = Some("peer".to_owned());
        Sessions { outbound, inbound: 1, ..Sessions::new(Tally::default(), now) }
    }

    #[test]
    fn an_unannounced_break_fails_callers_almost_at_once() {
        let now = Instant::now();
        let mut sessions = up(now);
        assert_eq!(sessions.lost_at(), None);
        sessions.close(now, |sessions| sessions.inbound = 0);
        sessions.close(now + HANDOVER, |sessions| sessions.outbound = None);
        assert_eq!(sessions.lost_at(), Some(now + ANNOUNCEMENT_LAG));
    }

    #[test]
    fn a_link_that_is_coming_up_is_waited_for_once_in_each_outage() {
        let [first, second, third] = [0, 1, 9].map(|it| Instant::now() + Duration::from_secs(it));
        let mut sessions = Sessions::new(Tally::default(), first);
        sessions.greeted(first);
        sessions.greeted(second);
        assert_eq!(sessions.lost_at(), Some(first + COMING_UP));
        (sessions.outbound, sessions.inbound) = (Some("peer".to_owned()), 1);
        sessions.close(second, |sessions| sessions.inbound = 0);
        assert_eq!(sessions.lost_at(), Some(second + ANNOUNCEMENT_LAG));
        sessions.greeted(third);
        assert_eq!(sessions.lost_at(), Some(third + COMING_UP));
    }

    #[test]
    fn a_handover_is_waited_out_whether_it_is_announced_before_the_break_or_after() {
        let now = Instant::now();
        let (mut before, mut after) = (up(now), up(now));
        before.expect_handover(now);
        before.close(now, |sessions| sessions.inbound = 0);
        after.close(now, |sessions| sessions.inbound = 0);
        after.expect_handover(now);
        assert_eq!([before.lost_at(), after.lost_at()], [Some(now + HANDOVER); 2]);
    }
}
