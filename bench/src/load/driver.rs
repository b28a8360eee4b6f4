//! The load loop: workers take numbered turns from one counter, and every outcome is recorded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, sleep_until};

use super::interrupt::JournalEntry;
use super::{Outcome, Plan, Recorder, Until, progress};
use crate::Failure;
use crate::report::Measurement;

/// How late the runtime's timer may wake an idle worker. That much is not the server's doing.
const TIMER_SLACK: Duration = Duration::from_millis(2);
/// Keeps a closed loop from spinning on a server that is down.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(5);

/// One client, usually with one connection.
pub trait Worker: Send + 'static {
    /// Makes a call and checks its answer. No two steps of a run get the same `turn`.
    fn step(&mut self, turn: u64) -> impl Future<Output = Outcome> + Send;
}

struct Run {
    plan: Plan,
    start: Instant,
    turns: AtomicU64,
    entry: Arc<JournalEntry>,
}

/// Runs the workers to the end of the plan, and hands them back with a measurement for each
/// label that they reported. `title` names the progress bar.
pub async fn run<W: Worker>(
    title: &str,
    plan: Plan,
    workers: Vec<W>,
) -> Result<(Vec<W>, Vec<Measurement>)> {
    let start = Instant::now();
    let entry = JournalEntry::begin(title, Recorder::new(start + plan.warm_up));
    let run = Arc::new(Run { plan, start, turns: AtomicU64::new(0), entry });
    let mut tasks: JoinSet<W> =
        workers.into_iter().map(|worker| run.clone().drive(worker)).collect();
    let mut workers = Vec::new();
    let bar = run.progress().map(|(_, total)| progress::bar(title, total));
    let mut ticks = interval(Duration::from_millis(200));
    loop {
        tokio::select! {
            joined = tasks.join_next() => match joined {
                Some(worker) => workers.push(worker?),
                None => return Ok((workers, run.entry.finish(run.end(Instant::now())))),
            },
            _ = ticks.tick() => if let Some((bar, (done, _))) = bar.as_ref().zip(run.progress()) {
                bar.set_position(done);
                bar.set_message(run.entry.recorder.status(Instant::now()));
            },
        }
    }
}

impl Run {
    async fn drive<W: Worker>(self: Arc<Self>, mut worker: W) -> W {
        while let Some((turn, began)) = self.next_turn().await {
            let outcome = worker.step(turn).await;
            let failed = matches!(outcome.result, Err(Failure::Error(_)));
            self.entry.recorder.record(outcome, began, Instant::now());
            if failed {
                sleep(PAUSE_AFTER_ERROR).await;
            }
        }
        worker
    }

    /// Waits for the next turn, and returns it with the moment from which its time runs.
    async fn next_turn(&self) -> Option<(u64, Instant)> {
        let turn = self.turns.fetch_add(1, Ordering::Relaxed);
        let now = Instant::now();
        let due = self.plan.pace.due(turn).map_or(now, |offset| self.start + offset);
        if self.plan.is_over(turn, due.max(now) - self.start) {
            return None;
        }
        if due <= now {
            return Some((turn, due));
        }
        sleep_until(due.into()).await;
        Some((turn, Instant::now().min(due + TIMER_SLACK)))
    }

    /// At a fixed rate the last answer may come just before the time is up. The run still lasts
    /// its full length, or its series would lose the last second.
    fn end(&self, last_answer: Instant) -> Instant {
        match self.plan.until {
            Until::Elapsed(duration) => last_answer.max(self.start + self.plan.warm_up + duration),
            Until::Turns(_) | Until::Stopped(_) => last_answer,
        }
    }

    /// How far the run is, out of how much, if that is known.
    fn progress(&self) -> Option<(u64, u64)> {
        let millis = |duration: Duration| duration.as_millis() as u64;
        match self.plan.until {
            Until::Elapsed(duration) => {
                Some((millis(self.start.elapsed()), millis(self.plan.warm_up + duration)))
            }
            Until::Turns(turns) => Some((self.turns.load(Ordering::Relaxed), turns)),
            Until::Stopped(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::Pace;

    struct Collector(Vec<u64>);

    impl Worker for Collector {
        async fn step(&mut self, turn: u64) -> Outcome {
            self.0.push(turn);
            tokio::task::yield_now().await;
            Outcome::new("call", Ok(1))
        }
    }

    fn plan(pace: Pace, turns: u64) -> Plan {
        Plan { pace, warm_up: Duration::ZERO, until: Until::Turns(turns) }
    }

    #[tokio::test]
    async fn every_turn_is_taken_once() {
        let workers = (0..4).map(|_| Collector(Vec::new())).collect();
        let (workers, measured) = run("", plan(Pace::Closed, 100), workers).await.unwrap();
        let mut turns: Vec<_> = workers.into_iter().flat_map(|worker| worker.0).collect();
        turns.sort_unstable();
        assert_eq!(turns, Vec::from_iter(0..100));
        assert_eq!(measured[0].operations, 100);
    }

    #[tokio::test]
    async fn a_run_whose_last_call_ends_early_keeps_its_last_second() {
        let until = Until::Elapsed(Duration::from_secs(3));
        let plan = Plan { pace: Pace::Fixed(0.1), warm_up: Duration::ZERO, until };
        let (_, measured) = run("", plan, vec![Collector(Vec::new())]).await.unwrap();
        assert!(measured[0].series.len() >= 3);
    }

    #[tokio::test]
    async fn a_late_call_is_timed_from_when_it_was_due() {
        let start = Instant::now() - Duration::from_secs(5);
        let run = Run {
            plan: plan(Pace::Fixed(10.0), 100),
            start,
            turns: AtomicU64::new(20),
            entry: JournalEntry::begin("", Recorder::new(start)),
        };
        assert_eq!(run.next_turn().await, Some((20, start + Duration::from_secs(2))));
    }
}
