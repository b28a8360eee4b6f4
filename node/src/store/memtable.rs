//! Rows that have not been flushed yet: for each table, a skip list of short sorted runs of rows.
//!
//! The tree's own memtable has a node for every version, and a scan pays for all of them. Here a
//! row's versions hang from the row, and a rewrite drops those that no view can see. A skip list
//! node for every row would miss the CPU's cache at each step of a search or scan, which costs a
//! send or a page a sixth more; so a node is a [`Leaf`] of neighbouring rows.
//!
//! There is one writer, and readers wait for it only on the leaf that it is changing.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crossbeam_epoch::{Guard, default_collector, pin};
use crossbeam_skiplist::SkipList;
use kidoku_model::tables::{Blob, Order, Writes};
use parking_lot::RwLock;

/// What a row costs beyond its bytes: its share of a leaf, and the headers of its key and value.
const ROW_OVERHEAD: usize = 208;
/// A leaf with this many rows is split in two.
const LEAF_ROWS: usize = 32;
/// A key's first byte names its table.
const POSSIBLE_TABLES: usize = 1 << u8::BITS;

/// A key with its first bytes inline, so that a search follows no pointer to a key unless two
/// share all of those. Padding with zeros keeps the order, since ties fall to the whole key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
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

    /// What the chain holds outside the row's leaf.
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

/// The rows from the key under which the skip list holds this leaf, up to `end`, in order.
#[derive(Default)]
struct Leaf {
    rows: Vec<(SortKey, RowVersion)>,
    /// The next leaf's key.
    end: Option<SortKey>,
}

impl Leaf {
    /// The place of the first row that is not below `key`. A walk is quicker here than a binary
    /// search, since the CPU fetches ahead of it.
    fn place(&self, key: &SortKey) -> usize {
        self.rows.iter().take_while(|(held, _)| held < key).count()
    }

    /// Takes the upper half of the rows, and returns it with its key.
    fn split(&mut self) -> (SortKey, Self) {
        let mut rows = Vec::with_capacity(LEAF_ROWS);
        rows.extend(self.rows.drain(LEAF_ROWS / 2..));
        let key = rows[0].0.clone();
        (key.clone(), Self { rows, end: self.end.replace(key) })
    }
}

/// Reads a few bytes of each row. These reads overlap, where each clone and each decoding would wait
/// out its own cache miss: without them a page takes about 5% longer.
fn prefetch(rows: &[(SortKey, RowVersion)]) {
    let bytes = rows.iter().flat_map(|(key, row)| {
        let value = row.value.as_deref().unwrap_or_default();
        [key.key.first(), value.first(), value.get(value.len() / 2), value.last()]
    });
    std::hint::black_box(bytes.flatten().fold(0, |all, byte| all ^ byte));
}

/// One table's leaves. The first is under the empty key, so every key has a leaf.
///
/// `SkipMap` counts references in each node that it returns. The bare list, with each leaf apart
/// from its node, never writes to them, so they stay in every core's cache.
struct Leaves(SkipList<SortKey, Arc<RwLock<Leaf>>>);

impl Default for Leaves {
    fn default() -> Self {
        let leaves = Self(SkipList::new(default_collector().clone()));
        leaves.insert(Blob::from([]).into(), Leaf::default(), &pin());
        leaves
    }
}

impl Leaves {
    fn insert(&self, key: SortKey, leaf: Leaf, guard: &Guard) {
        self.0.insert(key, Arc::new(RwLock::new(leaf)), guard).release(guard);
    }

    fn last_within<'a>(
        &'a self,
        bound: Bound<&SortKey>,
        guard: &'a Guard,
    ) -> (&'a SortKey, &'a RwLock<Leaf>) {
        let entry = self.0.upper_bound(bound, guard).expect("no key is below the first leaf's");
        (entry.key(), entry.value())
    }

    /// Hands `read` the leaf in which the keys within `bound` end, and that leaf's own key.
    fn read<T>(&self, bound: Bound<&SortKey>, read: impl FnOnce(&SortKey, &Leaf) -> T) -> T {
        let guard = &pin();
        loop {
            let (first, leaf) = self.last_within(bound, guard);
            let leaf = leaf.read();
            // It may have been split between the search and the lock.
            if leaf.end.as_ref().is_none_or(|next| !(Bound::Unbounded, bound).contains(&next)) {
                return read(first, &leaf);
            }
        }
    }
}

/// A list for each table, so that the few hot rows are not buried among the many new ones.
pub struct Memtable {
    /// By table number. Each is made when its table is first written.
    tables: [OnceLock<Box<Leaves>>; POSSIBLE_TABLES],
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
    fn table_of(&self, key: &Blob) -> &OnceLock<Box<Leaves>> {
        &self.tables[usize::from(key[0])]
    }

