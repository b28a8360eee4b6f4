//! What this proxy knows of when things last changed in one shard.
//!
//! Invalidation lives here, outside the cache: a fixed array of stripes, each "last changed at
//! this log index". A cache entry carries the index at which it was read, and is good only if its
//! stripe is no later. So a slow fill cannot undo a write, and one send invalidates all of a
//! chat's pages and counts at once.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use kidoku_model::protocol::Feed;
use kidoku_model::{Position, ShardId, Slot, Topic};
use parking_lot::RwLock;
use tokio::sync::Notify;
use tokio::time::Instant;

/// For all shards together.
const STRIPES: usize = 1 << 18;
const WAKERS: usize = 256;
/// With no word from the leader for this long, nothing cached is trusted.
pub const FEED_TIMEOUT: Duration = Duration::from_secs(1);

/// A log index that can be compared with others. A shard that was wiped or rolled back counts
/// again from lower down, so each time that the feed is found anew begins another era.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub era: u64,
    pub index: u64,
}

impl Version {
    pub fn satisfies(self, needed: Self) -> bool {
        self.era == needed.era && self.index >= needed.index
    }
}

/// What an answer must reflect to be served.
#[derive(Clone, Copy)]
pub struct Required {
    pub version: Version,
    /// Where the feed stands, or `None` if it has gone silent. An answer of that version is still
    /// right at this position, since nothing that it depends on has changed in between.
    pub feed_position: Option<Position>,
    /// The log index up to which the feed has told of every change.
    pub feed_index: u64,
}

/// What has been learnt since the feed was last found.
struct Era {
    number: u64,
    /// Anything may have changed up to here.
    floor: AtomicU64,
    /// The index of the last write through this proxy that may have changed any topic.
    any_topic: AtomicU64,
    /// The highest index heard of, from the feed or in any answer.
    highest: AtomicU64,
    /// The index of the last change to any topic that hashes there.
    stripes: Box<[AtomicU64]>,
    /// When the feed was last heard, and where it stood.
    feed_position: Option<(Instant, Position)>,
    feed_index: u64,
    /// The shard has split, so no feed will come.
    is_last: bool,
}

impl Era {
    fn stripe(&self, topic: Topic) -> &AtomicU64 {
        &self.stripes[topic.0 as usize % self.stripes.len()]
    }
}

pub struct ChangeTracker {
    era: RwLock<Era>,
    wakers: Box<[Notify]>,
}

impl ChangeTracker {
    pub fn new(shard: ShardId) -> Self {
        let [first, last] = shard.slots().map(usize::from);
        let stripes = STRIPES / usize::from(Slot::COUNT) * (last + 1 - first);
        let stripes = (0..stripes).map(|_| AtomicU64::new(0)).collect();
        // Until the first feed, no follower can claim to be recent enough.
        let era = Era {
            // No era is another shard's, so nothing that was cached before a split outlives it.
            number: u64::from(shard.code()) << u32::BITS,
            floor: u64::MAX.into(),
            any_topic: 0.into(),
            highest: u64::MAX.into(),
            stripes,
            feed_position: None,
            feed_index: 0,
            is_last: false,
        };
        Self { era: RwLock::new(era), wakers: (0..WAKERS).map(|_| Notify::new()).collect() }
    }

    /// `None` is for an answer that may depend on any topic.
    pub fn required(&self, topic: Option<Topic>) -> Required {
        let era = self.era.read();
        let feed_position = era
            .feed_position
            .filter(|(heard, _)| heard.elapsed() < FEED_TIMEOUT)
            .map(|(_, position)| position);
        // Without a feed, any topic may have changed by the time of the newest answer.
        let topic = topic.filter(|_| feed_position.is_some());
        let index = era
            .floor
            .load(SeqCst)
            .max(topic.map_or(&era.highest, |topic| era.stripe(topic)).load(SeqCst));
        Required {
            version: Version { era: era.number, index },
            feed_position,
            feed_index: era.feed_index,
        }
    }

    pub fn era(&self) -> u64 {
        self.era.read().number
    }

