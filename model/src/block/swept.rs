//! Removing the blocks that have ended.
//!
//! An ended block is all that keeps an older, longer one of its source from winning, should that
//! arrive again. So it gives way to a fact that voids every block up to a stamp, for a whole range
//! of sources. The ranges run between the blocks in force, so there are about as many as of those.

use std::collections::BTreeSet;
use std::ops::Range;

use super::journal::note_change;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::Batch;
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Latest, Name, Stamp, Timestamp};

/// Above every name, since UTF-8 lacks this byte.
const END: &[u8] = &[0xff];

/// Voids the blocks written up to `through` of the sources in `from..to`. The highest stamp wins
/// for each source. Stored ranges do not overlap, and those that touch have different stamps.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Swept {
    from: Vec<u8>,
    to: Vec<u8>,
    pub(crate) through: Stamp,
}

impl Swept {
    fn stamp_of(&self, source: &[u8]) -> Option<Stamp> {
        (&self.from[..]..&self.to[..]).contains(&source).then_some(self.through)
    }

    fn key(&self) -> Blob {
        Table::Swept.key().bytes(&self.from).done()
    }
}

fn keys(table: Table, from: &[u8], to: &[u8]) -> Range<Blob> {
    table.key().bytes(from).done()..table.key().bytes(to).done()
}

fn just_after(source: &[u8]) -> Vec<u8> {
    [source, &[0]].concat()
}

/// The stored ranges that start at or before `source`, the last first.
fn starting_by<'a>(
    tables: &'a dyn Tables,
    source: &[u8],
) -> impl Iterator<Item = Result<Swept, Damage>> + use<'a> {
    let keys = keys(Table::Swept, &[], &just_after(source));
    tables.decoded::<Swept>(keys, Order::Descending).map(|row| Ok(row?.1))
}

pub(super) fn is_swept(tables: &dyn Tables, source: &Name, stamp: Stamp) -> Result<bool, Damage> {
    let range = starting_by(tables, source.as_bytes()).next().transpose()?;
    Ok(range.and_then(|range| range.stamp_of(source.as_bytes())) >= Some(stamp))
}

/// Looks at a step of the blocks, from the source `from` on. Returns the ranges in which all that
/// were written by `settled` have ended, and where to go on, unless that was all.
pub(crate) fn ended(
    tables: &dyn Tables,
    step: usize,
    now: Timestamp,
    settled: Stamp,
    from: &[u8],
) -> Result<(Vec<Swept>, Option<Vec<u8>>), Damage> {
    let rows = tables.decoded::<Latest<Timestamp>>(keys(Table::Block, from, END), Order::Ascending);
    let (mut found, mut from, mut has_ended, mut rest) = (Vec::new(), from.to_vec(), false, None);
    for (count, row) in rows.enumerate() {
        let (key, until) = row?;
        let source = Parts::of(&key).last_name()?.as_bytes().to_vec();
        if count == step {
            rest = Some(source);
            break;
        }
        if until.stamp > settled {
            continue;
        }
        if until.value <= now {
            has_ended = true;
            continue;
        }
        let from = std::mem::replace(&mut from, just_after(&source));
        found.extend(has_ended.then_some(Swept { from, to: source, through: settled }));
        has_ended = false;
    }
    let to = rest.clone().unwrap_or_else(|| END.to_vec());
    found.extend(has_ended.then_some(Swept { from, to, through: settled }));
    Ok((found, rest))
}

/// Applies a fact that was decided at `decided`.
pub(crate) fn sweep(batch: &mut Batch<'_>, swept: &Swept, decided: Stamp) -> Result<(), Damage> {
    let blocks = keys(Table::Block, &swept.from, &swept.to);
    let blocks = batch.tables().decoded::<Latest<Timestamp>>(blocks, Order::Ascending);
    for (key, until) in blocks.collect::<Result<Vec<_>, _>>()? {
        if until.stamp > swept.through {
            continue;
        }
        // A proxy drops by itself what has ended. This one was lifted by a fact that never came.
        if until.value > decided.time() {
            note_change(batch, &Parts::of(&key).last_name()?)?;
        }
        batch.overlay.delete(key);
    }
    record(batch, swept)
}

fn record(batch: &mut Batch<'_>, new: &Swept) -> Result<(), Damage> {
    let touching = starting_by(batch.tables(), &new.to)
        .take_while(|old| !matches!(old, Ok(old) if old.to < new.from));
    let mut old = touching.collect::<Result<Vec<_>, _>>()?;
    old.reverse();
    let bounds: BTreeSet<_> = old.iter().chain([new]).flat_map(|it| [&it.from, &it.to]).collect();
    let mut merged = Vec::<Swept>::new();
    for (&from, &to) in bounds.iter().zip(bounds.iter().skip(1)) {
        let held = old.get(old.partition_point(|old| old.to <= *from));
        let highest = held.and_then(|held| held.stamp_of(from)).max(new.stamp_of(from));
        let Some(through) = highest else { continue };
        match merged.last_mut() {
            Some(last) if last.through == through => last.to.clone_from(to),
            _ => merged.push(Swept { from: from.clone(), to: to.clone(), through }),
        }
    }
    old.iter().for_each(|old| batch.overlay.delete(old.key()));
    merged.iter().for_each(|range| batch.overlay.put(range.key(), range));
    Ok(())
}
