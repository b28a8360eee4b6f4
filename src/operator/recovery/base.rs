//! Taking a base. The log is followed meanwhile, since a large base takes longer than that is kept.

use std::time::Duration;

use anyhow::{Result, bail};
use kidoku_model::follow::{BaseLabel, Content, LogLabel, Part, Reading, Source};
use kidoku_model::{Change, Position, Records, Slot, Timestamp};
use tokio::task::block_in_place;
use tokio::time::{Instant, sleep};

use super::file::{Draft, Name};
use super::folder::Folder;
use super::news::{News, Voice};
use super::reader::{Attempt, Reader, Setback};

const RETRY_AFTER: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_secs(10);

struct Base<'a> {
    reader: &'a Reader,
    voice: Voice,
    log: &'a LogLabel,
    draft: Draft,
    from: Timestamp,
    last_spoke: Instant,
}

/// The log file that a base goes with.
pub struct Place {
    pub source: Source,
    pub number: u64,
    pub series: u64,
    pub log: LogLabel,
}

/// Returns the first time that the base can restore.
pub async fn take(
    reader: &Reader,
    folder: &Folder,
    voice: Voice,
    place: Place,
) -> Result<Timestamp> {
    let Place { source, number, series, log } = place;
    voice.say(News::BaseBegun)?;
    let (draft, last_spoke) = (Draft::create(&folder.path)?, Instant::now());
    // Its own stamps may be far older. They would then say nothing of the time since, if this
    // datacenter has gone back to an old copy.
    let mut base = Base { reader, voice, log: &log, draft, from: log.covered, last_spoke };
    let mut slot = 0;
    while slot < Slot::COUNT {
        let mark = base.draft.mark();
        match base.save_shard(slot).await? {
            Ok(last) => slot = last + 1,
            Err(Setback(detail)) => {
                base.draft.cut_to(mark)?;
                base.say_now_and_then(News::Waiting { detail: format!("for the base: {detail}") })?;
                sleep(RETRY_AFTER).await;
            }
        }
    }
    let Base { draft, from, .. } = base;
    let part = Part::Base(BaseLabel { log: log.id, from });
    let bytes = block_in_place(|| draft.complete(source, number, series, part))?;
    voice.say(News::Base { file: Name::base(number).to_string(), bytes, from })?;
    Ok(from)
}

impl Base<'_> {
    /// Saves the shard that holds `slot`, as of one moment. Returns its last slot.
    async fn save_shard(&mut self, slot: u16) -> Attempt<u16> {
        let mut session = None;
        loop {
            let Reading { slots, content, .. } = match self.reader.rows(slot, session).await? {
                Ok(reading) => reading,
                Err(setback) => return Ok(Err(setback)),
            };
            let Content::Rows { session: next, facts } = content else {
                bail!("the proxy sent no rows");
            };
            let Some(facts) = facts else { return Ok(Ok(slots[1])) };
            if session.is_none() {
                let (clock, held) = opening(&facts)?;
                let mut read = self.log.positions.iter();
                let overlaps = |[first, last]: [u16; 2]| first <= slots[1] && slots[0] <= last;
                // The facts in between would be in neither the base nor the log files that it uses.
                if read.any(|(range, position)| overlaps(*range) && !held.includes(*position)) {
                    return Ok(Err(Setback("a shard lacks writes that were saved".to_owned())));
                }
                self.from = self.from.max(clock);
            }
            block_in_place(|| self.draft.append(slots, &facts))?;
            session = Some(next);
            let percent = 100 * u32::from(slot) / u32::from(Slot::COUNT);
            self.say_now_and_then(News::BaseProgress { bytes: self.draft.bytes(), percent })?;
        }
    }

    fn say_now_and_then(&mut self, news: News) -> Result<()> {
        if self.last_spoke.elapsed() < PROGRESS_EVERY {
            return Ok(());
        }
        self.last_spoke = Instant::now();
        self.voice.say(news)
    }
}

/// The time of an export's highest stamp, and its position. Its first facts give both.
fn opening(facts: &Records) -> Result<(Timestamp, Position)> {
    let mut clock = Timestamp::default();
    for record in facts.iter() {
        let fact = record?.fact()?;
        clock = clock.max(fact.stamp.time());
        if let Change::ExportStart { held, .. } = fact.change {
            return Ok((clock, held));
        }
    }
    // Nothing was ever written to the shard.
    Ok((clock, Position::default()))
}
