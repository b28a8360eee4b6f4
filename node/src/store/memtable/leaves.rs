//! One table's rows in order: a skip list of short sorted runs.
//!
//! A skip list node for every row would miss the CPU's cache at each step of a search or scan, which
//! costs a send or a page a sixth more; so a node is a [`Leaf`] of neighbouring rows.
//!
//! There is one writer, and readers wait for it only on the leaves that it is changing.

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

/// A key with its first bytes inline, so that a search follows no pointer to a key unless two
/// share all of those. Padding with zeros keeps the order, since ties fall to the whole key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    prefix: [u64; 4],
    pub key: Blob,
}

impl From<Blob> for SortKey {
    fn from(key: Blob) -> Self {
        let (mut bytes, length) = ([0; 32], key.len().min(32));
        bytes[..length].copy_from_slice(&key[..length]);
        let words = bytes.as_chunks().0;
        Self { prefix: std::array::from_fn(|word| u64::from_be_bytes(words[word])), key }
    }
}

/// The rows from the key under which the skip list holds this leaf, up to `end`, in order.
#[derive(Default)]
pub struct Leaf {
    pub rows: Vec<(SortKey, RowVersion)>,
    /// The next leaf's key.
    pub end: Option<SortKey>,
}

impl Leaf {
    /// The place of the first row that is not below `key`. A walk is quicker here than a binary
    /// search, since the CPU fetches ahead of it.
    pub fn place(&self, key: &SortKey) -> usize {
        self.rows.iter().take_while(|(held, _)| held < key).count()
    }

    /// The row with this key, if it is at `place`.
    pub fn row_at(&mut self, place: usize, key: &SortKey) -> Option<&mut RowVersion> {
        self.rows.get_mut(place).filter(|(held, _)| held == key).map(|(_, row)| row)
    }

    /// Takes the upper half of the rows, and returns it with its key.
    fn split(&mut self) -> (SortKey, Self) {
        let mut rows = Vec::with_capacity(LEAF_ROWS);
        rows.extend(self.rows.drain(LEAF_ROWS / 2..));
        let key = rows[0].0.clone();
        (key.clone(), Self { rows, end: self.end.replace(key) })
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

    /// Lets the one writer add at most one row to the leaf of `key`, which it is handed back.
    pub fn write(&self, key: SortKey, guard: &Guard, write: impl FnOnce(&mut Leaf, SortKey)) {
        let mut leaf = self.last_within(Bound::Included(&key), guard).1.write();
        write(&mut leaf, key);
        if leaf.rows.len() == LEAF_ROWS {
            let (key, upper) = leaf.split();
            self.insert(key, upper, guard);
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
        let place = leaf.place(key);
        leaf.row_at(place, key).filter(|row| is_unwanted(row))?;
        let ((_, row), left) = (leaf.rows.remove(place), leaf.rows.len());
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
    into.rows.extend(std::mem::take(&mut from.rows));
    // It now ends where it begins, so a reader who has already found it searches again.
    into.end = from.end.replace(upper.key().clone());
    upper.remove();
    true
}