    /// Adds a batch's rows, which reads as of earlier batches pass over. `readers` are all the
    /// earlier batches as of which a view reads, or yet may. Calls must not overlap.
    pub fn commit(&self, batch: u64, writes: Writes, readers: &[u64]) {
        self.rows_written.fetch_add(writes.len() as u64, Relaxed);
        let (mut bytes, guard) = (self.bytes() as usize, &pin());
        for (key, value) in writes {
            let (leaves, key) = (self.table_of(&key).get_or_init(Box::default), SortKey::from(key));
            let new = RowVersion { batch, value, older: None };
            let mut leaf = leaves.last_within(Bound::Included(&key), guard).1.write();
            let place = leaf.place(&key);
            if let Some((_, newest)) = leaf.rows.get_mut(place).filter(|(held, _)| *held == key) {
                bytes -= newest.bytes();
                newest.older = std::mem::replace(newest, new).pruned(batch, readers);
                bytes += newest.bytes();
            } else {
                bytes += ROW_OVERHEAD + key.key.len() + new.bytes();
                leaf.rows.insert(place, (key, new));
            }
            if leaf.rows.len() == LEAF_ROWS {
                let (key, upper) = leaf.split();
                leaves.insert(key, upper, guard);
            }
        }
        self.bytes.store(bytes as u64, Relaxed);
    }

    /// The outer `None` means that an older layer has the answer.
    pub fn get(&self, key: &Blob, batch: u64) -> Option<Option<Blob>> {
        let (leaves, key) = (self.table_of(key).get()?, SortKey::from(key.clone()));
        leaves.read(Bound::Included(&key), |_, leaf| {
            leaf.rows.get(leaf.place(&key)).filter(|(held, _)| *held == key)?.1.as_of(batch)
        })
    }

    /// `range` lies within one table, though its end may be the start of the next. The rows are
    /// copied out a leaf at a time, so that a slow reader holds no lock.
    pub fn scan(
        &self,
        range: Range<Blob>,
        order: Order,
        batch: u64,
    ) -> impl Iterator<Item = (Blob, Option<Blob>)> {
        let leaves = self.table_of(&range.start).get();
        let mut rest = Some(SortKey::from(range.start)..SortKey::from(range.end));
        let chunks = std::iter::from_fn(move || {
            let Range { start, end } = rest.take().filter(|rest| !rest.is_empty())?;
            let near = match order {
                Order::Ascending => Bound::Included(&start),
                Order::Descending => Bound::Excluded(&end),
            };
            let (chunk, edge) = leaves?.read(near, |first, leaf| {
                let rows = &leaf.rows[leaf.place(&start)..leaf.place(&end)];
                prefetch(rows);
                let mut chunk = Vec::with_capacity(rows.len());
                chunk.extend(
                    rows.iter().filter_map(|(key, row)| Some((key.key.clone(), row.as_of(batch)?))),
                );
                (
                    chunk,
                    if order == Order::Ascending { leaf.end.clone() } else { Some(first.clone()) },
                )
            });
            rest = edge.map(|edge| if order == Order::Ascending { edge..end } else { start..edge });
            Some(order.of(chunk.into_iter()))
        });
        chunks.flatten()
    }

    /// Every row's newest value, in key order. For a memtable that is no longer written.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&Blob, Option<&Blob>) -> Result<(), E>,
    ) -> Result<(), E> {
        for leaves in self.tables.iter().filter_map(OnceLock::get) {
            // `visit` may block on the disk, and a guard held meanwhile would stop all frees by epoch.
            let leaves: Vec<_> = leaves.0.iter(&pin()).map(|entry| entry.value().clone()).collect();
            for leaf in leaves {
                leaf.read()
                    .rows
                    .iter()
                    .try_for_each(|(key, row)| visit(&key.key, row.value.as_ref()))?;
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
    fn a_view_sees_all_its_rows_while_their_leaves_are_split() {
        let (memtable, key) = (Memtable::default(), |n: u16| Blob::fused(&[1], &n.to_be_bytes()));
        let old: Vec<_> = (0..40).map(|n| key(n * 500)).collect();
        memtable.commit(1, old.iter().map(|key| (key.clone(), None)).collect(), &[]);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                for batch in 2..500 {
                    let writes = (0..40).map(|n| (key(n * 500 + batch), None)).collect();
                    memtable.commit(batch.into(), writes, &[1]);
                }
            });
            let mut is_written = false;
            while !is_written {
                is_written = writer.is_finished();
                for order in [Order::Ascending, Order::Descending] {
                    let rows = memtable.scan(key(0)..key(u16::MAX), order, 1).map(|(key, _)| key);
                    assert!(rows.eq(order.of(old.iter().cloned())));
                }
                assert!(old.iter().all(|key| memtable.get(key, 1) == Some(None)));
            }
        });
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
