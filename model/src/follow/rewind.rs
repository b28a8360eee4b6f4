//! Picking, from a base and the log after it, the facts that make up the state at one moment.

use std::collections::BTreeMap;

use super::parts::{Portion, SlotRange};
use crate::cart::{CartChange, ForgottenRange};
use crate::damage::Damage;
use crate::engine::{Change, Kind, Record, Records};
use crate::value::{Stamp, Timestamp};

/// Every portion goes through [`Self::survey`], and only then through [`Self::select`].
pub struct Rewind {
    until: Timestamp,
    /// The births that were forgotten by then, as `(after, through]`, in ranges that do not touch.
    /// They hold only for the shard that forgot them, and the new cluster may have other shards. So
    /// they are not restored, and what they void is left out. A key may have been used again since.
    forgotten: BTreeMap<SlotRange, BTreeMap<Stamp, Stamp>>,
}

/// The facts of a portion that are to be restored, in this order.
#[derive(Default)]
pub struct Selected {
    /// With all that their leader decided about them.
    pub settled: Records,
    /// Written in the other datacenter by the moment, and maybe received after it. What they collide
    /// with has to be decided again.
    pub late: Records,
}

impl Rewind {
    pub fn to(until: Timestamp) -> Self {
        Self { until, forgotten: BTreeMap::new() }
    }

    fn includes(&self, record: &Record<'_>) -> bool {
        record.stamp.time() <= self.until
    }

    pub fn survey(&mut self, portion: &Portion) -> Result<(), Damage> {
        for record in portion.facts.iter() {
            let record = record?;
            match record.fact()?.change {
                _ if !self.includes(&record) => {}
                Change::Watermark(last) => self.forget(portion.slots, ForgottenRange::up_to(last)),
                Change::Forgotten(range) => self.forget(portion.slots, range),
                _ => {}
            }
        }
        Ok(())
    }

    fn forget(&mut self, slots: SlotRange, range: ForgottenRange) {
        let ranges = self.forgotten.entry(slots).or_default();
        let ForgottenRange { mut after, mut through } = range;
        while let Some((&start, &end)) = ranges.range(..=through).next_back()
            && end >= after
        {
            ranges.remove(&start);
            (after, through) = (after.min(start), through.max(end));
        }
        ranges.insert(after, through);
    }

    fn is_forgotten(&self, record: &Record<'_>) -> Result<bool, Damage> {
        if self.forgotten.is_empty() {
            return Ok(false);
        }
        let Change::Cart(change) = record.fact()?.change else { return Ok(false) };
        let born = match &change {
            CartChange::Request(_, request, _) if request.can_be_forgotten() => request.born,
            CartChange::Restock(_, restock) => restock.born,
            _ => return Ok(false),
        };
        let slot = change.slot().0;
        Ok(self.forgotten.iter().any(|([first, last], ranges)| {
            (*first..=*last).contains(&slot)
                && ranges.range(..born).next_back().is_some_and(|(_, through)| born <= *through)
        }))
    }

    pub fn select(&self, portion: &Portion) -> Result<Selected, Damage> {
        let records: Vec<_> = portion.facts.iter().collect::<Result<_, _>>()?;
        // What a leader decides about a fact that it receives comes right after that in the log.
        let is_decision = |record: &Record<'_>| record.kind == Kind::Own && self.includes(record);
        let first_late = match records.iter().all(|record| self.includes(record)) {
            true => records.len(),
            false => records.iter().rposition(is_decision).map_or(0, |last| last + 1),
        };
        let mut selected = Selected::default();
        for (index, record) in records.into_iter().enumerate() {
            if self.includes(&record) && !self.is_forgotten(&record)? {
                let Selected { settled, late } = &mut selected;
                if index < first_late { settled } else { late }.copy(Kind::Imported, record);
            }
        }
        Ok(selected)
    }
}
