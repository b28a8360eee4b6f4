//! The little that the model asks of storage: get a row, and scan a range of rows.

use std::ops::Range;

use super::memo::Memo;
use crate::codec::Stored;
use crate::damage::Damage;

/// A key or a value. Cheap to clone, and inline when short.
pub type Blob = byteview::ByteView;
pub type Row = (Blob, Blob);

pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row, Damage>> + 'a>;

pub(crate) struct Stretch {
    pub rows: Vec<Row>,
    /// The last of their keys, if there may be more rows.
    pub next: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

impl Order {
    pub fn precedes<T: Ord>(self, a: &T, b: &T) -> bool {
        match self {
            Self::Ascending => a < b,
            Self::Descending => a > b,
        }
    }

    pub fn of<'a, T>(
        self,
        items: impl DoubleEndedIterator<Item = T> + 'a,
    ) -> Box<dyn Iterator<Item = T> + 'a> {
        match self {
            Self::Ascending => Box::new(items),
            Self::Descending => Box::new(items.rev()),
        }
    }
}

/// One shard's rows, unchanging for as long as they are borrowed.
pub trait Tables {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage>;

    /// `range` is not empty, and lies within one table.
    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_>;

    /// Only committed tables have one, since a batch that is being decided may yet be lost.
    fn memo(&self) -> Option<&Memo> {
        None
    }
}

impl dyn Tables + '_ {
    pub(crate) fn load<T: Stored>(&self, key: &Blob) -> Result<Option<T>, Damage> {
        self.get(key)?.map(|value| T::decode(&value)).transpose()
    }

    pub(crate) fn load_or_default<T: Stored + Default>(&self, key: &Blob) -> Result<T, Damage> {
        Ok(self.load(key)?.unwrap_or_default())
    }

    /// Like [`Tables::scan`], but the range may be empty.
    pub fn rows(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        if range.is_empty() { Box::new(std::iter::empty()) } else { self.scan(range, order) }
    }

    /// One step of a long walk: the next `rows` rows of `range` after `last_key`.
    pub(crate) fn stretch(
        &self,
        range: Range<Blob>,
        last_key: Option<&[u8]>,
        rows: usize,
    ) -> Result<Stretch, Damage> {
        let next = last_key.map(|last| Blob::fused(last, &[0])).filter(|next| *next > range.start);
        let found = self.rows(next.unwrap_or(range.start)..range.end, Order::Ascending).take(rows);
        let found: Vec<Row> = found.collect::<Result<_, _>>()?;
        let next = found.last().filter(|_| found.len() == rows).map(|(key, _)| key.to_vec());
        Ok(Stretch { rows: found, next })
    }

    pub(crate) fn decoded<T: Stored>(
        &self,
        range: Range<Blob>,
        order: Order,
    ) -> impl Iterator<Item = Result<(Blob, T), Damage>> {
        self.rows(range, order)
            .map(|row| row.and_then(|(key, value)| Ok((key, T::decode(&value)?))))
    }
}
