//! Checks a shard against itself, and sums it up for comparison with its copies.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::rows::Export;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::engine::Change;
use crate::shard::Recount;
use crate::tables::Tables;
use crate::value::Slot;
use crate::{cart, chat};

/// A hash of the replicated rows in each slot, and of what is about the whole shard (`None`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Digests(pub Vec<(Option<Slot>, u128)>);

impl Digests {
    pub fn of(tables: &dyn Tables) -> Result<Self, Damage> {
        let mut sums = BTreeMap::<Option<Slot>, u128>::new();
        let mut export = Export::default();
        while let Some(chunk) = export.chunk(tables, 1 << 20)? {
            for record in chunk.iter() {
                let record = record?;
                let change = record.fact()?.change;
                // These differ between copies that hold the same data.
                if !matches!(
                    change,
                    Change::Nothing
                        | Change::ExportStart { .. }
                        | Change::Lost(_)
                        | Change::Granted(_)
                ) {
                    let sum = sums.entry(change.slot()).or_default();
                    *sum = sum.wrapping_add(xxh3_128_with_seed(record.body, record.stamp.0));
                }
            }
        }
        Ok(Self(sums.into_iter().collect()))
    }

    pub fn total(&self) -> u128 {
        self.0.iter().fold(0, |total, (_, sum)| total.wrapping_add(*sum))
    }

    /// The slots in which two copies of a shard disagree.
    pub fn differences(&self, other: &Self) -> Vec<Option<Slot>> {
        let mut sums: BTreeMap<_, _> = self.0.iter().copied().collect();
        for (slot, sum) in &other.0 {
            *sums.entry(*slot).or_default() ^= sum;
        }
        sums.into_iter().filter(|(_, sum)| *sum != 0).map(|(slot, _)| slot).collect()
    }
}

/// Counts all of a shard's rows afresh, and reports each kept counter that disagrees.
pub fn recount(tables: &dyn Tables) -> Result<Recount, Damage> {
    let mut report = Recount::default();
    chat::recount(tables, &mut report)?;
    cart::recount(tables, &mut report)?;
    Ok(report)
}
