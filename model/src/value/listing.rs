//! One page of a list.

use super::json::Json;
use super::name::User;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;

/// A page takes no further row once it weighs this much. Fifty of the largest bodies weigh less.
pub const PAGE_BYTES: usize = 4 << 20;

/// A value whose size is for callers to choose.
pub trait Weight {
    /// Roughly the bytes that it takes in memory, or in a reply.
    fn weight(&self) -> usize;
}

impl<T: Weight> Weight for Option<T> {
    fn weight(&self) -> usize {
        self.as_ref().map_or(0, T::weight)
    }
}

impl<T: Weight> Weight for [T] {
    fn weight(&self) -> usize {
        self.iter().map(T::weight).sum()
    }
}

impl Weight for Json {
    fn weight(&self) -> usize {
        self.as_str().len()
    }
}

impl Weight for User {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.len()
    }
}

/// How many of a page's `limit` rows to ask each of `shards` for. Names hash evenly, so the mean and
/// four standard deviations are enough for all but one shard in many thousands.
pub fn share_of(limit: u16, shards: u16) -> u16 {
    let mean = limit.div_ceil(shards);
    (mean + 4 * mean.isqrt() + 3).min(limit)
}

/// The first rows of a list, and whether there are more.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Listing<T> {
    pub rows: Vec<T>,
    pub more: bool,
}

impl<T> Listing<T> {
    /// For rows that are always small.
    pub(crate) fn take(
        rows: impl Iterator<Item = Result<T, Damage>>,
        limit: u16,
    ) -> Result<Self, Damage> {
        Self::take_within(rows, limit, PAGE_BYTES, |_| 0)
    }

    /// Stops short of `limit` once the rows taken weigh `bytes`.
    pub(crate) fn take_within(
        mut rows: impl Iterator<Item = Result<T, Damage>>,
        limit: u16,
        bytes: usize,
        weight: impl Fn(&T) -> usize,
    ) -> Result<Self, Damage> {
        let (mut taken, mut total) = (Vec::with_capacity(limit.into()), 0);
        for row in rows.by_ref().take(limit.into()) {
            let row = row?;
            total += weight(&row);
            taken.push(row);
            if total >= bytes {
                break;
            }
        }
        Ok(Self { rows: taken, more: rows.next().transpose()?.is_some() })
    }

    /// Drops the rows that come after the first [`PAGE_BYTES`].
    pub fn lighten(self) -> Self
    where
        T: Weight,
    {
        let totals = self
            .rows
            .iter()
            .scan(0, |total, row| Some(std::mem::replace(total, *total + row.weight())));
        let kept = totals.take_while(|before| *before < PAGE_BYTES).count();
        Self::cut(self.rows, self.more, kept.try_into().unwrap_or(u16::MAX))
    }

    /// The first `limit` of `rows`, after which there are `more` in any case.
    pub fn cut(mut rows: Vec<T>, more: bool, limit: u16) -> Self {
        let more = more || rows.len() > limit.into();
        rows.truncate(limit.into());
        Self { rows, more }
    }
}
