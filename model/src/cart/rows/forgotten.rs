//! Which requests and restocks are forgotten, by when they were born.
//!
//! The set only grows, by union, so its facts apply in any order. It is stored as the shard's
//! watermark, and above that as ranges which do not touch. Between two of those lies a request that
//! was still in use, so there are about as many ranges as such requests.

use crate::codec::{Archive, Decode, Encode, Stored};
use crate::damage::Damage;
use crate::shard::{Batch, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::Stamp;

/// The requests and restocks born in `(after, through]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct ForgottenRange {
    pub(crate) after: Stamp,
    pub(crate) through: Stamp,
}

fn key(after: Stamp) -> Blob {
    Table::Forgotten.key().number(after.0).done()
}

impl ForgottenRange {
    pub(crate) fn up_to(through: Stamp) -> Self {
        Self { after: Stamp::ZERO, through }
    }

    pub(crate) fn only(born: Stamp) -> Self {
        Self { after: Stamp(born.0.saturating_sub(1)), through: born }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.through <= self.after
    }

    pub(crate) fn of_row(key: &[u8], value: &[u8]) -> Result<Self, Damage> {
        Ok(Self { after: Stamp(Parts::of(key).number()?), through: Stamp(u64::decode(value)?) })
    }

    /// The stored range that holds `born`.
    pub(crate) fn around(tables: &dyn Tables, born: Stamp) -> Result<Option<Self>, Damage> {
        let row = tables.rows(key(Stamp::ZERO)..key(born), Order::Descending).next().transpose()?;
        let range = row.map(|(key, value)| Self::of_row(&key, &value)).transpose()?;
        Ok(range.filter(|range| born <= range.through))
    }

    /// The stored ranges that lie wholly above `stamp`, in order.
    pub(crate) fn above(
        tables: &dyn Tables,
        stamp: Stamp,
    ) -> impl Iterator<Item = Result<Self, Damage>> {
        let rows = tables.rows(key(stamp)..Table::Forgotten.key().end(), Order::Ascending);
        rows.map(|row| row.and_then(|(key, value)| Self::of_row(&key, &value)))
    }

    /// Adds these to the set, joining whatever they touch.
    pub(crate) fn record(self, batch: &mut Batch<'_>) -> Result<(), Damage> {
        let mut touched = Vec::from_iter(Self::around(batch.tables(), self.after)?);
        for range in Self::above(batch.tables(), self.after) {
            match range? {
                range if range.after <= self.through => touched.push(range),
                _ => break,
            }
        }
        let Self { mut after, mut through } = self;
        for range in touched {
            batch.overlay.delete(key(range.after));
            (after, through) = (after.min(range.after), through.max(range.through));
        }
        if after <= batch.state.watermark {
            batch.state.watermark = batch.state.watermark.max(through);
        } else {
            batch.overlay.put(key(after), &through.0);
        }
        Ok(())
    }
}

/// Whether a request or restock of this birth is void, unless it was sold.
pub fn is_forgotten(tables: &dyn Tables, state: &ShardState, born: Stamp) -> Result<bool, Damage> {
    // A range ends below the stamp of its own fact, so a sale's new request needs no seek.
    Ok(born <= state.watermark
        || (born < state.clock && ForgottenRange::around(tables, born)?.is_some()))
}
