//! Log files with no gap between them: what has been read for the next, and what the finished cover.
//!
//! All that is needed to go on is in the label of the newest, so a crash loses only a draft.

use std::path::Path;

use anyhow::Result;
use kidoku_model::Timestamp;
use kidoku_model::follow::{Label, LogLabel, Part, Run, SlotRange, Source};
use tokio::task::block_in_place;

use super::catalog::Catalog;
use super::cursors::Cursors;
use super::file::{Draft, Name, Saved};

/// A log file is completed at this size, however soon that is.
const FILE_BYTES: u64 = 64 << 20;

pub struct Series {
    pub id: u64,
    pub source: Source,
    pub cursors: Cursors,
    /// The time of the highest stamp that a shard has shown.
    pub clock: Timestamp,
    /// The cluster's time, if it is sure enough to delete by.
    pub now: Option<Timestamp>,
    /// The number and the label of its newest log file.
    pub last: Option<(u64, LogLabel)>,
    /// The number of its newest base, and the first time that this can restore.
    pub base: Option<(u64, Timestamp)>,
    /// Whether it can restore any time yet.
    pub is_covering: bool,
    /// The next log file, with the time of its oldest fact.
    draft: Option<(Draft, Timestamp)>,
}

impl Series {
    pub fn new() -> Self {
        Self {
            id: fastrand::u64(..),
            source: Source::default(),
            cursors: Cursors::from_now(),
            clock: Timestamp::default(),
            now: None,
            last: None,
            base: None,
            is_covering: false,
            draft: None,
        }
    }

    /// The one that the folder ends with, if its last file is sound.
    pub fn resume(folder: &Path, catalog: &mut Catalog) -> Option<Self> {
        let number = catalog.last_number();
        catalog.logs.get(&number)?;
        let read = Saved::open(folder, Name::log(number)).and_then(|saved| {
            let label = saved.label.clone();
            saved.verify().map(|()| label)
        });
        let read = read.inspect_err(|error| catalog.reject(Name::log(number), error));
        let Label { series: id, source, part: Part::Log(last), .. } = read.ok()? else {
            return None;
        };
        // A base that a missing file has cut off from the end is no use for the times to come.
        let coverage = catalog.coverages().pop().filter(|it| it.last_log == number);
        Some(Self {
            id,
            source,
            cursors: Cursors::after(&last),
            last: Some((number, last)),
            base: coverage.map(|it| (it.base, it.from)),
            is_covering: coverage.is_some(),
            ..Self::new()
        })
    }

    /// Adds the run's facts to the next file.
    pub fn keep(&mut self, folder: &Path, slots: SlotRange, run: &Run) -> Result<()> {
        (self.now, self.clock) = (run.settled_now, self.clock.max(run.clock));
        if run.facts.is_empty() {
            return Ok(());
        }
        let (draft, oldest) = match &mut self.draft {
            Some(draft) => draft,
            none => none.insert((Draft::create(folder)?, Timestamp::NEVER)),
        };
        for record in run.facts.iter() {
            *oldest = record?.stamp.time().min(*oldest);
        }
        draft.append(slots, &run.facts)
    }

    pub fn has_draft(&self) -> bool {
        self.draft.is_some()
    }

    pub fn is_draft_full(&self) -> bool {
        self.draft.as_ref().is_some_and(|(draft, _)| draft.bytes() >= FILE_BYTES)
    }

    /// Completes a log file, unless it would say nothing new. Returns its label and size.
    pub fn complete(&mut self, folder: &Path, number: u64) -> Result<Option<(LogLabel, u64)>> {
        let Some(positions) = self.cursors.positions() else { return Ok(None) };
        let (covered, last) = (self.cursors.covered(), self.last.as_ref().map(|(_, last)| last));
        if self.draft.is_none() && last.is_some_and(|last| last.covered >= covered) {
            return Ok(None);
        }
        let (draft, oldest) = match self.draft.take() {
            Some((draft, oldest)) => (draft, Some(oldest)),
            None => (Draft::create(folder)?, None),
        };
        let label = LogLabel {
            id: fastrand::u64(..),
            previous: last.map(|last| last.id),
            base: self.base.map(|(number, _)| number),
            oldest,
            covered,
            reached: self.cursors.reached(),
            positions,
        };
        let (source, part) = (self.source.clone(), Part::Log(label.clone()));
        let bytes = block_in_place(|| draft.complete(source, number, self.id, part))?;
        self.last = Some((number, label.clone()));
        Ok(Some((label, bytes)))
    }

    /// A file that the times to come need, and that has been taken away. It looks only at the two
    /// ends, since there may be millions in between.
    pub fn missing_file(&self, folder: &Path) -> Option<Name> {
        let ((base, _), (last, _)) = self.base.zip(self.last.as_ref())?;
        let is_gone = |name: &Name| matches!(folder.join(name.to_string()).try_exists(), Ok(false));
        [Name::base(base), Name::log(base), Name::log(*last)].into_iter().find(is_gone)
    }
}
