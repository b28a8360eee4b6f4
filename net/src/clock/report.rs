//! Names the clocks that are off, for status and for the log.

use std::time::Duration;

use kidoku_model::Timestamp;
use kidoku_model::protocol::{ClockStatus, SkewedClock};
use tokio::time::Instant;

use super::keeper::Verdict;
use super::vote::{Finding, MaxSkew};
use crate::directory::Directory;

const LOG_EVERY: Duration = Duration::from_secs(60);

/// How `clocks`, each a process's name and epoch, look to the process `observer`.
pub(super) fn describe<'a>(
    observer: &str,
    verdict: Verdict,
    clocks: impl Iterator<Item = (&'a str, Timestamp)>,
    max_skew: MaxSkew,
    directory: &Directory,
) -> ClockStatus {
    let why = match verdict.finding {
        Finding::Settled => None,
        Finding::Unopposed => Some("too few processes answer to confirm the time"),
        Finding::Jumped => Some("every clock has jumped within the last hour"),
        Finding::Disputed => Some("nothing settles which clock is right"),
    };
    let reference = match why {
        None => "the trusted time".to_owned(),
        Some(_) => format!("the time that {observer} goes by"),
    };
    let skewed = clocks.filter(|(_, epoch)| !max_skew.allows(*epoch, verdict.epoch));
    let skewed = skewed.map(|(name, epoch)| {
        let seconds = epoch.0.saturating_sub(verdict.epoch.0) as f64 / 1e6;
        let side = if seconds > 0.0 { "ahead of" } else { "behind" };
        let (process, length) = (directory.describe(name), in_words(seconds.abs()));
        SkewedClock {
            process: name.to_owned(),
            ahead_seconds: seconds.round() as i64,
            detail: format!("the clock of {process} is {length} {side} {reference}"),
        }
    });
    ClockStatus {
        skewed: skewed.collect(),
        unsettled: why.map(|why| format!("{why}, so nothing is deleted by age")),
    }
}

fn in_words(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3_600.0, "hours"), (60.0, "minutes")];
    let unit = units.into_iter().find(|(length, _)| seconds >= 1.5 * length);
    let (length, name) = unit.unwrap_or((1.0, "seconds"));
    format!("{:.1} {name}", seconds / length)
}

/// Logs what is wrong when it changes, and now and then while it lasts.
pub(super) struct ClockLog {
    skewed: Vec<String>,
    unsettled: Option<String>,
    logged_at: Instant,
}

impl ClockLog {
    pub fn new() -> Self {
        Self { skewed: Vec::new(), unsettled: None, logged_at: Instant::now() }
    }

    pub fn note(&mut self, observer: &str, status: &ClockStatus) {
        let skewed: Vec<_> = status.skewed.iter().map(|clock| clock.process.clone()).collect();
        let is_well = skewed.is_empty() && status.unsettled.is_none();
        let is_news = skewed != self.skewed || status.unsettled != self.unsettled;
        if !is_news && (is_well || self.logged_at.elapsed() < LOG_EVERY) {
            return;
        }
        *self = Self { skewed, unsettled: status.unsettled.clone(), logged_at: Instant::now() };
        if is_well {
            tracing::info!("{observer}: the clocks agree");
        }
        for detail in status.details() {
            tracing::warn!("{observer}: {detail}");
        }
    }
}
