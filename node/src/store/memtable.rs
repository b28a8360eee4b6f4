//! Rows that have not been flushed yet, each held once however often it is rewritten.
//!
//! The tree's own memtable keeps every version, and a scan pays for all of them. Here an old
//! value stays only while some reader's view predates its replacement. The lock is held for one
//! lookup or one chunk of a scan, never for a whole query, so a slow reader delays no write.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kidoku_model::tables::{Blob, Order, Writes};
use parking_lot::RwLock;

/// What a row costs beyond its bytes: its share of a B-tree node, and two allocations.
const ROW_OVERHEAD: usize = 208;
const CHUNK_ROWS: Range<usize> = 8..128;

/// A key with its first bytes beside it, so that searching a node follows no pointer unless two
/// keys share all of those. Padding with zeros keeps the order, since ties fall to the whole key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    prefix: [u64; 4],
    key: Blob,
}

impl From<Blob> for SortKey {
    fn from(key: Blob) -> Self {
        let (mut bytes, length) = ([0; 32], key.len().min(32));
        bytes[..length].copy_from_slice(&key[..length]);
        let words = bytes.as_chunks().0;
        Self { prefix: std::array::from_fn(|word| u64::from_be_bytes(words[word])), key }
    }
}

struct Cell {
    batch: u64,
    /// `None` if the row is deleted.
    value: Option<Blob>,
    older: Option<Box<Cell>>,
}

impl Cell {
    fn as_of(&self, batch: u64) -> Option<&Option<Blob>> {
        let mut versions = std::iter::successors(Some(self), |cell| cell.older.as_deref());
        versions.find(|cell| cell.batch <= batch).map(|cell| &cell.value)
    }

    /// Keeps the versions that `readers` see, given that `newer` is the batch of the next one up.
    fn pruned(mut self, newer: u64, readers: &[u64]) -> Option<Box<Self>> {
        self.older = self.older.take().and_then(|older| older.pruned(self.batch, readers));
        let is_seen = readers.iter().any(|reader| (self.batch..newer).contains(reader));
        if is_seen { Some(Box::new(self)) } else { self.older }
    }
}

/// A map for each table, so that the few hot rows are not buried among the many new ones.
#[derive(Default)]
pub struct Memtable {
    /// By table number, up to the highest that has been written.
    tables: RwLock<Vec<BTreeMap<SortKey, Cell>>>,
    bytes: AtomicU64,
    rows_written: AtomicU64,
}

fn table_of(key: &Blob) -> usize {
    key[0].into()
}

impl Memtable {
    /// `readers` are the batches as of which views are still reading.
    pub fn commit(&self, batch: u64, writes: Writes, readers: &[u64]) {
        let size = |value: &Option<Blob>| value.as_ref().map_or(0, Blob::len);
        self.rows_written.fetch_add(writes.len() as u64, Relaxed);
        let (mut tables, mut grown) = (self.tables.write(), 0);
        for (key, value) in writes {
            let cell = Cell { batch, value, older: None };
            let count = tables.len().max(table_of(&key) + 1);
            tables.resize_with(count, BTreeMap::new);
            match tables[table_of(&key)].entry(key.into()) {
                Entry::Vacant(row) => {
                    grown += ROW_OVERHEAD + row.key().key.len() + size(&cell.value);
                    row.insert(cell);
                }
                Entry::Occupied(mut row) => {
                    grown += size(&cell.value).saturating_sub(size(&row.get().value));
                    let older = row.insert(cell);
                    row.get_mut().older = older.pruned(batch, readers);
                }
            }
        }
        self.bytes.fetch_add(grown as u64, Relaxed);
    }

    /// The outer `None` means that an older layer has the answer.
    pub fn get(&self, key: &Blob, batch: u64) -> Option<Option<Blob>> {
        self.tables.read().get(table_of(key))?.get(&key.clone().into())?.as_of(batch).cloned()
    }

    pub fn scan(
        &self,
        mut range: Range<Blob>,
        order: Order,
        batch: u64,
    ) -> impl Iterator<Item = (Blob, Option<Blob>)> {
        let (table, mut size) = (table_of(&range.start), CHUNK_ROWS.start);
        let chunks = std::iter::from_fn(move || {
            if range.is_empty() {
                return None;
            }
            let tables = self.tables.read();
            let cells =
                tables.get(table)?.range(SortKey::from(range.start.clone())..range.end.clone().into());
            let visible =
                order.of(cells).filter_map(|(key, cell)| Some((&key.key, cell.as_of(batch)?)));
            let mut rows = Vec::with_capacity(size);
            rows.extend(visible.take(size));
            // Each clone is an atomic write that waits out its own cache miss; plain reads overlap.
            let ends = rows.iter().flat_map(|(key, value)| {
                let value = value.as_deref().unwrap_or_default();
                [key.first(), value.first(), value.get(value.len() / 2), value.last()]
            });
            std::hint::black_box(ends.flatten().fold(0, |all, byte| all ^ byte));
            let chunk: Vec<_> =
                rows.into_iter().map(|(key, value)| (key.clone(), value.clone())).collect();
            match (chunk.get(size - 1), order) {
                (None, _) => range.end = range.start.clone(),
                (Some((last, _)), Order::Ascending) => range.start = Blob::fused(last, &[0]),
                (Some((last, _)), Order::Descending) => range.end = last.clone(),
            }
            size = CHUNK_ROWS.end.min(2 * size);
            Some(chunk)
        });
        chunks.flatten()
    }

    /// Every row's newest value, in key order. For a memtable that is no longer written.
    pub fn for_each<E>(
        &self,
        mut row: impl FnMut(&Blob, Option<&Blob>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.tables
            .read()
            .iter()
            .flatten()
            .try_for_each(|(key, cell)| row(&key.key, cell.value.as_ref()))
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
}
