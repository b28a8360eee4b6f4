//! The two halves of a lease, as rules that are handed the time.
//!
//! A follower that answers a leader promises to help elect no other for [`FOLLOWER_PROMISE`]. The
//! leader may therefore answer reads by itself for [`LEASE`], from when it sent what was answered.

use std::time::Duration;

use super::config::{FOLLOWER_PROMISE, LEASE};
use crate::uptime::Uptime;

/// What a leader knows of its followers' promises.
#[derive(Clone, Copy)]
pub enum Backing {
    /// It is the only voter, and needs none.
    Alone,
    /// A majority answered a message that was sent at this time.
    Majority(Uptime),
    /// The same, but the leader has since released them, in order to hand over.
    Released(Uptime),
}

impl Backing {
    pub fn is_within(self, time: Duration, now: Uptime) -> bool {
        match self {
            Self::Alone => true,
            Self::Majority(sent) | Self::Released(sent) => now - sent < time,
        }
    }

    /// Whether no other leader can have been elected by `now`.
    pub fn excludes_others(self, now: Uptime) -> bool {
        !matches!(self, Self::Released(_)) && self.is_within(LEASE, now)
    }
}

/// A restart forgets whether a promise was made. So a replica that has any history acts as if it
/// had just made one: it neither votes nor asks for votes.
#[derive(Clone, Copy)]
pub struct StartingPromise {
    until: Uptime,
}

impl StartingPromise {
    pub fn new(is_blank: bool, now: Uptime) -> Self {
        Self { until: if is_blank { now } else { now + FOLLOWER_PROMISE } }
    }

    pub fn allows_election(self, now: Uptime) -> bool {
        now >= self.until
    }
}

#[cfg(test)]
mod tests {
    use openraft::type_config::alias::InstantOf;

    use super::*;
    use crate::raft_types::Types;

    /// In the type that Raft stamps its messages with, which thus has to count suspended time.
    fn at(millis: u64) -> InstantOf<Types> {
        Uptime::default() + Duration::from_millis(millis)
    }

    #[test]
    fn a_follower_that_restarts_joins_no_election_inside_the_lease() {
        let lease = Backing::Majority(at(0));
        // The follower's clock runs up to a fifth faster than the leader's.
        for percent in [80, 100, 120] {
            for restart in (0..1_500).step_by(50) {
                let promise = StartingPromise::new(false, at(restart * percent / 100));
                let may_elect = |now: &u64| promise.allows_election(at(now * percent / 100));
                let first = (restart..).find(may_elect).unwrap();
                assert!(!lease.excludes_others(at(first)), "{percent}%, restart at {restart}");
            }
        }
    }

    #[test]
    fn a_replica_with_no_history_votes_at_once() {
        assert!(StartingPromise::new(true, at(7)).allows_election(at(7)));
    }

    #[test]
    fn a_leader_that_wakes_from_a_suspend_has_no_lease_until_it_is_answered_again() {
        assert!(Backing::Majority(at(0)).excludes_others(at(999)));
        assert!(!Backing::Majority(at(0)).excludes_others(at(60_000)));
        assert!(Backing::Majority(at(60_000)).excludes_others(at(60_001)));
        assert!(Backing::Alone.excludes_others(at(60_000)));
    }

    #[test]
    fn a_handover_ends_the_lease_at_once() {
        assert!(!Backing::Released(at(0)).excludes_others(at(0)));
    }
}
