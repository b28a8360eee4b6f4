//! Rows that have not been flushed yet.
//!
//! The tree's own memtable has a node for every version, and a scan pays for all of them. Here a
//! row's versions hang from the row (`row.rs`), and a rewrite drops those that no view can see.
//!
//! An index that keeps an order deletes a row for each one that it adds, and a scan would cross all
//! of those tombstones. So in a *single-delete* table, whose rows are put only when absent, a delete
//! *cancels* a put in the same memtable. A cancelled row is never flushed, and is swept out once no
//! view can see it.

mod leaves;
mod row;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crossbeam_epoch::pin;
use kidoku_model::tables::{Blob, Order, Table, Writes};
use parking_lot::Mutex;

use leaves::{Leaves, SortKey};
use row::RowVersion;

/// What a row costs beyond its bytes: its share of a leaf, and the headers of its key and value.
const ROW_OVERHEAD: usize = 208;
/// A key's first byte names its table.
const POSSIBLE_TABLES: usize = 1 << u8::BITS;
/// A view that was open for long may leave most of a memtable to sweep, and writes wait for a step.
const SWEEP_STEP: usize = 1_024;

pub fn is_single_delete(number: u8) -> bool {
    Table::ALL.iter().any(|table| *table as u8 == number && table.is_single_delete())
}

struct TableRows {
    leaves: Leaves,
    is_single_delete: bool,
}

/// Reads a few bytes of each row. These reads overlap, where each clone and each decoding would wait
/// out its own cache miss: without them a page takes about 5% longer.
fn prefetch(rows: &[(Blob, RowVersion)]) {
    let bytes = rows.iter().flat_map(|(key, row)| {
        let value = row.value().map_or(&[][..], |value| value);
        [key.first(), value.first(), value.get(value.len() / 2), value.last()]
    });
    std::hint::black_box(bytes.flatten().fold(0, |all, byte| all ^ byte));
}

/// A list for each table, so that the few hot rows are not buried among the many new ones.
pub struct Memtable {
    /// By table number. Each is made when its table is first written.
    tables: [OnceLock<Box<TableRows>>; POSSIBLE_TABLES],
    /// The keys of cancelled rows, each under the batch of a view that could still see the row.
    cancelled: Mutex<BTreeMap<u64, BTreeSet<Blob>>>,
    bytes: AtomicU64,
    rows_written: AtomicU64,
}

impl Default for Memtable {
    fn default() -> Self {
        let tables = [const { OnceLock::new() }; POSSIBLE_TABLES];
        let (cancelled, bytes, rows_written) = Default::default();
        Self { tables, cancelled, bytes, rows_written }
    }
}

impl Memtable {
    fn leaves_of(&self, key: &Blob) -> Option<&Leaves> {
        self.tables[usize::from(key[0])].get().map(|table| &table.leaves)
    }

    fn table_to_write(&self, number: u8) -> &TableRows {
        self.tables[usize::from(number)].get_or_init(|| {
            let is_single_delete = is_single_delete(number);
            Box::new(TableRows { leaves: Leaves::default(), is_single_delete })
        })
    }

    /// Adds a batch's rows, which reads as of earlier batches pass over. `readers` are all the
    /// earlier batches as of which a view reads, or yet may. Calls must not overlap, with each
    /// other or with a sweep.
    pub fn commit(&self, batch: u64, writes: Writes, readers: &[u64]) {
        // However large the batches are, sweeping keeps up with them.
        self.sweep_at_most(SWEEP_STEP + writes.len(), readers);
        self.rows_written.fetch_add(writes.len() as u64, Relaxed);
        let (mut bytes, mut cancelled, guard) = (self.bytes() as usize, Vec::new(), &pin());
        let mut writes = Vec::from_iter(writes.into_iter().map(|(key, value)| (key.into(), value)));
        writes.sort_unstable_by(|(a, _), (b, _)| SortKey::cmp(a, b));
        let mut writes = writes.into_iter();
        while let Some(number) = writes.as_slice().first().map(|(key, _)| key.key[0]) {
            let TableRows { leaves, is_single_delete } = self.table_to_write(number);
            let count = writes.as_slice().partition_point(|(key, _)| key.key[0] == number);
            leaves.write(writes.by_ref().take(count), guard, |leaf, key, value| {
                match leaf.find(&key) {
                    Ok(place) => {
                        let row = leaf.row_mut(place);
                        bytes -= row.bytes();
                        row.rewrite(batch, value, readers);
                        bytes += row.bytes();
                        if row.is_cancelled() {
                            cancelled.push(key.key);
                        }
                    }
                    Err(place) => {
                        let row = RowVersion::first(batch, value, *is_single_delete);
                        bytes += ROW_OVERHEAD + key.key.len() + row.bytes();
                        leaf.insert(place, key, row);
                    }
                }
            });
        }
        self.bytes.store(bytes as u64, Relaxed);
        if !cancelled.is_empty() {
            // Until this batch is published, every new view sees them.
            self.cancelled
                .lock()
                .entry(batch - 1)
                .or_default()
                .append(&mut BTreeSet::from_iter(cancelled));
        }
    }

