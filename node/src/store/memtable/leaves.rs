//! One table's rows in order: a skip list of short sorted runs.
//!
//! A skip list node for every row would miss the CPU's cache at each step of a search or scan, which
//! costs a send or a page a sixth more; so a node is a [`Leaf`] of neighbouring rows.
//!
//! There is one writer, and readers wait for it only on the leaves that it is changing.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crossbeam_epoch::{Guard, default_collector, pin};
use crossbeam_skiplist::SkipList;
use crossbeam_skiplist::base::Entry;
use kidoku_model::tables::Blob;
use parking_lot::RwLock;

use super::row::RowVersion;

/// A leaf with this many rows is split in two.
const LEAF_ROWS: usize = 32;
/// A leaf that is left with fewer joins a neighbour, since it takes the memory of a full one. This
/// is well below a half, so that a leaf is not split and merged by turns.
const SPARSE_ROWS: usize = LEAF_ROWS / 3;

type LeafEntry<'a> = Entry<'a, 'a, SortKey, Arc<RwLock<Leaf>>>;

const PREFIX_BYTES: usize = 32;

/// A key's first bytes, padded with zeros.
type Prefix = [u64; PREFIX_BYTES / 8];

/// A key with its first bytes inline, so that a search follows no pointer to a key unless two
/// long ones share all of those.
#[derive(Clone, PartialEq, Eq)]
pub struct SortKey {
    prefix: Prefix,
    pub key: Blob,
}

impl From<Blob> for SortKey {
    fn from(key: Blob) -> Self {
        let (mut bytes, length) = ([0; PREFIX_BYTES], key.len().min(PREFIX_BYTES));
        bytes[..length].copy_from_slice(&key[..length]);
        let words = bytes.as_chunks().0;
        Self { prefix: std::array::from_fn(|word| u64::from_be_bytes(words[word])), key }
    }
}

/// Orders two keys that have the same [`Prefix`]. If one ends within it, that one begins the other.
fn break_tie(a: &Blob, b: &Blob) -> Ordering {
    if a.len().min(b.len()) <= PREFIX_BYTES {
        return a.len().cmp(&b.len());
    }
    a[PREFIX_BYTES..].cmp(&b[PREFIX_BYTES..])
}

impl Ord for SortKey {
    fn cmp(&self, other: &Self) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| break_tie(&self.key, &other.key))
    }
}

impl PartialOrd for SortKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The rows from the key under which the skip list holds this leaf, up to `end`, in order.
#[derive(Default)]
pub struct Leaf {
    /// Each row's, apart from it, so that a search crosses a third of the memory.
    prefixes: [Prefix; LEAF_ROWS],
    rows: Vec<(Blob, RowVersion)>,
    /// The next leaf's key.
    pub end: Option<SortKey>,
}

impl Leaf {
    pub fn rows(&self) -> &[(Blob, RowVersion)] {
        &self.rows
    }

    pub fn row_mut(&mut self, place: usize) -> &mut RowVersion {
        &mut self.rows[place].1
    }

    /// The place of the row with this key, or else the place that it would take. The prefixes are
    /// walked, since the CPU fetches ahead of that. Each tie costs a pointer, so those are bisected.
    pub fn find(&self, key: &SortKey) -> Result<usize, usize> {
        let prefixes = &self.prefixes[..self.rows.len()];
        let start = prefixes.iter().take_while(|prefix| **prefix < key.prefix).count();
        let ties = prefixes[start..].iter().take_while(|prefix| **prefix == key.prefix).count();
        let found =
            self.rows[start..start + ties].binary_search_by(|(held, _)| break_tie(held, &key.key));
        found.map(|place| start + place).map_err(|place| start + place)
    }

    /// The place of the first row that is not below `key`.
    pub fn place(&self, key: &SortKey) -> usize {
        self.find(key).unwrap_or_else(|place| place)
    }

    pub fn insert(&mut self, place: usize, key: SortKey, row: RowVersion) {
        self.prefixes.copy_within(place..self.rows.len(), place + 1);
        self.prefixes[place] = key.prefix;
        self.rows.insert(place, (key.key, row));
    }

    fn remove(&mut self, place: usize) -> RowVersion {
        self.prefixes.copy_within(place + 1..self.rows.len(), place);
        self.rows.remove(place).1
    }

