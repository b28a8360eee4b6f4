//! Stopping a command early, and keeping what it has measured.
//!
//! [`interruptible`] runs a command beside a journal, in which each run of load enters itself. When
//! the signal comes, the command is polled once more. If it is inside [`fill_report`], that drops
//! the work, and returns the report so far with the journal's measurements.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::Instant;

use anyhow::Result;
use futures_util::FutureExt;
use parking_lot::Mutex;

use super::Recorder;
use crate::report::{Measurement, Report};

/// With the signal's name.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("stopped by {0}")]
pub struct Interrupted(pub &'static str);

#[derive(Default)]
struct Journal {
    interrupted: OnceLock<Interrupted>,
    runs: Mutex<Vec<Arc<JournalEntry>>>,
}

/// One run of load.
pub(super) struct JournalEntry {
    title: String,
    pub recorder: Recorder,
    measured: OnceLock<Vec<Measurement>>,
}

tokio::task_local! {
    static JOURNAL: Arc<Journal>;
}

impl JournalEntry {
    pub fn begin(title: &str, recorder: Recorder) -> Arc<Self> {
        let entry = Arc::new(Self { title: title.to_owned(), recorder, measured: OnceLock::new() });
        JOURNAL.try_with(|journal| journal.runs.lock().push(entry.clone())).ok();
        entry
    }

    /// Only the first call's `end` counts.
    pub fn finish(&self, end: Instant) -> Vec<Measurement> {
        self.measured.get_or_init(|| self.recorder.finish(end)).clone()
    }
}

/// Runs `command` until it ends or `signal` comes. Dropping it stops any servers that it started.
pub async fn interruptible(
    command: impl Future<Output = Result<Report>>,
    signal: impl Future<Output = Interrupted>,
) -> Result<Report> {
    let journal = Arc::new(Journal::default());
    let mut command = pin!(JOURNAL.scope(journal.clone(), command));
    let interrupted = tokio::select! {
        report = &mut command => return report,
        interrupted = signal => *journal.interrupted.get_or_init(|| interrupted),
    };
    command.now_or_never().unwrap_or(Err(interrupted.into()))
}

/// Drops `work` when the signal comes. What follows must not wait for anything.
pub async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = pin!(work);
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Pending => match JOURNAL.try_with(|journal| journal.interrupted.get().copied()) {
            Ok(Some(interrupted)) => Poll::Ready(Err(interrupted.into())),
            _ => Poll::Pending,
        },
        ready => ready,
    })
    .await
}

/// Has `work` fill the report in. If a signal stops it, the report is marked as cut short.
pub async fn fill_report(
    mut report: Report,
    work: impl AsyncFnOnce(&mut Report) -> Result<()>,
) -> Result<Report> {
    let Err(error) = unless_interrupted(work(&mut report)).await else { return Ok(report) };
    let (interrupted, now) = (error.downcast::<Interrupted>()?, Instant::now());
    // The work may have held some measurements back, so the journal's take the place of all.
    report.measurements.clear();
    for run in JOURNAL.with(|journal| journal.runs.lock().clone()) {
        match &*run.title {
            "" => report.measurements.extend(run.finish(now)),
            title => report.phase(title, run.finish(now)),
        }
    }
    report.cut_short = true;
    let detail = format!("it was cut short, {interrupted}; the final checks were not made");
    report.check("the run came to its end", false, detail);
    Ok(report)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::sync::Notify;

    use super::*;
    use crate::load::{Outcome, Pace, Plan, Until, Worker, run};

    /// Answers three calls, and hangs in the fourth.
    struct Hanging(Arc<Notify>);

    impl Worker for Hanging {
        async fn step(&mut self, turn: u64) -> Outcome {
            if turn == 3 {
                self.0.notify_one();
                std::future::pending::<()>().await;
            }
            Outcome::new("call", Ok(1))
        }
    }

    #[tokio::test]
    async fn a_run_that_a_signal_stops_reports_what_it_measured_as_cut_short() {
        let hung = Arc::new(Notify::new());
        let command = fill_report(Report::new("Test"), async |report| {
            report.setting("kept", 1);
            for (title, turns) in [("whole", 2), ("stopped", 10)] {
                let plan = Plan {
                    pace: Pace::Closed,
                    warm_up: Duration::ZERO,
                    until: Until::Turns(turns),
                };
                report.phase(title, run(title, plan, vec![Hanging(hung.clone())]).await?.1);
            }
            Ok(())
        });
        let signal = hung.notified().map(|()| Interrupted("SIGINT"));
        let report = interruptible(command, signal).await.unwrap();
        let measured = Vec::from_iter(report.measurements.iter().map(|m| (&*m.name, m.operations)));
        assert_eq!(measured, [("whole: call", 2), ("stopped: call", 3)]);
        assert!(report.cut_short && !report.passed() && report.settings.contains_key("kept"));
        assert!(report.to_string().contains("cut short, stopped by SIGINT"));
    }
}
