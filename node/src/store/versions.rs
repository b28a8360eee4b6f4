//! The store: the current version of a shard's tables, and the steps that publish the next.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use kidoku_model::tables::{Table, Writes};
use kidoku_model::{Damage, Restore, ShardState};
use lsm_tree::SeqNo;
use parking_lot::{Mutex, RwLock};

use super::applied::Applied;
use super::tree::{Compaction, Tree};
use super::view::{Version, View};
use crate::raft_types::decode;

struct Versions {
    current: Arc<Version>,
    /// Earlier ones that were still being read when they were replaced.
    earlier: Vec<Weak<Version>>,
}

impl Versions {
    /// The versions that someone is reading. No new reader can appear under the write lock.
    fn in_use(&mut self) -> impl Iterator<Item = Arc<Version>> {
        self.earlier.retain(|version| version.strong_count() > 0);
        let current = (Arc::strong_count(&self.current) > 1).then(|| self.current.clone());
        self.earlier.iter().filter_map(Weak::upgrade).chain(current)
    }

    fn publish(&mut self, change: impl FnOnce(&mut Version)) {
        if Arc::strong_count(&self.current) > 1 {
            self.earlier.push(Arc::downgrade(&self.current));
        }
        change(Arc::make_mut(&mut self.current));
    }
}

pub struct Store {
    versions: RwLock<Versions>,
    /// The log index that the tree reflects.
    flushed: AtomicU64,
    /// Each is held while its work goes on, and all three, in this order, to replace the tree.
    flushing: Mutex<()>,
    compacting: Mutex<()>,
    committing: Mutex<()>,
}

impl Store {
    pub fn open(tree: Tree) -> Result<Self, Damage> {
        let current = Arc::new(Self::first_version(tree)?);
        Ok(Self {
            flushed: current.applied.index().into(),
            versions: RwLock::new(Versions { current, earlier: Vec::new() }),
            flushing: Mutex::default(),
            compacting: Mutex::default(),
            committing: Mutex::default(),
        })
    }

    fn first_version(tree: Tree) -> Result<Version, Damage> {
        let seqno = tree.now();
        let applied = tree.get(&Table::Applied.key().done(), seqno)?;
        let applied = applied.map(|row| decode(&row)).transpose()?.unwrap_or_default();
        let (active, state, is_restoring, memo) = Default::default();
        let version = Version {
            batch: 0,
            active,
            frozen: None,
            tree: tree.into(),
            seqno,
            applied,
            state,
            memo,
            is_restoring,
        };
        let view = View(Arc::new(version.clone()));
        let (state, is_restoring) = (ShardState::load(&view)?, Restore::is_under_way(&view)?);
        Ok(Version { state, is_restoring, ..version })
    }

    pub fn view(&self) -> View {
        View(self.versions.read().current.clone())
    }

    /// Makes one log entry's outcome visible, all at once.
    pub fn commit(&self, applied: Applied, outcome: Option<(Writes, ShardState)>) {
        let _committing = self.committing.lock();
        let mut versions = self.versions.write();
        let Version { batch, mut state, mut is_restoring, .. } = *versions.current;
        let active = versions.current.active.clone();
        // Views of the current batch can still be taken while the rows go in.
        let readers: Vec<u64> =
            versions.in_use().map(|version| version.batch).chain([batch]).collect();
        drop(versions);

        let batch = batch + 1;
        if let Some((writes, new_state)) = outcome {
            is_restoring = Restore::is_under_way_after(&writes).unwrap_or(is_restoring);
            active.commit(batch, writes, &readers);
            state = new_state;
        }
        self.versions.write().publish(|version| {
            (version.batch, version.applied, version.state) = (batch, applied, state);
            version.is_restoring = is_restoring;
        });
    }

    /// Swaps in the tree that a snapshot brought, and returns the one that it replaces.
    pub fn replace(&self, tree: Tree) -> Result<Arc<Tree>, Damage> {
        let _work = (self.flushing.lock(), self.compacting.lock(), self.committing.lock());
        let (old, new) = (self.tree(), Self::first_version(tree)?);
        self.flushed.store(new.applied.index(), Relaxed);
        *self.versions.write() = Versions { current: Arc::new(new), earlier: Vec::new() };
        Ok(old)
    }

    /// Writes the memtable to the tree. Blocks.
    pub fn flush(&self) -> Result<(), Damage> {
        let _flushing = self.flushing.lock();
        // A memtable that was frozen during a commit would hold part of a batch.
        let between_commits = self.committing.lock();
        let mut versions = self.versions.write();
        let Version { active, applied, tree, .. } = Version::clone(&versions.current);
        if applied.index() == self.flushed() {
            return Ok(());
        }
        versions.publish(|version| version.frozen = Some(std::mem::take(&mut version.active)));
        drop((versions, between_commits));

        let mut ingestion = tree.ingestion()?;
        // The tree takes rows in key order, and no memtable holds this one.
        let mut applied_row = Some(applied.row());
        active.for_each(|key, value| {
            if let Some((key, value)) = applied_row.take_if(|row| row.0 < *key) {
                ingestion.write(&key, Some(&value))?;
            }
            ingestion.write(key, value)
        })?;
        if let Some((key, value)) = applied_row {
            ingestion.write(&key, Some(&value))?;
        }
        ingestion.finish()?;
        self.versions
            .write()
            .publish(|version| (version.frozen, version.seqno) = (None, tree.now()));
        self.flushed.store(applied.index(), Relaxed);
        Ok(())
    }

    /// Does one compaction, and returns whether there was one to do. Blocks.
    pub fn compact(&self, extent: Compaction) -> Result<bool, Damage> {
        let _compacting = self.compacting.lock();
        let tree = self.tree();
        let changed = tree.compact(extent, self.oldest_read())?;
        if changed {
            // The tree may show a flush that is just ending: the frozen memtable says the same.
            self.versions.write().publish(|version| version.seqno = tree.now());
        }
        tree.release(self.oldest_read())?;
        Ok(changed)
    }

    fn oldest_read(&self) -> SeqNo {
        let mut versions = self.versions.write();
        let current = versions.current.seqno;
        versions.in_use().map(|version| version.seqno).fold(current, SeqNo::min)
    }

    pub fn tree(&self) -> Arc<Tree> {
        self.versions.read().current.tree.clone()
    }

    pub fn flushed(&self) -> u64 {
        self.flushed.load(Relaxed)
    }

    pub fn memtable_bytes(&self) -> u64 {
        self.view().memtables().map(|memtable| memtable.bytes()).sum()
    }

    pub fn unflushed_rows(&self) -> u64 {
        self.versions.read().current.active.rows_written()
    }
}
