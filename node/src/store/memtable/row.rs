//! A row's versions: the newest, and those earlier ones that a view still reads.

use std::ops::Range;

use kidoku_model::tables::Blob;

/// A flag beside the value would make every row of every table larger.
enum Value {
    Put(Blob),
    /// It hides whatever an older layer holds.
    Deleted,
    /// A put of a row that no older layer holds.
    Inserted(Blob),
    /// A delete of such a row. It hides nothing, and so is as good as no row.
    Cancelled,
}

impl Value {
    fn new(value: Option<Blob>, is_only_here: bool) -> Self {
        if is_only_here {
            value.map_or(Self::Cancelled, Self::Inserted)
        } else {
            value.map_or(Self::Deleted, Self::Put)
        }
    }
}

/// Whether any of `readers` sees a version that stood for these batches.
fn is_seen(batches: Range<u64>, readers: &[u64]) -> bool {
    readers.iter().any(|reader| batches.contains(reader))
}

/// A row's value from one batch on, and the chain of its earlier values.
pub struct RowVersion {
    batch: u64,
    value: Value,
    older: Option<Box<RowVersion>>,
}

impl RowVersion {
    /// A row's first write in this memtable. A single-delete table's rows are put only when absent,
    /// so there a put proves that no older layer holds the row.
    pub fn first(batch: u64, value: Option<Blob>, is_single_delete: bool) -> Self {
        let is_only_here = is_single_delete && value.is_some();
        Self { batch, value: Value::new(value, is_only_here), older: None }
    }

    /// Adds a version, and drops those that none of `readers` sees.
    pub fn rewrite(&mut self, batch: u64, value: Option<Blob>, readers: &[u64]) {
        let is_only_here = matches!(self.value, Value::Inserted(_) | Value::Cancelled);
        let new = Self { batch, value: Value::new(value, is_only_here), older: None };
        let mut old = std::mem::replace(self, new);
        // A busy row has one earlier version, which nobody reads any more. Its memory is used again.
        let is_spare = |older: &mut Box<Self>| {
            older.older.is_none() && !is_seen(older.batch..old.batch, readers)
        };
        self.older = match old.older.take_if(is_spare) {
            Some(mut spare) if is_seen(old.batch..batch, readers) => {
                *spare = old;
                Some(spare)
            }
            _ => old.pruned(batch, readers),
        };
    }

    /// `None` if the row is deleted.
    pub fn value(&self) -> Option<&Blob> {
        match &self.value {
            Value::Put(value) | Value::Inserted(value) => Some(value),
            Value::Deleted | Value::Cancelled => None,
        }
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self.value, Value::Cancelled)
    }

    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |version| version.older.as_deref())
    }

    /// The outer `None` means that the row had not been written here by then.
    pub fn as_of(&self, batch: u64) -> Option<Option<Blob>> {
        self.chain().find(|version| version.batch <= batch).map(|version| version.value().cloned())
    }

    /// The oldest of `readers` for which the row exists.
    pub fn oldest_reader(&self, readers: &[u64]) -> Option<u64> {
        readers.iter().copied().filter(|reader| self.as_of(*reader).flatten().is_some()).min()
    }

    /// What the chain holds outside the row's leaf.
    pub fn bytes(&self) -> usize {
        let values = self.chain().filter_map(Self::value).map(Blob::len);
        values.sum::<usize>() + self.chain().skip(1).count() * size_of::<Self>()
    }

    /// Keeps the versions that `readers` see, given that `newer` is the batch of the next one up.
    fn pruned(mut self, newer: u64, readers: &[u64]) -> Option<Box<Self>> {
        self.older = self.older.take().and_then(|older| older.pruned(self.batch, readers));
        if is_seen(self.batch..newer, readers) { Some(Box::new(self)) } else { self.older }
    }
}
