//! Turns outcomes into totals, percentiles and a series by second. It is handed the time.
//!
//! Only a call that succeeded adds to throughput or latency: errors tend to be fast, and would
//! flatter both.

use std::collections::BTreeMap;
use std::time::Instant;

use hdrhistogram::Histogram;
use parking_lot::Mutex;

use crate::Failure;
use crate::report::{Latency, Measurement, Second, grouped};

/// Causes can hold names, so there may be no end to them.
const MAX_CAUSES: usize = 8;

/// What became of one call.
#[derive(Debug)]
pub struct Outcome {
    /// Calls with the same label are measured together.
    pub label: &'static str,
    /// How many operations the call completed.
    pub result: Result<u64, Failure>,
}

impl Outcome {
    pub fn new(label: &'static str, result: Result<u64, Failure>) -> Self {
        Self { label, result }
    }
}

pub struct Recorder {
    start: Instant,
    tracks: Mutex<BTreeMap<&'static str, Series>>,
}

/// One label. Histograms count microseconds.
struct Series {
    total: Measurement,
    whole_run: Histogram<u64>,
    second: Second,
    this_second: Histogram<u64>,
}

impl Recorder {
    /// Calls that end before `start` are warm-up.
    pub fn new(start: Instant) -> Self {
        Self { start, tracks: Mutex::default() }
    }

    pub fn record(&self, outcome: Outcome, began: Instant, ended: Instant) {
        if ended < self.start && matches!(outcome.result, Ok(_) | Err(Failure::Refused)) {
            return;
        }
        let mut tracks = self.tracks.lock();
        let track = tracks.entry(outcome.label).or_insert_with(|| Series::new(outcome.label));
        track.advance_to((ended - self.start).as_secs());
        match outcome.result {
            Ok(operations) => track.succeed(operations, (ended - began).as_micros() as u64),
            Err(failure) => track.fail(&failure),
        }
    }

    /// A few words for a progress bar.
    pub fn status(&self, now: Instant) -> String {
        if now <= self.start {
            return "warming up".to_owned();
        }
        let tracks = self.tracks.lock();
        let operations: u64 = tracks.values().map(|track| track.total.operations).sum();
        let failed: u64 = tracks.values().map(|track| track.total.failed()).sum();
        let rate = operations as f64 / (now - self.start).as_secs_f64();
        format!("{}/s, {} failed", grouped(rate as u64), grouped(failed))
    }

    /// Takes what was recorded, in the order of the labels.
    pub fn finish(&self, end: Instant) -> Vec<Measurement> {
        let seconds = (end - self.start).as_secs_f64();
        let tracks = std::mem::take(&mut *self.tracks.lock());
        tracks.into_values().map(|track| track.finish(seconds)).collect()
    }
}

impl Series {
    fn new(label: &str) -> Self {
        const HOUR: u64 = 3_600_000_000;
        let histogram =
            || Histogram::new_with_max(HOUR, 3).expect("the bounds are valid constants");
        Self {
            total: Measurement { name: label.to_owned(), ..Measurement::default() },
            whole_run: histogram(),
            second: Second::default(),
            this_second: histogram(),
        }
    }

    fn succeed(&mut self, operations: u64, micros: u64) {
        self.total.operations += operations;
        self.second.operations += operations;
        self.whole_run.saturating_record(micros);
        self.this_second.saturating_record(micros);
    }

    fn fail(&mut self, failure: &Failure) {
        match failure {
            Failure::Refused => return self.total.refused += 1,
            Failure::Error(_) => self.total.errors += 1,
            Failure::Wrong(_) => self.total.wrong += 1,
        }
        self.second.failed += 1;
        let (causes, mut cause) = (&mut self.total.causes, failure.to_string());
        if causes.len() >= MAX_CAUSES && !causes.contains_key(&cause) {
            cause = "other causes".to_owned();
        }
        *causes.entry(cause).or_default() += 1;
    }

    /// Closes every second before this one, so a stall shows as empty seconds.
    fn advance_to(&mut self, second: u64) {
        while self.second.second < second {
            self.second.latency_ms = Latency::of(&self.this_second);
            self.this_second.reset();
            let next = Second { second: self.second.second + 1, ..Second::default() };
            self.total.series.push(std::mem::replace(&mut self.second, next));
        }
    }

    /// The series holds whole seconds only; the totals also hold the last fraction.
    fn finish(mut self, seconds: f64) -> Measurement {
        self.advance_to(seconds as u64);
        let mut total = self.total;
        total.seconds = seconds;
        total.per_second = if seconds > 0.0 { total.operations as f64 / seconds } else { 0.0 };
        total.latency_ms = Latency::of(&self.whole_run);
        let mut tails: Vec<f64> =
            total.series.iter().filter_map(|second| Some(second.latency_ms?.p99)).collect();
        tails.sort_by(f64::total_cmp);
        let typical = tails.get(tails.len() / 2);
        total.p99_over_median_second =
            total.latency_ms.zip(typical).map(|(all, typical)| all.p99 / typical);
        total
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Each call is its end and its length in milliseconds, after a second of warm-up.
    fn measure(
        seconds: u64,
        calls: impl IntoIterator<Item = (u64, u64, Result<u64, Failure>)>,
    ) -> Measurement {
        let origin = Instant::now();
        let at = |millis| origin + Duration::from_millis(millis);
        let recorder = Recorder::new(at(1_000));
        for (end, length, result) in calls {
            recorder.record(Outcome::new("call", result), at(end - length), at(end));
        }
        recorder.finish(at(1_000 + seconds * 1_000)).remove(0)
    }

    #[test]
    fn failures_are_neither_throughput_nor_latency() {
        let failures = [Failure::Error("503".into()), Failure::Wrong("7".into()), Failure::Refused];
        let failures = failures.map(|failure| (1_900, 500, Err(failure)));
        let measured = measure(2, [(1_500, 1, Ok(100))].into_iter().chain(failures));
        assert_eq!((measured.errors, measured.wrong, measured.refused), (1, 1, 1));
        assert_eq!((measured.per_second, measured.latency_ms.unwrap().max), (50.0, 1.0));
    }

    #[test]
    fn warm_up_hides_successes_but_not_wrong_answers() {
        let measured = measure(1, [(500, 1, Ok(1)), (600, 1, Err(Failure::Wrong("7".into())))]);
        assert_eq!((measured.operations, measured.wrong), (0, 1));
    }

    #[test]
    fn a_stall_shows_as_an_empty_second_and_in_the_tail_ratio() {
        let measured = measure(4, [(1_100, 1, Ok(1)), (2_100, 1, Ok(1)), (4_100, 2, Ok(1))]);
        let series: Vec<_> = measured.series.iter().map(|second| second.operations).collect();
        assert_eq!(series, [1, 1, 0, 1]);
        assert_eq!(measured.p99_over_median_second, Some(2.0));
    }
}
