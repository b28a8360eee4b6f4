//! The store: the current version of a shard's tables, and the steps that publish the next.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use kidoku_model::codec::Stored;
use kidoku_model::tables::{Blob, Table, Writes};
use kidoku_model::{Damage, Restore, ShardId, ShardState, Tables};
use lsm_tree::SeqNo;
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::applied::Applied;
use super::budget::Budget;
use super::memtable::{Memtable, is_single_delete};
use super::tree::{Compaction, Tree};
use super::view::{Version, View};
use crate::raft_types::decode;

/// A shard's writes wait while this many of its flushes await compaction.
pub(super) const MOST_RUNS: usize = 18;
/// No flush is merged during a rewrite, so more may gather. A manifest can list 255.
const MOST_RUNS_IN_REWRITE: usize = 64;
/// A flush notes that it is getting on after about this many bytes.
const FLUSH_STEP_BYTES: usize = 256 << 10;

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

    /// The batches that views read as of. One of the current batch can be taken at any time.
    fn readers(&mut self) -> Vec<u64> {
        let current = self.current.batch;
        self.in_use().map(|version| version.batch).chain([current]).collect()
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
    /// The bytes of the entries applied since, all of which a restart would load at once.
    unflushed_log: AtomicU64,
    /// When the flush that is under way began its current step.
    flush_step_began: Mutex<Option<Instant>>,
    pub run_budget: Budget,
    counting_runs: Mutex<()>,
    is_rewriting: AtomicBool,
    /// Each is held while its work goes on, and all three, in this order, to replace the tree.
    pub(super) compacting: Mutex<()>,
    flushing: Mutex<()>,
    committing: Mutex<()>,
}

impl Store {
    pub fn open(tree: Tree) -> Result<Self, Damage> {
        let current = Arc::new(Self::first_version(tree)?);
        Ok(Self {
            flushed: current.applied.index().into(),
            versions: RwLock::new(Versions { current, earlier: Vec::new() }),
            unflushed_log: 0.into(),
            flush_step_began: Mutex::default(),
            run_budget: Budget::default(),
            counting_runs: Mutex::default(),
            is_rewriting: false.into(),
            flushing: Mutex::default(),
            compacting: Mutex::default(),
            committing: Mutex::default(),
        })
    }