    /// Notes a write through this proxy, before its reply leaves. `None` is any topic.
    pub fn note_write(&self, topic: Option<Topic>, index: u64) {
        let era = self.era.read();
        topic.map_or(&era.floor, |topic| era.stripe(topic)).fetch_max(index, SeqCst);
        if topic.is_none() {
            era.any_topic.fetch_max(index, SeqCst);
        }
        era.highest.fetch_max(index, SeqCst);
    }

    /// Notes a read's answer before it is shown, so that if the feed falls silent, no later read
    /// is answered by a replica that is further behind.
    pub fn note_read(&self, index: u64) {
        self.era.read().highest.fetch_max(index, SeqCst);
    }

    /// Begins an era. Called before asking for the feed, whose first answer therefore covers
    /// every write that was noted in the old one.
    pub fn begin_era(&self) {
        let mut era = self.era.write();
        era.number += 1;
        era.feed_position = None;
        *era.floor.get_mut() = *era.highest.get_mut();
        *era.any_topic.get_mut() = 0;
        era.stripes.iter_mut().for_each(|stripe| *stripe.get_mut() = 0);
    }

    /// For a shard that has split: any answer may now be out of date.
    pub fn end(&self) {
        self.begin_era();
        self.era.write().is_last = true;
        self.wakers.iter().for_each(Notify::notify_waiters);
    }

    /// Notes what the leader's feed says has changed, and wakes whoever waits for that.
    pub fn apply_feed(&self, feed: &Feed) {
        let mut era = self.era.write();
        let index = feed.moment.index;
        if era.feed_position.replace((Instant::now(), feed.moment.position)).is_none() {
            // The old era's indexes are forgotten here; writes noted since it ended are not.
            let floor = index.max(*era.any_topic.get_mut());
            let noted =
                era.stripes.iter_mut().map(|stripe| *stripe.get_mut()).fold(floor, u64::max);
            (*era.floor.get_mut(), *era.highest.get_mut()) = (floor, noted);
        }
        era.feed_index = index;
        era.highest.fetch_max(index, SeqCst);
        if feed.changed.is_none() {
            era.floor.fetch_max(index, SeqCst);
        }
        for (topic, at) in feed.changed.iter().flatten() {
            era.stripe(*topic).fetch_max(*at, SeqCst);
        }
        drop(era);
        match &feed.changed {
            None => self.wakers.iter().for_each(Notify::notify_waiters),
            Some(changed) => {
                changed.iter().for_each(|(topic, _)| self.waker(*topic).notify_waiters())
            }
        }
    }

    fn waker(&self, topic: Topic) -> &Notify {
        &self.wakers[topic.0 as usize % WAKERS]
    }

    /// Waits until an answer about `topic` at `version` may be out of date.
    pub async fn wait_for_change(&self, topic: Topic, version: Version) {
        loop {
            let woken = self.waker(topic).notified();
            let required = self.required(Some(topic));
            if (required.feed_position.is_some() && !version.satisfies(required.version))
                || self.era.read().is_last
            {
                return;
            }
            woken.await;
        }
    }
}

#[cfg(test)]
mod tests {
    use kidoku_model::protocol::Moment;

    use super::*;

    fn first_feed(index: u64) -> Feed {
        let moment = Moment { index, position: Position::default() };
        Feed {
            moment,
            changed: None,
            everywhere: moment.position,
            replicas: Vec::new(),
            decides_carts: false,
            shards_wanted: 0,
        }
    }

    #[test]
    fn an_erasure_counts_though_it_overtakes_the_first_answer_of_a_feed() {
        let changes = ChangeTracker::new(ShardId::initial(0, 256));
        let required = || [None, Some(Topic(7))].map(|topic| changes.required(topic).version.index);
        changes.apply_feed(&first_feed(5));
        changes.begin_era();
        changes.note_write(None, 9);
        changes.apply_feed(&first_feed(8));
        assert_eq!(required(), [9, 9]);

        // A shard that was wiped counts from lower down.
        changes.begin_era();
        changes.apply_feed(&first_feed(2));
        assert_eq!(required(), [2, 2]);
    }
}
