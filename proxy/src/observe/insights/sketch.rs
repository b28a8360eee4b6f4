//! The busiest keys of each recent stretch of time, in fixed memory.
//!
//! A bucket counts exactly until it is full, and then forgets its lighter half. A heavy key is
//! never among those, so its count stays exact; only light ones are undercounted.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

/// Keys in the bucket that is being filled, and in each of the two kinds that are closed.
const OPEN_KEYS: usize = 2_048;
const TICK_KEYS: usize = 256;
const MINUTE_KEYS: usize = 100;
/// Short windows are answered from ticks of this many seconds, and long ones from minutes.
const TICK: u64 = 5;
const TICKS_KEPT: usize = 13;
const MINUTES_KEPT: usize = 60;

/// The second at which it starts, and its counts.
type Closed<K> = (u64, Vec<(K, u64)>);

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
        if self.counts.len() == OPEN_KEYS {
            let kept = heaviest(self.counts.drain().collect(), OPEN_KEYS / 2);
            self.counts.extend(kept);
        }
        self.counts.insert(key.clone(), count);
    }

    /// Ends this bucket and begins the one at `start`.
    fn close(&mut self, start: u64, keys: usize) -> Closed<K> {
        (std::mem::replace(&mut self.start, start), heaviest(self.counts.drain().collect(), keys))
    }
}

fn heaviest<K>(mut counts: Vec<(K, u64)>, keys: usize) -> Vec<(K, u64)> {
    if counts.len() > keys {
        counts.select_nth_unstable_by_key(keys, |(_, count)| std::cmp::Reverse(*count));
        counts.truncate(keys);
    }
    counts.shrink_to_fit();
    counts
}

pub struct Sketch<K> {
    tick: Bucket<K>,
    minute: Bucket<K>,
    ticks: VecDeque<Closed<K>>,
    minutes: VecDeque<Closed<K>>,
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
        let closed = self.tick.close(tick, TICK_KEYS);
        closed.1.iter().for_each(|(key, count)| self.minute.add(key, *count));
        self.ticks.truncate(TICKS_KEPT - 1);
        self.ticks.push_front(closed);
        if minute != self.minute.start {
            self.minutes.truncate(MINUTES_KEPT - 1);
            self.minutes.push_front(self.minute.close(minute, MINUTE_KEYS));
        }
    }

    /// Each key's counts by minute, for the last `seconds`, rounded out to whole buckets.
    pub fn last(&mut self, seconds: u64, now: u64) -> HashMap<K, BTreeMap<u64, u64>> {
        self.advance(now);
        let is_short = seconds < TICK * TICKS_KEPT as u64;
        let (closed, length) = if is_short { (&self.ticks, TICK) } else { (&self.minutes, 60) };
        let closed = closed
            .iter()
            .filter(|(start, _)| (now.saturating_sub(seconds + length - 1)..=now).contains(start));
        let closed = closed.flat_map(|(start, counts)| {
            counts.iter().map(move |(key, count)| (*start, key, count))
        });
        let open = std::iter::once(&self.tick).chain((!is_short).then_some(&self.minute));
        let open = open
            .flat_map(|bucket| bucket.counts.iter().map(|(key, count)| (bucket.start, key, count)));
        let mut series = HashMap::<K, BTreeMap<u64, u64>>::new();
        for (start, key, count) in closed.chain(open) {
            *series.entry(key.clone()).or_default().entry(start / 60).or_default() += count;
        }
        series
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(sketch: &mut Sketch<u64>, key: u64, seconds: u64, now: u64) -> u64 {
        sketch.last(seconds, now).get(&key).map_or(0, |minutes| minutes.values().sum())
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
        assert!(sketch.last(3_600, 6_059).len() <= 2 * OPEN_KEYS);
    }

    #[test]
    fn counts_leave_a_window_as_it_passes() {
        let mut sketch = Sketch::default();
        sketch.add(&7, 6_000);
        sketch.add(&7, 6_100);
        assert_eq!(total(&mut sketch, 7, 60, 6_100), 1);
        assert_eq!(sketch.last(600, 6_100)[&7], BTreeMap::from([(100, 1), (101, 1)]));
        assert_eq!(total(&mut sketch, 7, 3_600, 10_000), 0);
    }
}
