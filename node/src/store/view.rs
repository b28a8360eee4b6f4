//! A shard's tables as of one batch. Holding a view blocks nothing; it only keeps old rows alive.

use std::ops::Range;
use std::sync::Arc;

use kidoku_model::protocol::Moment;
use kidoku_model::tables::{Blob, Memo, Order, Rows, shadow};
use kidoku_model::{Damage, Refusal, Restore, ShardState, Tables, split};

use super::applied::Applied;
use super::file_set::FileSet;
use super::memtable::Memtable;
use super::tree::Tree;

#[derive(Clone)]
pub(super) struct Version {
    /// Counts the commits since the tree was opened. Memtables are read as of this one.
    pub batch: u64,
    pub active: Arc<Memtable>,
    /// On its way into the tree.
    pub frozen: Option<Arc<Memtable>>,
    pub tree: Arc<Tree>,
    pub files: Arc<FileSet>,
    pub applied: Applied,
    pub state: ShardState,
    /// [`Restore::is_under_way`], kept here since every call asks.
    pub is_restoring: bool,
    pub memo: Arc<Memo>,
}

impl Version {
    /// A flush and a compaction may bring theirs in either order. The later set has the work of both.
    pub fn advance_to(&mut self, files: Arc<FileSet>) {
        if files.seqno > self.files.seqno {
            self.files = files;
        }
    }
}

#[derive(Clone)]
pub struct View(pub(super) Arc<Version>);

impl View {
    pub fn state(&self) -> &ShardState {
        &self.0.state
    }

    /// Refuses callers while the tables hold only part of a backup.
    pub fn check_whole(&self) -> Result<(), Refusal> {
        if self.0.is_restoring { Err(Restore::refusal()) } else { Ok(()) }
    }

    pub fn applied(&self) -> &Applied {
        &self.0.applied
    }

    pub fn index(&self) -> u64 {
        self.0.applied.index()
    }

    pub fn moment(&self) -> Moment {
        Moment { index: self.index(), position: self.state().position() }
    }

    /// The newest first.
    pub(super) fn memtables(&self) -> impl DoubleEndedIterator<Item = &Arc<Memtable>> {
        std::iter::once(&self.0.active).chain(&self.0.frozen)
    }
}

impl Tables for View {
    fn get(&self, key: &Blob) -> Result<Option<Blob>, Damage> {
        if self.state().lineage.half.is_some_and(|half| !split::is_own_row(half, key)) {
            return Ok(None);
        }
        match self.memtables().find_map(|memtable| memtable.get(key, self.0.batch)) {
            Some(value) => Ok(value),
            None => self.0.tree.get(key, &self.0.files),
        }
    }

    fn scan(&self, range: Range<Blob>, order: Order) -> Rows<'_> {
        let scan = |range: Range<Blob>| {
            let flushed = self.0.tree.scan(range.clone(), order, &self.0.files);
            self.memtables().rev().fold(flushed, |older, memtable| {
                shadow(memtable.scan(range.clone(), order, self.0.batch), older, order)
            })
        };
        match self.state().lineage.half {
            Some(half) => split::own_rows(half, range, scan),
            None => scan(range),
        }
    }

    fn memo(&self) -> Option<&Memo> {
        Some(&self.0.memo)
    }
}
