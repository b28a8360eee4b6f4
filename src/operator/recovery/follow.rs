//! `kidoku backup --follow`: decides when to read, to complete a file, to take a base and to prune.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use kidoku_model::follow::LogLabel;
use kidoku_model::{Span, Timestamp};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::catalog::Catalog;
use super::file::Name;
use super::folder::Folder;
use super::news::{News, Voice};
use super::reader::Reader;
use super::series::Series;
use super::{base, round};
use crate::operator::client::Client;

const ROUND: Duration = Duration::from_millis(500);
/// While nothing is written, files only say so. The wait for the next doubles up to this.
const LONGEST_QUIET: Duration = Duration::from_secs(300);
const LONGEST_UNPRUNED: Duration = Duration::from_secs(3_600);

#[derive(clap::Args)]
pub struct Options {
    /// With --follow: keep this long restorable, such as 7d, and delete what is older [default: all]
    #[arg(long, requires = "follow", value_name = "DURATION", value_parser = duration)]
    keep: Option<Duration>,
    /// With --follow: how often new writes go into a file
    #[arg(long, requires = "follow", value_name = "DURATION", value_parser = duration)]
    #[arg(default_value = "5s")]
    every: Duration,
}

fn duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(text).ok();
    let fits = |it: &Duration| (Duration::from_millis(100)..=Span::MAX.into()).contains(it);
    duration.filter(fits).ok_or_else(|| "must be from 100ms to 99y, like 30s, 12h or 7d".to_owned())
}

struct Follower {
    options: Options,
    reader: Arc<Reader>,
    folder: Arc<Folder>,
    voice: Voice,
    series: Series,
    next_number: u64,
    last_completed: Option<Instant>,
    /// How long after that the next file is due if it has no facts.
    quiet: Duration,
    /// The newest time that the folder can restore.
    restorable: Option<Timestamp>,
    /// Returns what the series' `base` then becomes.
    taking_base: Option<AbortOnDropHandle<Result<(u64, Timestamp)>>>,
    pruning: Option<AbortOnDropHandle<Result<usize>>>,
    last_pruned: Option<Instant>,
    has_announced: bool,
}

pub async fn run(client: Client, path: &Path, options: Options) -> Result<()> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let follow = async {
        let mut follower = Follower::open(client, path, options)?;
        tokio::select! {
            failed = follower.follow() => failed?,
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        follower.complete_if_news()?;
        follower.voice.say(News::Stopped { to: follower.restorable })
    };
    follow
        .await
        .map_err(explain_full)
        .with_context(|| format!("cannot follow into {}", path.display()))
}

fn explain_full(error: anyhow::Error) -> anyhow::Error {
    let full = [ErrorKind::StorageFull, ErrorKind::QuotaExceeded, ErrorKind::FileTooLarge];
    match error.downcast_ref::<std::io::Error>() {
        Some(cause) if full.contains(&cause.kind()) => error.context(
            "its disk is full. The finished files are sound, and the cluster is not affected. \
             Make room and run this command again, while the cluster still keeps its log",
        ),
        _ => error,
    }
}

impl Follower {
    fn open(client: Client, path: &Path, options: Options) -> Result<Self> {
        let folder = Folder::claim(path)?;
        let mut catalog = Catalog::read(path)?;
        catalog.check_one_cluster()?;
        let series = Series::resume(path, &mut catalog).unwrap_or_else(Series::new);
        for flaw in catalog.describe_flaws() {
            tracing::warn!("{flaw}");
        }
        Ok(Self {
            voice: Voice { is_json: client.wants_json() },
            reader: Arc::new(Reader::new(client, catalog.source.as_ref())),
            folder: Arc::new(folder),
            series,
            next_number: catalog.last_number() + 1,
            last_completed: None,
            quiet: options.every,
            restorable: catalog.times().last().map(|(_, to)| *to),
            taking_base: None,
            pruning: None,
            last_pruned: None,
            has_announced: false,
            options,
        })
    }

    /// Returns only with an error.
    async fn follow(&mut self) -> Result<()> {
        let mut is_waiting = false;
        loop {
            let saved = self.saved();
            let round =
                round::read(&self.reader, &mut self.series, &self.folder.path, saved).await?;
            match (std::mem::replace(&mut is_waiting, round.setback.is_some()), round.setback) {
                (false, Some(detail)) => self.voice.say(News::Waiting { detail })?,
                (true, None) => self.voice.say(News::Resumed)?,
                _ => {}
            }
            if let Some(name) = self.series.missing_file(&self.folder.path) {
                // The series goes on, since a copy of the folder may have the file.
                self.restorable = None;
                self.end_coverage(format!("{name} is no longer in the folder"))?;
            }
            if let Some(detail) = round.gap {
                self.complete_if_news()?;
                self.end_coverage(detail)?;
                self.series = Series::new();
            }
            self.tend_base().await?;
            if self.is_file_due() {
                self.complete_if_news()?;
            }
            self.tend_pruning().await?;
            if !round.is_behind {
                sleep(ROUND.min(self.options.every)).await;
            }
        }
    }