    fn first_version(tree: Tree) -> Result<Version, Damage> {
        let files = tree.files();
        let applied = tree.get(&Table::Applied.key().done(), &files)?;
        let applied = applied.map(|row| decode(&row)).transpose()?.unwrap_or_default();
        let (active, state, is_restoring, memo) = Default::default();
        let version = Version {
            batch: 0,
            active,
            frozen: None,
            tree: tree.into(),
            files,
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
        let (active, readers) = (versions.current.active.clone(), versions.readers());
        drop(versions);

        let batch = batch + 1;
        if let Some((writes, new_state)) = outcome {
            is_restoring = Restore::is_under_way_after(&writes).unwrap_or(is_restoring);
            debug_assert_eq!(self.put_twice(&writes), None, "a single-delete row was put twice");
            active.commit(batch, writes, &readers);
            state = new_state;
        }
        self.versions.write().publish(|version| {
            (version.batch, version.applied, version.state) = (batch, applied, state);
            version.is_restoring = is_restoring;
        });
    }

    /// A put of a single-delete row that exists. A later delete could bring the first value back.
    fn put_twice<'a>(&self, writes: &'a Writes) -> Option<&'a Blob> {
        let view = self.view();
        let mut puts = writes.iter().filter_map(|(key, value)| value.as_ref().and(Some(key)));
        puts.find(|key| is_single_delete(key[0]) && matches!(view.get(key), Ok(Some(_))))
    }

    /// Removes the cancelled rows that no view can see any more. Commits do so too, but only a step
    /// each, and none may come. Blocks, and lets commits in between its steps.
    pub fn sweep(&self) {
        loop {
            let between_commits = self.committing.lock();
            let mut versions = self.versions.write();
            let (active, readers) = (versions.current.active.clone(), versions.readers());
            drop(versions);
            if !active.sweep(&readers) {
                return;
            }
            MutexGuard::unlock_fair(between_commits);
        }
    }

    /// Swaps in the tree that a snapshot brought, and returns the one that it replaces.
    pub fn replace(&self, tree: Tree) -> Result<Arc<Tree>, Damage> {
        let _work = (self.compacting.lock(), self.flushing.lock(), self.committing.lock());
        let (old, new) = (self.tree(), Self::first_version(tree)?);
        self.flushed.store(new.applied.index(), Relaxed);
        *self.versions.write() = Versions { current: Arc::new(new), earlier: Vec::new() };
        self.unflushed_log.store(0, Relaxed);
        self.count_runs();
        Ok(old)
    }

    /// Writes the memtable to the tree. Blocks.
    pub fn flush(&self) -> Result<(), Damage> {
        let _flushing = self.flushing.lock();
        // A memtable that was frozen during a commit would hold part of a batch.
        let between_commits = self.committing.lock();
        let mut versions = self.versions.write();
        let Version { active, applied, tree, .. } = Version::clone(&versions.current);
        self.unflushed_log.store(0, Relaxed);
        if applied.index() == self.flushed() {
            return Ok(());
        }
        versions.publish(|version| version.frozen = Some(std::mem::take(&mut version.active)));
        drop((versions, between_commits));

        let ingested = self.ingest(&active, &applied, &tree);
        *self.flush_step_began.lock() = None;
        ingested?;
        let files = tree.files();
        self.versions.write().publish(|version| {
            version.frozen = None;
            version.advance_to(files);
        });
        self.flushed.store(applied.index(), Relaxed);
        self.count_runs();
        Ok(())
    }

    fn ingest(&self, memtable: &Memtable, applied: &Applied, tree: &Tree) -> Result<(), Damage> {
        let begin_step = || *self.flush_step_began.lock() = Some(Instant::now());
        begin_step();
        let (mut ingestion, mut step_bytes) = (tree.ingestion()?, 0);
        // The tree takes rows in key order, and no memtable holds this one.
        let mut applied_row = Some(applied.row());
        memtable.for_each(|key, value| {
            step_bytes += key.len() + value.map_or(0, |value| value.len());
            if step_bytes > FLUSH_STEP_BYTES {
                step_bytes = 0;
                begin_step();
            }
            if let Some((key, value)) = applied_row.take_if(|row| row.0 < *key) {
                ingestion.write(&key, Some(&value))?;
            }
            ingestion.write(key, value)
        })?;
        if let Some((key, value)) = applied_row {
            ingestion.write(&key, Some(&value))?;
        }
        ingestion.finish()
    }

    /// For how long a flush has not got on. A large one takes long, but none of its steps does.
    pub fn flush_wait(&self, now: Instant) -> Duration {
        self.flush_step_began.lock().map_or(Duration::ZERO, |began| now - began)
    }

    /// Does one compaction, and returns whether there was one to do. Blocks; but only a rewrite of
    /// everything waits for another compaction, which may take minutes.
    pub fn compact(&self, extent: Compaction) -> Result<bool, Damage> {
        let is_rewrite = extent == Compaction::Everything;
        let turn =
            if is_rewrite { Some(self.compacting.lock()) } else { self.compacting.try_lock() };
        let Some(_compacting) = turn else { return Ok(false) };
        let (tree, half) = (self.tree(), self.flushed_half()?);
        tree.keep_only(half);
        self.is_rewriting.store(is_rewrite, Relaxed);
        let changed = tree.compact(extent, self.oldest_read())?;
        self.is_rewriting.store(false, Relaxed);
        if let Some(half) = half.filter(|_| is_rewrite) {
            tree.note_rewritten_as(half);
        }
        self.count_runs();
        if changed {
            // The tree may show a flush that is just ending: the frozen memtable says the same.
            let files = tree.files();
            self.versions.write().publish(|version| version.advance_to(files));
        }
        tree.release(self.oldest_read())?;
        Ok(changed)
    }

    /// Which half the files say that they are. A restart from before a split forks the tree again,
    /// and needs all of its rows for that.
    fn flushed_half(&self) -> Result<Option<ShardId>, Damage> {
        let view = self.view();
        if view.state().lineage.half.is_none() {
            return Ok(None);
        }
        let row = view.0.tree.get(&Table::State.key().done(), &view.0.files)?;
        Ok(row.map(|row| ShardState::decode(&row)).transpose()?.and_then(|it| it.lineage.half))
    }

    fn count_runs(&self) {
        let _counting = self.counting_runs.lock();
        let most = if self.is_rewriting.load(Relaxed) { MOST_RUNS_IN_REWRITE } else { MOST_RUNS };
        self.run_budget.set_exceeded(self.tree().runs() >= most);
    }

    fn oldest_read(&self) -> SeqNo {
        let mut versions = self.versions.write();
        let current = versions.current.files.seqno;
        versions.in_use().map(|version| version.files.seqno).fold(current, SeqNo::min)
    }

    pub fn tree(&self) -> Arc<Tree> {
        self.versions.read().current.tree.clone()
    }

    pub fn flushed(&self) -> u64 {
        self.flushed.load(Relaxed)
    }

    pub fn table_bytes(&self) -> u64 {
        self.versions.read().current.files.bytes
    }

    pub fn memtable_bytes(&self) -> u64 {
        self.view().memtables().map(|memtable| memtable.bytes()).sum()
    }

    pub fn add_unflushed_log(&self, bytes: usize) {
        self.unflushed_log.fetch_add(bytes as u64, Relaxed);
    }

    pub fn unflushed_log(&self) -> u64 {
        self.unflushed_log.load(Relaxed)
    }

    pub fn unflushed_rows(&self) -> u64 {
        self.versions.read().current.active.rows_written()
    }
}
