//! Checks a shard against itself, and sums it up for comparison with its copies.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::rows::Export;
use crate::codec::{Archive, Decode, Encode};
use crate::engine::Change;
use crate::error::Damage;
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
                // The clock and the position differ between datacenters that hold the same data.
                if !matches!(change, Change::Nothing | Change::Reach { .. }) {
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

/// The derived counters that disagree with the rows that they count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Recount {
    pub checked: u64,
    /// The first few.
    pub findings: Vec<String>,
}

impl Recount {
    const MOST_FINDINGS: usize = 100;

    pub fn of(tables: &dyn Tables) -> Result<Self, Damage> {
        let mut recount = Self::default();
        chat::recount(tables, &mut recount)?;
        cart::recount(tables, &mut recount)?;
        Ok(recount)
    }

    pub(crate) fn compare<T: PartialEq + std::fmt::Debug>(
        &mut self,
        what: std::fmt::Arguments<'_>,
        kept: T,
        counted: T,
    ) {
        self.checked += 1;
        if kept != counted && self.findings.len() < Self::MOST_FINDINGS {
            self.findings.push(format!("{what} is kept as {kept:?}, but counts as {counted:?}"));
        }
    }
}
