//! The applied part of the log, read by position: the source of shipped frames and of events.

use kidoku_model::sites::{Frame, Void};
use kidoku_model::{AnyEvent, Change, Damage, Entry, Kind, Origin, Position, Tally, split};

use super::history::History;
use crate::raft_types::Batch;
use crate::store::View;

const FRAME_BYTES: usize = 256 << 10;
/// The most log that one call for events, or one frame, goes through.
const SCAN_BYTES: usize = 4 << 20;
const MOST_EVENTS: usize = 4_096;

/// The log up to the entry that `view` reflects, without what a split gave to the other half.
#[derive(Clone, Copy)]
pub struct AppliedLog<'a> {
    pub view: &'a View,
    pub log: &'a History,
}

impl<'a> AppliedLog<'a> {
    /// Ends early if the log is purged meanwhile.
    pub fn batches_from(self, index: u64) -> impl Iterator<Item = Result<Entry, Damage>> + 'a {
        let entries =
            (index..=self.view.index()).map_while(|index| self.log.entry(index).transpose());
        let batches =
            entries.filter_map(|entry| entry.map(|entry| Batch::of(&entry).cloned()).transpose());
        batches.map(|batch| split::own_entry(&self.view.state().lineage, batch?))
    }

    /// The batches from the first whose position `is_new`. The search doubles its steps back from
    /// the end, so a reader who keeps up touches only entries that are in memory.
    pub fn batches_past(
        self,
        is_new: impl Fn(Position) -> bool,
    ) -> Result<impl Iterator<Item = Result<Entry, Damage>> + 'a, Damage> {
        let (mut low, mut high, mut stride) = (self.log.start(), self.view.index() + 1, 1_u64);
        while low < high {
            let middle = high.saturating_sub(stride).max(low.midpoint(high));
            let next = self.batches_from(middle).next().transpose()?;
            if next.is_none_or(|batch| is_new(batch.position())) {
                (high, stride) = (middle, stride.saturating_mul(2));
            } else {
                low = middle + 1;
            }
        }
        let mut bytes = 0;
        Ok(self.batches_from(low).take_while(move |batch| {
            let size = batch.as_ref().map_or(0, |batch| batch.as_bytes().len());
            bytes += size;
            bytes - size < SCAN_BYTES
        }))
    }

    /// The next facts of `origin`, or `None` if they are in neither the log nor a snapshot's tail.
    pub fn frame_after(self, origin: Origin, previous: Tally) -> Result<Option<Frame>, Damage> {
        let mut frame = Frame::after(previous);
        for batch in self.batches_past(|position| position[origin] > previous.stamp)? {
            let batch = batch?;
            if batch.before()[origin] > frame.through.stamp || frame.facts.bytes() > FRAME_BYTES {
                break;
            }
            frame.extend(&batch, origin)?;
        }
        let frame = match frame.through == previous {
            true => Frame::from_tail(self.view, previous)?,
            false => Some(frame),
        };
        frame.map(|frame| frame.without_void(self.view)).transpose()
    }

    /// The next events and the position that they lead to, or `None` if some are gone.
    pub fn events_after(
        self,
        after: Position,
        of_carts: bool,
    ) -> Result<Option<(Vec<AnyEvent>, Position)>, Damage> {
        let state = self.view.state();
        let void = Void::after(self.view, after.0.into_iter().min().unwrap_or_default())?;
        let (mut events, mut through) = (Vec::new(), after);
        for batch in self.batches_past(|position| !after.includes(position))? {
            let batch = batch?;
            if !through.includes(batch.before()) || events.len() > MOST_EVENTS {
                break;
            }
            for record in batch.records() {
                let record = record?;
                if matches!(record.kind, Kind::Own | Kind::Received) && !after.holds(record.stamp) {
                    let fact = record.fact()?;
                    if matches!(fact.change, Change::Cart(_)) == of_carts && !void.holds(&record)? {
                        events.extend(AnyEvent::of(fact, self.view)?);
                    }
                }
            }
            through = through.join(batch.position());
        }
        let is_whole = after.includes(state.link.events_from)
            && (through != after || after.includes(state.position()));
        Ok(is_whole.then_some((events, through)))
    }
}