    /// Removes some of the cancelled rows that none of `readers` sees, and returns whether there
    /// may be more. `readers` are as for a commit.
    pub fn sweep(&self, readers: &[u64]) -> bool {
        self.sweep_at_most(SWEEP_STEP, readers)
    }

    fn sweep_at_most(&self, rows: usize, readers: &[u64]) -> bool {
        let mut cancelled = self.cancelled.lock();
        for _ in 0..rows {
            // The newest first, since those lie where an index is read most.
            let unread = cancelled.iter_mut().rev().find(|(batch, _)| !readers.contains(batch));
            let Some((&batch, keys)) = unread else { return false };
            match keys.pop_first() {
                Some(key) => {
                    if let Some(reader) = self.remove_unless_read(&key, readers) {
                        cancelled.entry(reader).or_default().insert(key);
                    }
                }
                None => drop(cancelled.remove(&batch)),
            }
        }
        true
    }

    /// Returns the reader for which the row has to stay. A row that was put again stays anyway.
    fn remove_unless_read(&self, key: &Blob, readers: &[u64]) -> Option<u64> {
        let mut reader = None;
        let removed = self.leaves_of(key)?.remove_if(&key.clone().into(), &pin(), |row| {
            if row.is_cancelled() {
                reader = row.oldest_reader(readers);
            }
            row.is_cancelled() && reader.is_none()
        });
        if let Some(row) = removed {
            self.bytes.fetch_sub((ROW_OVERHEAD + key.len() + row.bytes()) as u64, Relaxed);
        }
        reader
    }

    /// The outer `None` means that an older layer has the answer.
    pub fn get(&self, key: &Blob, batch: u64) -> Option<Option<Blob>> {
        let (leaves, key) = (self.leaves_of(key)?, SortKey::from(key.clone()));
        leaves.read(Bound::Included(&key), |_, leaf| {
            leaf.rows()[leaf.find(&key).ok()?].1.as_of(batch)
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
        let leaves = self.leaves_of(&range.start);
        let mut rest = Some(SortKey::from(range.start)..SortKey::from(range.end));
        let chunks = std::iter::from_fn(move || {
            let Range { start, end } = rest.take().filter(|rest| !rest.is_empty())?;
            let near = match order {
                Order::Ascending => Bound::Included(&start),
                Order::Descending => Bound::Excluded(&end),
            };
            let (chunk, edge) = leaves?.read(near, |first, leaf| {
                let rows = &leaf.rows()[leaf.place(&start)..leaf.place(&end)];
                prefetch(rows);
                let mut chunk = Vec::with_capacity(rows.len());
                chunk.extend(
                    rows.iter().filter_map(|(key, row)| Some((key.clone(), row.as_of(batch)?))),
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

    /// What a flush must write, in key order. For a memtable that is no longer written.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&Blob, Option<&Blob>) -> Result<(), E>,
    ) -> Result<(), E> {
        let tables = self.tables.iter().filter_map(OnceLock::get);
        for leaf in tables.flat_map(|table| table.leaves.all()) {
            let leaf = leaf.read();
            let mut rows = leaf.rows().iter().filter(|(_, row)| !row.is_cancelled());
            rows.try_for_each(|(key, row)| visit(key, row.value()))?;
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
