//! A queue of keys that each fall due at some time.

use std::cmp::Reverse;
use std::hash::Hash;

use priority_queue::PriorityQueue;

use crate::value::Timestamp;

/// At most one time for each key. Keys with the same time come up in the order that they were set.
#[derive(Debug)]
pub(crate) struct Timers<K> {
    queue: PriorityQueue<K, Reverse<(Timestamp, u64)>>,
    sets: u64,
}

impl<K: Hash + Eq> Default for Timers<K> {
    fn default() -> Self {
        Self { queue: PriorityQueue::with_default_hasher(), sets: 0 }
    }
}

impl<K: Hash + Eq + Clone> Timers<K> {
    pub fn time_of(&self, key: &K) -> Option<Timestamp> {
        self.queue.get_priority(key).map(|Reverse((time, _))| *time)
    }

    pub fn set_no_later(&mut self, key: &K, time: Timestamp) {
        if self.time_of(key).is_none_or(|set| time < set) {
            self.set(key, time);
        }
    }

    pub fn set(&mut self, key: &K, time: Timestamp) {
        self.sets += 1;
        self.queue.push(key.clone(), Reverse((time, self.sets)));
    }

    /// Makes every key that is set for later fall due at `time`, in the order that they had.
    pub fn bring_forward(&mut self, time: Timestamp) {
        let later = self.queue.iter().filter(|(_, Reverse((set, _)))| *set > time);
        let mut later: Vec<_> = later.map(|(key, Reverse(place))| (*place, key.clone())).collect();
        later.sort_by_key(|(place, _)| *place);
        for (_, key) in later {
            self.set(&key, time);
        }
    }

    pub fn cancel(&mut self, key: &K) {
        self.queue.remove(key);
    }

    pub fn due(&self) -> Timestamp {
        self.queue.peek().map_or(Timestamp::NEVER, |(_, Reverse((time, _)))| *time)
    }

    pub fn pop(&mut self, now: Timestamp) -> Option<K> {
        self.queue.pop_if(|_, Reverse((time, _))| *time <= now).map(|(key, _)| key)
    }
}
