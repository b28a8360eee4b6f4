//! `kidoku backup --follow`: reads every shard's log in rounds, and now and then completes a file.
//!
//! All that it needs to go on is in the label of the newest log file, so a crash loses only a draft.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kidoku_model::follow::{Content, Label, LogLabel, Part, Reading, Run, SlotRange, Source};
use kidoku_model::{Span, Timestamp};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::block_in_place;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::base;
use super::catalog::Catalog;
use super::cursors::Cursors;
use super::file::{Draft, Name, Saved};
use super::folder::Folder;
use super::news::{News, Voice};
use super::reader::{Reader, Setback};
use crate::operator::client::Client;

const ROUND: Duration = Duration::from_millis(500);
const CALLS_AT_ONCE: usize = 16;
/// A log file is completed at this size, however soon that is.
const FILE_BYTES: u64 = 64 << 20;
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

/// Log files with no gap between them.
struct Series {
    id: u64,
    cursors: Cursors,
    /// Its newest log file.
    last: Option<LogLabel>,
    /// The number of its newest base, and the first time that this can restore.
    base: Option<(u64, Timestamp)>,
    /// Whether it can restore any time yet.
    is_covering: bool,
    /// The time of the highest stamp that a shard has shown.
    clock: Timestamp,
    /// Takes a base, and returns what `base` then becomes.
    taking_base: Option<AbortOnDropHandle<Result<(u64, Timestamp)>>>,
}

/// What a round of reads came to, from best to worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    CaughtUp,
    Behind,
    Waiting(String),
    Gap(String),
}

struct Follower {
    options: Options,
    reader: Arc<Reader>,
    folder: Arc<Folder>,
    voice: Voice,
    source: Source,
    series: Series,
    next_number: u64,
    /// The next log file, with the time of its oldest fact.
    draft: Option<(Draft, Timestamp)>,
    last_completed: Option<Instant>,
    /// How long after that the next file is due if it has no facts.
    quiet: Duration,
    /// The newest time that the folder can restore.
    restorable: Option<Timestamp>,
    /// The cluster's time, if it is sure enough to delete by.
    now: Option<Timestamp>,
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

impl Series {
    fn new() -> Self {
        Self {
            id: fastrand::u64(..),
            cursors: Cursors::from_now(),
            last: None,
            base: None,
            is_covering: false,
            clock: Timestamp::default(),
            taking_base: None,
        }
    }

