//! Rows that have not been flushed yet: a skip list for each table, with a node for each row.
//!
//! The tree's own memtable has a node for every version, and a scan pays for all of them. Here a
//! row's versions hang from its one node, and a rewrite drops those that no view can see. There is
//! one writer, and readers wait for it only on the very row that it is rewriting.

use std::cmp::Ordering;
use std::ops::{Bound, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam_skiplist::SkipMap;
use kidoku_model::tables::key::Table;
use kidoku_model::tables::{Blob, Order, Writes};
use parking_lot::Mutex;

/// What a row costs beyond its bytes: a skip list node, and the headers of its key and value.
const ROW_OVERHEAD: usize = 176;
/// A key's first byte names its table.
const POSSIBLE_TABLES: usize = 1 << u8::BITS;

/// The order in which a table's rows are linked. A skip list takes one step to the next row, but a
/// whole search to the previous one, and messages are mostly read newest first.
fn link_order(table: u8) -> Order {
    if table == Table::Message as u8 { Order::Descending } else { Order::Ascending }
}

/// A key that sorts in its table's [`link_order`], with its first bytes inline, so that a search
/// follows no pointer to a key unless two share all of those. Padding with zeros keeps the order,
/// since ties fall to the whole key.
#[derive(PartialEq, Eq)]
#[repr(C)] // A node keeps its links right after its key, and a search reads them with the prefix.
struct SortKey {
    key: Blob,
    prefix: [u64; 4],
}

impl From<Blob> for SortKey {
    fn from(key: Blob) -> Self {
        let (mut bytes, length) = ([0; 32], (key.len() - 1).min(32));
        bytes[..length].copy_from_slice(&key[1..=length]);
        let flip = if link_order(key[0]) == Order::Descending { u64::MAX } else { 0 };
        let words = bytes.as_chunks().0;
        Self { prefix: std::array::from_fn(|word| u64::from_be_bytes(words[word]) ^ flip), key }
    }
}

impl Ord for SortKey {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| match link_order(self.key[0]) {
            Order::Ascending => self.key.cmp(&other.key),
            Order::Descending => other.key.cmp(&self.key),
        })
    }
}

impl PartialOrd for SortKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A row's value from one batch on, and the chain of its earlier values.
struct RowVersion {
    batch: u64,
    /// `None` if the row is deleted.
    value: Option<Blob>,
    older: Option<Box<RowVersion>>,
}

impl RowVersion {
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |version| version.older.as_deref())
    }

    fn as_of(&self, batch: u64) -> Option<Option<Blob>> {
        self.chain().find(|version| version.batch <= batch).map(|version| version.value.clone())
    }

    /// What the chain holds outside the row's node.
    fn bytes(&self) -> usize {
        let values = self.chain().flat_map(|version| &version.value).map(Blob::len);
        values.sum::<usize>() + self.chain().skip(1).count() * size_of::<Self>()
    }

    /// Keeps the versions that `readers` see, given that `newer` is the batch of the next one up.
    fn pruned(mut self, newer: u64, readers: &[u64]) -> Option<Box<Self>> {
        self.older = self.older.take().and_then(|older| older.pruned(self.batch, readers));
        let is_seen = readers.iter().any(|reader| (self.batch..newer).contains(reader));
        if is_seen { Some(Box::new(self)) } else { self.older }
    }
}

type Rows = SkipMap<SortKey, Mutex<RowVersion>>;

/// A list for each table, so that the few hot rows are not buried among the many new ones.
pub struct Memtable {
    /// By table number. Each is made when its table is first written.
    tables: [OnceLock<Box<Rows>>; POSSIBLE_TABLES],
    bytes: AtomicU64,
    rows_written: AtomicU64,
}

impl Default for Memtable {
    fn default() -> Self {
        let tables = [const { OnceLock::new() }; POSSIBLE_TABLES];
        Self { tables, bytes: 0.into(), rows_written: 0.into() }
    }
}

impl Memtable {
    fn table_of(&self, key: &Blob) -> &OnceLock<Box<Rows>> {
        &self.tables[usize::from(key[0])]
    }

    /// Adds a batch's rows, which reads as of earlier batches pass over. `readers` are all the
    /// earlier batches as of which a view reads, or yet may. Calls must not overlap.
    pub fn commit(&self, batch: u64, writes: Writes, readers: &[u64]) {
        self.rows_written.fetch_add(writes.len() as u64, Relaxed);
        let mut bytes = self.bytes() as usize;
        for (key, value) in writes {
            let (rows, key_bytes) = (self.table_of(&key).get_or_init(Box::default), key.len());
            let mut new = Some(RowVersion { batch, value, older: None });
            bytes += new.as_ref().map_or(0, RowVersion::bytes);
            let row = rows.get_or_insert_with(key.into(), || {
                bytes += ROW_OVERHEAD + key_bytes;
                Mutex::new(new.take().expect("a row is inserted once"))
            });
            if let Some(new) = new {
                let mut newest = row.value().lock();
                bytes -= newest.bytes() + new.bytes();
                newest.older = std::mem::replace(&mut *newest, new).pruned(batch, readers);
                bytes += newest.bytes();
            }
        }
        self.bytes.store(bytes as u64, Relaxed);
    }

