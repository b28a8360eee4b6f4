//! The busiest keys of each recent stretch of time, in fixed memory.
//!
//! A bucket counts exactly until it is full, and then forgets its lighter half. A heavy key is
//! never among those, so its count stays exact; only light ones are undercounted.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

/// The most keys in a bucket. It keeps them all when it closes, since one that is light on every
/// proxy may be the heaviest of the cluster.
const KEYS: usize = 2_048;
/// Short windows are answered from ticks of this many seconds, and long ones from minutes.
pub const TICK: u64 = 5;
pub const TICKS_KEPT: usize = 13;
const MINUTES_KEPT: usize = 60;
/// Past the quarter of an hour that the dashboard shows, a minute keeps only its heaviest keys.
const FULL_MINUTES: usize = 16;
const OLD_MINUTE_KEYS: usize = 256;

/// The second at which a bucket starts, and its counts. Shared, so that they can be added up
/// without the lock that every call takes.
pub type Counts<K> = (u64, Arc<[(K, u64)]>);

struct Bucket<K> {
    start: u64,
    counts: HashMap<K, u64>,
}

impl<K: Hash + Eq + Clone> Bucket<K> {
    fn add(&mut self, key: &K, count: u64) {
        if let Some(held) = self.counts.get_mut(key) {
            *held += count;
            return;
        }
        if self.counts.len() == KEYS {
            let kept = heaviest(self.counts.drain().collect(), KEYS / 2);
            self.counts.extend(kept);
        }
        self.counts.insert(key.clone(), count);
    }

    /// Ends this bucket and begins the one at `start`.
    fn close(&mut self, start: u64) -> Counts<K> {
        (std::mem::replace(&mut self.start, start), self.counts.drain().collect())
    }

    fn copy(&self) -> Counts<K> {
        (self.start, self.counts.iter().map(|(key, count)| (key.clone(), *count)).collect())
    }
}

pub fn heaviest<K>(mut counts: Vec<(K, u64)>, keys: usize) -> Vec<(K, u64)> {
    if counts.len() > keys {
        counts.select_nth_unstable_by_key(keys, |(_, count)| std::cmp::Reverse(*count));
        counts.truncate(keys);
    }
    counts
}

pub struct Sketch<K> {
    tick: Bucket<K>,
    minute: Bucket<K>,
    ticks: VecDeque<Counts<K>>,
    minutes: VecDeque<Counts<K>>,
}

impl<K> Default for Sketch<K> {
    fn default() -> Self {
        let bucket = || Bucket { start: 0, counts: HashMap::new() };
        Self { tick: bucket(), minute: bucket(), ticks: VecDeque::new(), minutes: VecDeque::new() }
    }
}

impl<K: Hash + Eq + Clone> Sketch<K> {
    pub fn add(&mut self, key: &K, second: u64) {
        self.advance(second);
        self.tick.add(key, 1);
    }

    fn advance(&mut self, second: u64) {
        let (tick, minute) = (second - second % TICK, second - second % 60);
        // Two threads may read the clock in one order and get here in the other.
        if (self.tick.start.saturating_sub(TICK)..=self.tick.start).contains(&tick) {
            return;
        }
        let closed = self.tick.close(tick);
        closed.1.iter().for_each(|(key, count)| self.minute.add(key, *count));
        self.ticks.truncate(TICKS_KEPT - 1);
        self.ticks.push_front(closed);
        if minute != self.minute.start {
            self.minutes.truncate(MINUTES_KEPT - 1);
            self.minutes.push_front(self.minute.close(minute));
            if let Some((_, old)) = self.minutes.get_mut(FULL_MINUTES) {
                *old = heaviest(old.to_vec(), OLD_MINUTE_KEYS).into();
            }
        }
    }

    /// The buckets that the last `seconds` fall in.
    pub fn last(&mut self, seconds: u64, now: u64) -> Vec<Counts<K>> {
        self.advance(now);
        let is_short = seconds < TICK * TICKS_KEPT as u64;
        let (closed, length) = if is_short { (&self.ticks, TICK) } else { (&self.minutes, 60) };
        let closed = closed
            .iter()
            .filter(|(start, _)| (now.saturating_sub(seconds + length - 1)..=now).contains(start));
        let open = std::iter::once(&self.tick).chain((!is_short).then_some(&self.minute));
        closed.cloned().chain(open.map(Bucket::copy)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(sketch: &mut Sketch<u64>, key: u64, seconds: u64, now: u64) -> u64 {
        let buckets = sketch.last(seconds, now);
        let counts = buckets.iter().flat_map(|(_, counts)| counts.iter());
        counts.filter(|(counted, _)| *counted == key).map(|(_, count)| count).sum()
    }

    #[test]
    fn finds_the_top_ten_of_a_million_zipf_keys_within_a_percent() {
        let (mut random, mut sketch, mut exact) =
            (fastrand::Rng::with_seed(1), Sketch::default(), [0_u64; 11]);
        for call in 0..300_000 {
            // Log-uniform, which is Zipf's law with exponent one.
            let key = 1e6_f64.powf(random.f64()) as u64;
            sketch.add(&key, 6_000 + call / 5_000);
            exact.get_mut(key as usize).into_iter().for_each(|count| *count += 1);
        }
        for seconds in [60, 3_600] {
            for key in 1..=10 {
                let counted = total(&mut sketch, key, seconds, 6_059);
                assert!(
                    counted.abs_diff(exact[key as usize]) * 100 <= exact[key as usize],
                    "key {key}: {counted}"
                );
            }
        }
    }

    #[test]
    fn a_light_key_outlasts_its_minute_and_an_hour_takes_bounded_room() {
        let mut sketch = Sketch::default();
        for minute in 0..70 {
            (0..1_000).chain(1..1_000).for_each(|key| sketch.add(&key, 6_000 + 60 * minute));
        }
        let now = 6_000 + 60 * 70;
        assert_eq!(total(&mut sketch, 0, 900, now), 15);
        let held: usize = sketch.last(3_600, now).iter().map(|(_, counts)| counts.len()).sum();
        assert_eq!(held, FULL_MINUTES * 1_000 + (MINUTES_KEPT - FULL_MINUTES) * OLD_MINUTE_KEYS);
    }

    #[test]
    fn counts_leave_a_window_as_it_passes() {
        let mut sketch = Sketch::default();
        sketch.add(&7, 6_000);
        sketch.add(&7, 6_100);
        assert_eq!(total(&mut sketch, 7, 60, 6_100), 1);
        assert_eq!(total(&mut sketch, 7, 600, 6_100), 2);
        assert_eq!(total(&mut sketch, 7, 3_600, 10_000), 0);
    }
}
