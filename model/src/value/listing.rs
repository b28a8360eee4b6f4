//! One page of a list.

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;

/// The first rows of a list, and whether there are more.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Listing<T> {
    pub rows: Vec<T>,
    pub more: bool,
}

impl<T> Listing<T> {
    pub(crate) fn take(
        mut rows: impl Iterator<Item = Result<T, Damage>>,
        limit: u16,
    ) -> Result<Self, Damage> {
        let mut taken = Vec::with_capacity(limit.into());
        for row in rows.by_ref().take(limit.into()) {
            taken.push(row?);
        }
        Ok(Self { rows: taken, more: rows.next().transpose()?.is_some() })
    }

    /// The first `limit` of `rows`, after which there are `more` in any case.
    pub fn cut(mut rows: Vec<T>, more: bool, limit: u16) -> Self {
        let more = more || rows.len() > limit.into();
        rows.truncate(limit.into());
        Self { rows, more }
    }
}