    /// The outer `None` means that an older layer has the answer.
    pub fn get(&self, key: &Blob, batch: u64) -> Option<Option<Blob>> {
        self.table_of(key).get()?.get(&SortKey::from(key.clone()))?.value().lock().as_of(batch)
    }

    /// `range` lies within one table, though its end may be the start of the next.
    pub fn scan(
        &self,
        Range { start, end }: Range<Blob>,
        order: Order,
        batch: u64,
    ) -> impl Iterator<Item = (Blob, Option<Blob>)> {
        let (rows, linked) = (self.table_of(&start).get(), link_order(start[0]));
        let high = if end[0] == start[0] { Bound::Excluded(end.into()) } else { Bound::Unbounded };
        let low = Bound::Included(SortKey::from(start));
        let bounds = if linked == Order::Ascending { (low, high) } else { (high, low) };
        let mut rows = rows.map(|rows| rows.range(bounds));
        let rows = std::iter::from_fn(move || {
            if order == linked { rows.as_mut()?.next() } else { rows.as_mut()?.next_back() }
        });
        rows.filter_map(move |row| {
            let value = row.value().lock().as_of(batch)?;
            Some((row.key().key.clone(), value))
        })
    }

    /// Every row's newest value, in key order. For a memtable that is no longer written.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&Blob, Option<&Blob>) -> Result<(), E>,
    ) -> Result<(), E> {
        for (table, rows) in (0..=u8::MAX).zip(&self.tables) {
            let Some(rows) = rows.get() else { continue };
            // Gathered first, since a `Vec` can be walked backwards without searching.
            let rows: Vec<_> = rows.iter().collect();
            for row in link_order(table).of(rows.iter()) {
                let value = row.value().lock().value.clone();
                visit(&row.key().key, value.as_ref())?;
            }
        }
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Counting rewrites: how much a restart would have to replay.
    pub fn rows_written(&self) -> u64 {
        self.rows_written.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Short keys, keys that differ only by a trailing zero, and keys with a long common start.
    fn keys(table: u8) -> Vec<Blob> {
        let tails = [vec![], vec![0], vec![1; 40], [vec![1; 40], vec![2]].concat(), vec![255]];
        tails.iter().map(|tail| Blob::fused(&[table], tail)).collect()
    }

    #[test]
    fn rows_of_any_table_number_are_scanned_and_flushed_in_key_order() {
        let (memtable, tables) = (Memtable::default(), 0..u8::MAX);
        let all: Vec<_> = tables.clone().flat_map(keys).collect();
        memtable.commit(1, all.iter().map(|key| (key.clone(), None)).collect(), &[]);
        for (table, order) in tables.flat_map(|t| [(t, Order::Ascending), (t, Order::Descending)]) {
            let keys = keys(table);
            let scan = |range| memtable.scan(range, order, 1).map(|(key, _)| key);
            let whole = scan(Blob::from([table])..Blob::from([table + 1]));
            assert!(whole.eq(order.of(keys.iter().cloned())), "table {table}");
            let part = scan(keys[1].clone()..keys[3].clone());
            assert!(part.eq(order.of(keys[1..3].iter().cloned())), "table {table}");
        }
        let mut flushed = Vec::new();
        let visited = memtable.for_each(|key, _| {
            flushed.push(key.clone());
            Ok::<_, ()>(())
        });
        assert_eq!((visited, flushed), (Ok(()), all));
    }

    #[test]
    fn a_rewritten_row_keeps_only_the_versions_that_are_read() {
        let (memtable, key) = (Memtable::default(), Blob::from([1, 1]));
        let value = |batch: u64| Some(Blob::from(batch.to_be_bytes()));
        let bytes_after = |batch| {
            memtable.commit(batch, vec![(key.clone(), value(batch))], &[1, batch - 1]);
            memtable.bytes()
        };
        let bytes: Vec<_> = (1..=100).map(bytes_after).collect();
        assert!(bytes[1] < bytes[2] && bytes[2] == bytes[99]);
        let read = [0, 1, 99, 100].map(|batch| memtable.get(&key, batch));
        assert_eq!(read, [None, Some(value(1)), Some(value(99)), Some(value(100))]);
    }
}