    /// No later time counts as saved until there is a new base.
    fn end_coverage(&mut self, detail: String) -> Result<()> {
        (self.series.base, self.series.is_covering) = (None, false);
        (self.taking_base, self.has_announced) = (None, false);
        self.voice.say(News::Gap { detail })
    }

    /// No write from before this time is at risk: it is in a finished file.
    fn saved(&self) -> Option<Timestamp> {
        match self.series.is_covering && !self.series.has_draft() {
            true => Some(self.series.cursors.covered()),
            false => self.restorable,
        }
    }

    fn is_file_due(&self) -> bool {
        let series = &self.series;
        let (Some((_, last)), Some(completed)) = (&series.last, self.last_completed) else {
            return true;
        };
        let wait = if series.has_draft() { self.options.every } else { self.quiet };
        let starts_base = |(_, from)| last.covered < from && from <= series.cursors.covered();
        completed.elapsed() >= wait
            || series.base.is_some_and(starts_base)
            || series.is_draft_full()
    }

    /// Returns the label of the file, if there was anything new to say in one.
    fn complete_if_news(&mut self) -> Result<Option<LogLabel>> {
        let number = self.next_number;
        let Some((label, bytes)) = self.series.complete(&self.folder.path, number)? else {
            return Ok(None);
        };
        (self.next_number, self.last_completed) = (number + 1, Some(Instant::now()));
        self.quiet = match label.oldest {
            Some(_) => self.options.every,
            None => (2 * self.quiet).min(LONGEST_QUIET).max(self.options.every),
        };
        self.note_coverage()?;
        let to = self.series.is_covering.then_some(label.covered);
        self.voice.say(News::Log { file: Name::log(number).to_string(), bytes, to })?;
        Ok(Some(label))
    }

    fn note_coverage(&mut self) -> Result<()> {
        let series = &mut self.series;
        let Some(((_, last), (_, from))) = series.last.as_ref().zip(series.base) else {
            return Ok(());
        };
        series.is_covering |= from <= last.covered;
        if series.is_covering {
            self.restorable = Some(last.covered);
            if !std::mem::replace(&mut self.has_announced, true) {
                self.voice.say(News::Covering { to: last.covered })?;
            }
        }
        Ok(())
    }

    /// With `--keep` there is a base for each half of it, so a restore replays no more log than that.
    async fn tend_base(&mut self) -> Result<()> {
        if let Some(taken) = self.taking_base.take_if(|task| task.is_finished()) {
            self.series.base = Some(taken.await??);
            return self.note_coverage();
        }
        let is_due = match (self.series.base, self.options.keep.zip(self.series.now)) {
            (None, _) => true,
            (Some((_, from)), Some((keep, now))) => now - from >= Span::from(keep / 2),
            (Some(_), None) => false,
        };
        // Each base has a log file of its own, whose number it takes.
        if is_due
            && self.taking_base.is_none()
            && let Some(log) = self.complete_if_news()?
        {
            let place = base::Place {
                source: self.series.source.clone(),
                number: self.next_number - 1,
                series: self.series.id,
                log,
            };
            let (reader, folder, voice) = (self.reader.clone(), self.folder.clone(), self.voice);
            let take = async move {
                Ok((place.number, base::take(&reader, &folder, voice, place).await?))
            };
            self.taking_base = Some(AbortOnDropHandle::new(tokio::spawn(take)));
        }
        Ok(())
    }

    async fn tend_pruning(&mut self) -> Result<()> {
        if let Some(pruned) = self.pruning.take_if(|task| task.is_finished()) {
            let files = pruned.await??;
            if files > 0 {
                self.voice.say(News::Pruned { files })?;
            }
        }
        let Some((keep, now)) = self.options.keep.zip(self.series.now) else { return Ok(()) };
        let is_due = |last: Instant| last.elapsed() >= (keep / 8).min(LONGEST_UNPRUNED);
        if self.pruning.is_none() && self.last_pruned.is_none_or(is_due) {
            let folder = self.folder.clone();
            let prune = tokio::task::spawn_blocking(move || folder.prune(now - Span::from(keep)));
            (self.pruning, self.last_pruned) =
                (Some(AbortOnDropHandle::new(prune)), Some(Instant::now()));
        }
        Ok(())
    }
}
