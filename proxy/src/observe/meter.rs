//! The throughput, latency and cache hits of applications' calls in the last few seconds.
//!
//! A call only adds to counters. They are copied four times a second, and a reading is the
//! difference from an older copy. It goes by the time that has passed and never by the wall clock,
//! so the readings that several proxies take at once cover the same stretch, and can be added.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::codec::{Archive, Decode, Encode};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::http::{CacheResult, HttpReply};

/// In seconds.
pub const LONGEST_READING: u64 = 60;
const COPY_EVERY: Duration = Duration::from_millis(250);
const COPIES: usize = 4 * LONGEST_READING as usize + 1;

/// Each bucket of latency ends this much above the last, so its middle is within 2.5% of all that
/// it holds. Those of `/metrics` double, which would leave a quantile wrong by as much.
const GROWTH: f64 = 1.05;
/// From a microsecond to over a minute.
const BUCKETS: usize = 370;

// The places of the counters.
const SERVED: usize = 0;
const REFUSED: usize = 1;
const FAILED: usize = 2;
const HITS: usize = 3;
const MISSES: usize = 4;
const LATENCIES: usize = 5;
const COUNTERS: usize = LATENCIES + BUCKETS;

pub struct Meter {
    /// They wrap, which leaves their differences right.
    counters: [AtomicU32; COUNTERS],
    /// Newest first, and never empty.
    copies: Mutex<VecDeque<(Instant, [u32; COUNTERS])>>,
}

/// What one proxy has counted in about the time that was asked for.
#[derive(Archive, Encode, Decode)]
pub struct Reading {
    counts: Vec<u32>,
    seconds: f64,
    /// The proxy was not running for all of that time, so calls that it took before are missing.
    pub is_partial: bool,
}

impl Default for Meter {
    fn default() -> Self {
        let copies = Mutex::new([(Instant::now(), [0; COUNTERS])].into());
        Self { counters: std::array::from_fn(|_| AtomicU32::new(0)), copies }
    }
}

impl Meter {
    /// `took` is `None` for a call that was held back at its caller's wish.
    pub fn count(&self, reply: &HttpReply, took: Option<Duration>) {
        let class = match reply.status.as_u16() {
            500.. => FAILED,
            400.. => REFUSED,
            _ => SERVED,
        };
        let cache = match reply.cache {
            Some(CacheResult::Hit) => Some(HITS),
            Some(CacheResult::Miss) => Some(MISSES),
            Some(CacheResult::Bypass) | None => None,
        };
        let latency = took.map(|took| {
            let bucket = (took.as_secs_f64() * 1e6).log(GROWTH) as usize;
            LATENCIES + bucket.min(BUCKETS - 1)
        });
        for place in [Some(class), cache, latency].into_iter().flatten() {
            self.counters[place].fetch_add(1, Relaxed);
        }
    }

    /// Copies the counters for as long as the proxy runs.
    pub async fn run(self: Arc<Self>) {
        loop {
            sleep(COPY_EVERY).await;
            let mut copies = self.copies.lock();
            copies.truncate(COPIES - 1);
            copies
                .push_front((Instant::now(), self.counters.each_ref().map(|it| it.load(Relaxed))));
        }
    }

    pub fn read(&self, window: Duration) -> Reading {
        let copies = self.copies.lock();
        let nearest = copies.iter().min_by_key(|(at, _)| at.elapsed().abs_diff(window));
        let (at, before) = nearest.unwrap_or(&copies[0]);
        let (passed, now) = (at.elapsed(), self.counters.iter().map(|it| it.load(Relaxed)));
        Reading {
            counts: now.zip(before).map(|(now, before)| now.wrapping_sub(*before)).collect(),
            // The rate of a proxy's first moments, added to longer ones, would make a spike.
            seconds: if passed < window * 4 / 5 { window } else { passed }.as_secs_f64(),
            is_partial: passed.abs_diff(window) > window / 5,
        }
    }
}

/// The sum of several readings: how fast each counter grows, per second.
pub struct Rates([f64; COUNTERS]);

impl Rates {
    pub fn sum<'a>(readings: impl IntoIterator<Item = &'a Reading>) -> Self {
        let mut rates = [0.0; COUNTERS];
        for reading in readings {
            for (rate, count) in rates.iter_mut().zip(&reading.counts) {
                *rate += f64::from(*count) / reading.seconds;
            }
        }
        Self(rates)
    }

    /// Those below 400, the 4xx and the 5xx.
    pub fn replies(&self) -> [f64; 3] {
        [SERVED, REFUSED, FAILED].map(|place| self.0[place])
    }

    /// The share of hits among the reads that the cache could have answered.
    pub fn hit_rate(&self) -> Option<f64> {
        let reads = self.0[HITS] + self.0[MISSES];
        (reads > 0.0).then(|| self.0[HITS] / reads)
    }

    /// The seconds within which this share of the calls was answered.
    pub fn latency(&self, share: f64) -> Option<f64> {
        let buckets = &self.0[LATENCIES..];
        let (wanted, mut passed) = (share * buckets.iter().sum::<f64>(), 0.0);
        let bucket = buckets.iter().position(|rate| {
            passed += rate;
            passed > 0.0 && passed >= wanted
        })?;
        Some(GROWTH.powf(bucket as f64 + 0.5) / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Duration = Duration::from_secs(5);

    fn start() -> Arc<Meter> {
        let meter = Arc::<Meter>::default();
        tokio::spawn(meter.clone().run());
        meter
    }

    /// A hundred calls a second, dealt out in turn.
    async fn load(meters: &[&Meter], seconds: usize) {
        for meter in meters.iter().cycle().take(100 * seconds) {
            meter.count(&HttpReply::empty(), None);
            sleep(Duration::from_millis(10)).await;
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_proxy_that_joins_makes_no_spike() {
        let old = start();
        load(&[&old], 70).await;
        let new = start();
        for age in 1..=7 {
            load(&[&old, &new], 1).await;
            let readings = [old.read(WINDOW), new.read(WINDOW)];
            let [served, ..] = Rates::sum(&readings).replies();
            assert!((90.0..=110.0).contains(&served), "{served} after {age} s");
            assert_eq!(readings.map(|reading| reading.is_partial), [false, age < 4]);
        }
        assert_eq!(old.copies.lock().len(), COPIES);
    }

    #[tokio::test(start_paused = true)]
    async fn quantiles_are_those_of_all_calls_together_at_any_scale() {
        for unit in [1, 37, 1_000, 29_000].map(Duration::from_micros) {
            let (quick, slow) = (start(), start());
            for step in 1..=1_000 {
                let meter = if step <= 900 { &quick } else { &slow };
                meter.count(&HttpReply::empty(), Some(unit * step));
            }
            let rates = Rates::sum(&[quick.read(WINDOW), slow.read(WINDOW)]);
            for share in [0.5, 0.99] {
                let ratio = rates.latency(share).unwrap() / (unit.as_secs_f64() * 1_000.0 * share);
                assert!((0.97..1.03).contains(&ratio), "{ratio} at {share} of {unit:?}");
            }
        }
        assert_eq!(Rates::sum([]).latency(0.5), None);
    }
}
