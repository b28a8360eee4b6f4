//! What a token need no longer name: the part of a shard that every datacenter has held for a while.
//!
//! A token that has shed a position must still keep a read from going back before it, through any
//! proxy. Two rules see to that together:
//!
//! 1. A position is shed only [`SETTLES_AFTER`] after a feed said that every datacenter's leader
//!    holds it. All their successors hold it too, so writes and `fresh` reads see it.
//! 2. A call with a token is answered by the cache, by a follower, or by a leader that has not
//!    checked its lease, only if this proxy asked for its last feed less than [`RECENT`] ago.
//!
//! That feed was answered under a lease after the position had arrived, so the version that
//! `changes.rs` requires of every such answer covers it, however far a follower lags. Each rule
//! measures a length of time on one machine; no two clocks are compared.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use kidoku_model::{ByOrigin, Origin, Position, Span, Stamp};
use kidoku_net::clock::uptime;
use parking_lot::Mutex;
use tokio::time::Instant;

const SETTLES_AFTER: Duration = Duration::from_secs(10);
/// Less than that by a quarter, as far as leases too allow two clocks to differ in speed.
const RECENT: Duration = Duration::from_secs(8);
/// Bounds the positions that wait to settle.
const SAMPLE_EVERY: Duration = Duration::from_millis(500);

/// When a feed was asked for. Unlike the time of its answer, that holds if this process is paused.
#[derive(Clone, Copy)]
pub struct Asked {
    at: Instant,
    /// `Instant` stands still while the machine is suspended.
    uptime: Duration,
}

impl Asked {
    pub fn now() -> Self {
        Self { at: Instant::now(), uptime: uptime() }
    }
}

/// Calls read it without a lock.
pub struct Settled {
    stamps: ByOrigin<AtomicU64>,
    /// What feeds said is held everywhere, and when, oldest first.
    settling: Mutex<VecDeque<(Instant, Position)>>,
    began: Instant,
    /// Until when the last feed is recent, in microseconds: since `began`, and of uptime.
    recent_until: [AtomicU64; 2],
}

impl Settled {
    pub fn new() -> Self {
        Self {
            stamps: ByOrigin::default(),
            settling: Mutex::default(),
            began: Instant::now(),
            recent_until: Default::default(),
        }
    }

    pub fn position(&self) -> Position {
        Position::from_fn(|origin| Stamp(self.stamps[origin].load(Relaxed)))
    }

    /// Whether the version that this proxy requires from now on covers all that any token has shed.
    pub fn is_feed_recent(&self) -> bool {
        let mut clocks = self.recent_until.iter().zip([self.began.elapsed(), uptime()]);
        clocks.all(|(until, now)| Span::from(now).0 < until.load(SeqCst))
    }

    /// Called once the feed's changes have been noted.
    pub fn note_feed(&self, asked: Asked, everywhere: Position) {
        for (until, at) in self.recent_until.iter().zip([asked.at - self.began, asked.uptime]) {
            until.store(Span::from(at + RECENT).0, SeqCst);
        }
        let (mut settling, now) = (self.settling.lock(), Instant::now());
        if settling.back().is_none_or(|(at, last)| *last != everywhere && now - *at >= SAMPLE_EVERY)
        {
            settling.push_back((now, everywhere));
        }
        while let Some(&(at, position)) = settling.front()
            && now - at >= SETTLES_AFTER
        {
            settling.pop_front();
            for origin in Origin::BOTH {
                self.stamps[origin].fetch_max(position[origin].0, Relaxed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_position_settles_ten_seconds_after_it_was_known_to_be_everywhere() {
        let (settled, at) = (Settled::new(), |second: u64| Position::of(Stamp(2 * second)));
        for second in 1..30 {
            settled.note_feed(Asked::now(), at(second));
            assert_eq!(settled.position(), at(second.saturating_sub(10)));
            advance(Duration::from_secs(1)).await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_feed_is_as_old_as_its_question() {
        let settled = Settled::new();
        assert!(!settled.is_feed_recent());
        let asked = Asked::now();
        settled.note_feed(asked, Position::default());
        assert!(settled.is_feed_recent());
        advance(RECENT).await;
        settled.note_feed(asked, Position::default());
        assert!(!settled.is_feed_recent());
    }
}
