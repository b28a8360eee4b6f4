//! Sets each route's replay beside its capture.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;

use super::file::{Answer, Captured};
use crate::report::{Latency, Measurement, Report, grouped};

/// A route is called slower when its median has doubled, and by more than a round trip may add.
const SLOWER_BY_MS: f64 = 1.0;

#[derive(Default)]
pub struct Differences {
    /// Microseconds by route: captured, then replayed.
    latencies: BTreeMap<String, [Histogram<u64>; 2]>,
    /// By route and what happened: how often, and the first line.
    statuses: BTreeMap<(String, String), (u64, usize)>,
    compared: u64,
}

impl Differences {
    /// `outcome` is the status and answer, or why there was none.
    pub fn add(
        &mut self,
        call: &Captured,
        outcome: Result<(u16, &Answer), String>,
        took: Duration,
    ) {
        let route = format!("{} {}", call.method, call.route);
        let (status, answer) = match outcome {
            Ok(replied) => replied,
            Err(why) => return self.compare(&route, call.line, call.status, Err(why)),
        };
        self.compare(&route, call.line, call.status, Ok(status));
        if call.is_batch() {
            for (then, now) in call.reply.responses.iter().zip(&answer.responses) {
                self.compare("in a batch", call.line, then.status, Ok(now.status));
            }
        }
        let empty = || Histogram::new(2).expect("two digits are a valid precision");
        let histograms = self.latencies.entry(route).or_insert_with(|| [empty(), empty()]);
        for (histogram, micros) in histograms.iter_mut().zip([call.took, took.as_micros() as u64]) {
            histogram.record(micros).ok();
        }
    }

    fn compare(&mut self, route: &str, line: usize, then: u16, now: Result<u16, String>) {
        self.compared += 1;
        let change = match now {
            Ok(now) if now == then => return,
            Ok(now) => format!("{then} became {now}"),
            Err(why) => format!("{then} became no reply ({why})"),
        };
        let (count, first) = self.statuses.entry((route.to_owned(), change)).or_insert((0, line));
        (*count, *first) = (*count + 1, line.min(*first));
    }

    /// `lengths` are those of the capture and of the replay.
    pub fn report(self, lengths: [Duration; 2], report: &mut Report) {
        let differing: u64 = self.statuses.values().map(|(count, _)| count).sum();
        report.figure("seconds replayed", lengths[1].as_secs_f64());
        report.figure("statuses that differ", differing as f64);
        let detail = format!("{} of {} differ", grouped(differing), grouped(self.compared));
        report.check("every status is as captured", differing == 0, detail);
        for ((route, change), (count, line)) in self.statuses {
            let count = grouped(count);
            report.notes.push(format!("{route}: {change}, {count} times, first at line {line}"));
        }
        for (route, histograms) in self.latencies {
            let [then, now] = [(0, "captured"), (1, "replayed")].map(|(side, name)| {
                let (operations, seconds) = (histograms[side].len(), lengths[side].as_secs_f64());
                let latency_ms = Latency::of(&histograms[side]);
                report.measurements.push(Measurement {
                    name: format!("{route}: {name}"),
                    seconds,
                    operations,
                    per_second: operations as f64 / seconds,
                    latency_ms,
                    ..Measurement::default()
                });
                latency_ms.map_or(0.0, |latency| latency.p50)
            });
            if now > 2.0 * then + SLOWER_BY_MS {
                report
                    .notes
                    .push(format!("{route} is slower: p50 {then:.2} ms became {now:.2} ms"));
            }
        }
        report
            .notes
            .push("captured latency is the proxy's own; replayed adds the round trip".into());
    }
}