    /// Takes all the rows of the next leaf.
    fn append(&mut self, next: &mut Self) {
        let (held, more) = (self.rows.len(), next.rows.len());
        self.prefixes[held..held + more].copy_from_slice(&next.prefixes[..more]);
        self.rows.extend(std::mem::take(&mut next.rows));
    }

    /// Takes the upper half of the rows, and returns it with its key.
    fn split(&mut self) -> (SortKey, Self) {
        let (mut prefixes, mut rows) = (self.prefixes, Vec::with_capacity(LEAF_ROWS));
        prefixes.copy_within(LEAF_ROWS / 2.., 0);
        rows.extend(self.rows.drain(LEAF_ROWS / 2..));
        let key = SortKey { prefix: prefixes[0], key: rows[0].0.clone() };
        (key.clone(), Self { prefixes, rows, end: self.end.replace(key) })
    }
}

/// One table's leaves. The first is under the empty key, so every key has a leaf.
///
/// `SkipMap` counts references in each node that it returns. The bare list, with each leaf apart
/// from its node, never writes to them, so they stay in every core's cache.
pub struct Leaves(SkipList<SortKey, Arc<RwLock<Leaf>>>);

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
    pub fn read<T>(&self, bound: Bound<&SortKey>, read: impl FnOnce(&SortKey, &Leaf) -> T) -> T {
        let guard = &pin();
        loop {
            let (first, leaf) = self.last_within(bound, guard);
            let leaf = leaf.read();
            // It may have been split or merged between the search and the lock.
            if leaf.end.as_ref().is_none_or(|next| !(Bound::Unbounded, bound).contains(&next)) {
                return read(first, &leaf);
            }
        }
    }

    /// Hands the one writer each of `writes` with its leaf, to which it may add one row. They are in
    /// key order, so that neighbours share a search and a lock.
    pub fn write<T>(
        &self,
        writes: impl Iterator<Item = (SortKey, T)>,
        guard: &Guard,
        mut write: impl FnMut(&mut Leaf, SortKey, T),
    ) {
        let mut writes = writes.peekable();
        while let Some((first, _)) = writes.peek() {
            let mut leaf = self.last_within(Bound::Included(first), guard).1.write();
            while let Some((key, value)) =
                writes.next_if(|(key, _)| leaf.end.as_ref().is_none_or(|end| key < end))
            {
                write(&mut leaf, key, value);
                if leaf.rows.len() == LEAF_ROWS {
                    let (key, upper) = leaf.split();
                    self.insert(key, upper, guard);
                }
            }
        }
    }

    /// Lets the one writer take out the row of `key`, if `is_unwanted` says so.
    pub fn remove_if(
        &self,
        key: &SortKey,
        guard: &Guard,
        is_unwanted: impl FnOnce(&RowVersion) -> bool,
    ) -> Option<RowVersion> {
        let entry = self.0.upper_bound(Bound::Included(key), guard)?;
        let mut leaf = entry.value().write();
        let place = leaf.find(key).ok().filter(|place| is_unwanted(&leaf.rows[*place].1))?;
        let (row, left) = (leaf.remove(place), leaf.rows.len());
        drop(leaf);
        if left < SPARSE_ROWS
            && !entry.prev().is_some_and(|lower| merge(&lower, &entry))
            && let Some(upper) = entry.next()
        {
            merge(&entry, &upper);
        }
        Some(row)
    }

    /// Whoever goes through them may block, and a guard held meanwhile would stop all frees by epoch.
    pub fn all(&self) -> Vec<Arc<RwLock<Leaf>>> {
        self.0.iter(&pin()).map(|entry| entry.value().clone()).collect()
    }
}

/// Moves a leaf's rows into the one before it, and returns whether they fitted.
fn merge(lower: &LeafEntry<'_>, upper: &LeafEntry<'_>) -> bool {
    let (mut into, mut from) = (lower.value().write(), upper.value().write());
    if into.rows.len() + from.rows.len() >= LEAF_ROWS {
        return false;
    }
    into.append(&mut from);
    // It now ends where it begins, so a reader who has already found it searches again.
    into.end = from.end.replace(upper.key().clone());
    upper.remove();
    true
}