    /// The one that the folder ends with, if its last file is sound.
    fn resume(folder: &Folder, catalog: &mut Catalog) -> Option<Self> {
        let number = catalog.last_number();
        catalog.logs.get(&number)?;
        let read = Saved::open(&folder.path, Name::log(number)).and_then(|saved| {
            let label = saved.label.clone();
            saved.verify().map(|()| label)
        });
        let read = read.inspect_err(|error| catalog.reject(Name::log(number), error));
        let Label { series: id, part: Part::Log(last), .. } = read.ok()? else { return None };
        // A base that a missing file has cut off from the end is no use for the times to come.
        let coverage = catalog.coverages().pop().filter(|it| it.last_log == number);
        Some(Self {
            id,
            cursors: Cursors::after(&last),
            last: Some(last),
            base: coverage.map(|it| (it.base, it.from)),
            is_covering: coverage.is_some(),
            ..Self::new()
        })
    }
}

impl Follower {
    fn open(client: Client, path: &Path, options: Options) -> Result<Self> {
        let folder = Folder::claim(path)?;
        let mut catalog = Catalog::read(path)?;
        let series = Series::resume(&folder, &mut catalog).unwrap_or_else(Series::new);
        for flaw in catalog.describe_flaws() {
            tracing::warn!("{flaw}");
        }
        Ok(Self {
            voice: Voice { is_json: client.wants_json() },
            reader: Arc::new(Reader::new(client, catalog.source.as_ref())),
            folder: Arc::new(folder),
            source: catalog.source.clone().unwrap_or_default(),
            series,
            next_number: catalog.last_number() + 1,
            draft: None,
            last_completed: None,
            quiet: options.every,
            restorable: catalog.times().last().map(|(_, to)| *to),
            now: None,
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
            let round = self.read_round().await?;
            match &round {
                Round::Gap(detail) => {
                    self.complete_if_news()?;
                    self.voice.say(News::Gap { detail: detail.clone() })?;
                    (self.series, self.draft, self.has_announced) = (Series::new(), None, false);
                }
                Round::Waiting(detail) if !is_waiting => {
                    self.voice.say(News::Waiting { detail: detail.clone() })?;
                }
                Round::CaughtUp | Round::Behind if is_waiting => self.voice.say(News::Resumed)?,
                _ => {}
            }
            is_waiting = matches!(round, Round::Waiting(_));
            self.tend_base().await?;
            if self.is_file_due() {
                self.complete_if_news()?;
            }
            self.tend_pruning().await?;
            if round != Round::Behind {
                sleep(ROUND.min(self.options.every)).await;
            }
        }
    }

    /// Reads once from every shard. One that fails holds up no other.
    async fn read_round(&mut self) -> Result<Round> {
        let (reader, saved, clock) = (self.reader.clone(), self.saved(), self.series.clock);
        let (mut unread, mut calls) = (self.series.cursors.all(), FuturesUnordered::new());
        let (reader, mut round) = (&reader, Round::CaughtUp);
        loop {
            while calls.len() < CALLS_AT_ONCE
                && let Some(cursor) = unread.pop()
            {
                let read = reader.log(cursor.slots[0], cursor.position, saved);
                calls.push(async move { (cursor, read.await) });
            }
            let Some((cursor, read)) = calls.next().await else { break };
            round = round.max(match read? {
                Err(Setback(detail)) => Round::Waiting(detail),
                Ok(Reading { slots: [first, last], .. })
                    if first < cursor.slots[0] || last > cursor.slots[1] =>
                {
                    Round::Gap("the datacenter has fewer shards than it had".to_owned())
                }
                Ok(Reading { content: Content::Log(Err(gap)), .. }) => Round::Gap(gap.to_string()),
                Ok(Reading { source, slots, content: Content::Log(Ok(run)) }) => {
                    self.source = source;
                    self.keep_run(slots, &run)?;
                    unread.extend(self.series.cursors.advance(cursor, slots[1], &run));
                    if run.is_last { Round::CaughtUp } else { Round::Behind }
                }
                Ok(_) => bail!("the proxy sent no log"),
            });
        }
        if round == Round::CaughtUp {
            // That stamp was made before this round began.
            self.series.cursors.cover(clock);
        }
        Ok(round)
    }

    fn keep_run(&mut self, slots: SlotRange, run: &Run) -> Result<()> {
        (self.now, self.series.clock) = (run.settled_now, self.series.clock.max(run.clock));
        if run.facts.is_empty() {
            return Ok(());
        }
        let (draft, oldest) = match &mut self.draft {
            Some(draft) => draft,
            none => none.insert((Draft::create(&self.folder.path)?, Timestamp::NEVER)),
        };
        for record in run.facts.iter() {
            *oldest = record?.stamp.time().min(*oldest);
        }
        draft.append(slots, &run.facts)
    }

    /// No write from before this time is at risk: it is in a finished file.
    fn saved(&self) -> Option<Timestamp> {
        match self.series.is_covering && self.draft.is_none() {
            true => Some(self.series.cursors.covered()),
            false => self.restorable,
        }
    }

    fn is_file_due(&self) -> bool {
        let (Some(last), Some(completed)) = (&self.series.last, self.last_completed) else {
            return true;
        };
        let wait = if self.draft.is_some() { self.options.every } else { self.quiet };
        let starts_base = |(_, from)| last.covered < from && from <= self.series.cursors.covered();
        completed.elapsed() >= wait
            || self.series.base.is_some_and(starts_base)
            || self.draft.as_ref().is_some_and(|(draft, _)| draft.bytes() >= FILE_BYTES)
    }

    /// Completes a log file, unless it would say nothing new. Returns its label.
    fn complete_if_news(&mut self) -> Result<Option<LogLabel>> {
        let series = &mut self.series;
        let Some(positions) = series.cursors.positions() else { return Ok(None) };
        let covered = series.cursors.covered();
        if self.draft.is_none() && series.last.as_ref().is_some_and(|last| last.covered >= covered)
        {
            return Ok(None);
        }
        let (draft, oldest) = match self.draft.take() {
            Some((draft, oldest)) => (draft, Some(oldest)),
            None => (Draft::create(&self.folder.path)?, None),
        };
        let label = LogLabel {
            id: fastrand::u64(..),
            previous: series.last.as_ref().map(|last| last.id),
            base: series.base.map(|(number, _)| number),
            oldest,
            covered,
            reached: series.cursors.reached(),
            positions,
        };
        let (source, number, part) =
            (self.source.clone(), self.next_number, Part::Log(label.clone()));
        let bytes = block_in_place(|| draft.complete(source, number, series.id, part))?;
        (series.last, self.next_number) = (Some(label.clone()), number + 1);
        self.last_completed = Some(Instant::now());
        self.quiet = match oldest {
            Some(_) => self.options.every,
            None => (2 * self.quiet).min(LONGEST_QUIET).max(self.options.every),
        };
        self.note_coverage()?;
        let (file, to) =
            (Name::log(number).to_string(), self.series.is_covering.then_some(covered));
        self.voice.say(News::Log { file, bytes, to })?;
        Ok(Some(label))
    }

    fn note_coverage(&mut self) -> Result<()> {
        let series = &mut self.series;
        let Some((last, (_, from))) = series.last.as_ref().zip(series.base) else { return Ok(()) };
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
        if let Some(taken) = self.series.taking_base.take_if(|task| task.is_finished()) {
            self.series.base = Some(taken.await??);
            return self.note_coverage();
        }
        let is_due = match (self.series.base, self.options.keep.zip(self.now)) {
            (None, _) => true,
            (Some((_, from)), Some((keep, now))) => now - from >= Span::from(keep / 2),
            (Some(_), None) => false,
        };
        // Each base has a log file of its own, whose number it takes.
        if is_due
            && self.series.taking_base.is_none()
            && let Some(log) = self.complete_if_news()?
        {
            let place = base::Place {
                source: self.source.clone(),
                number: self.next_number - 1,
                series: self.series.id,
                log,
            };
            let (reader, folder, voice) = (self.reader.clone(), self.folder.clone(), self.voice);
            let take = async move {
                Ok((place.number, base::take(&reader, &folder, voice, place).await?))
            };
            self.series.taking_base = Some(AbortOnDropHandle::new(tokio::spawn(take)));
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
        let Some((keep, now)) = self.options.keep.zip(self.now) else { return Ok(()) };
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
