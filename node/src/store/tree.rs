//! A shard's LSM tree. Its own memtable is never used: rows arrive sorted, a whole flush at once.

use std::iter::successors;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use kidoku_model::tables::{Blob, Order, Rows};
use kidoku_model::{Damage, ShardId, Timestamp};
use lsm_tree::compaction::Leveled;
use lsm_tree::config::PinningPolicy;
use lsm_tree::{AbstractTree, AnyIngestion, AnyTree, Cache, Config, SeqNo, SequenceNumberCounter};

use super::file_set::FileSet;
use super::foreign_rows::ForeignRows;
use super::tree_files::{inherited_mark, link_tree, mark_inherited};

/// A flush spans all tables, so merging flushes rewrites the whole first level. It is therefore
/// about as large as they are together.
const FIRST_LEVEL_BYTES: u64 = 64 << 20;
const FLUSHES_MERGED: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compaction {
    /// The most urgent of what the levels' sizes call for.
    Due,
    /// Also a flush that could wait for others. That costs a rewrite, and saves each scan a seek.
    Early,
    /// Leaves no deleted or replaced row behind.
    Everything,
}

pub struct Tree {
    tree: AnyTree,
    visible: SequenceNumberCounter,
    path: PathBuf,
    delete_on_drop: AtomicBool,
    foreign_rows: Arc<ForeignRows>,
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.delete_on_drop.load(Relaxed) {
            // What is left of it is deleted at the next start.
            std::fs::remove_dir_all(&self.path).ok();
        }
    }
}

/// Rows on their way into the tree, in ascending key order. None is seen until all are.
pub struct Ingestion<'a>(AnyIngestion<'a>, &'a Tree);

impl Tree {
    pub fn open(path: PathBuf, cache: Arc<Cache>) -> Result<Self, Damage> {
        let (next, visible) = (SequenceNumberCounter::default(), SequenceNumberCounter::default());
        // Ingested files take the policies of level 1. Partitioning keeps indexes and filters
        // inside the block cache's budget, however large the tree grows. A whole index also holds
        // on to the blocks that its keys came from, until a compaction has finished the file.
        let foreign_rows = Arc::<ForeignRows>::default();
        let config = Config::new(&path, next.clone(), visible.clone())
            .use_cache(cache)
            .with_compaction_filter_factory(Some(foreign_rows.clone()))
            .index_block_partitioning_policy(PinningPolicy::all(true))
            .filter_block_partitioning_policy(PinningPolicy::new([false, false, true]));
        let tree = config.open().map_err(|cause| damage(&path, cause))?;
        next.set(tree.get_highest_persisted_seqno().map_or(1, |highest| highest + 1));
        visible.set(next.get());
        Ok(Self { tree, visible, path, delete_on_drop: false.into(), foreign_rows })
    }

    /// Whether the tree deletes its files once the last view of it is gone.
    pub fn set_delete_on_drop(&self, delete: bool) {
        self.delete_on_drop.store(delete, Relaxed);
    }

    /// From now on compactions drop the rows that do not belong to `half`.
    pub fn keep_only(&self, half: Option<ShardId>) {
        self.foreign_rows.keep_only(half);
    }

    /// Makes a tree at `path` that shares this one's files as they are now. Each deletes only its
    /// own names for them.
    pub fn link_to(&self, path: &Path) -> Result<(), Damage> {
        // No flush or compaction can change the manifest, or let go of a file in it, meanwhile.
        let _history = self.tree.get_version_history_lock();
        link_tree(&self.path, path).map_err(|cause| damage(path, cause.into()))
    }

    /// Whether it may still hold rows that the split which made it `half` gave to the other one.
    pub fn has_foreign_rows(&self, half: ShardId) -> bool {
        inherited_mark(&self.path, half).exists()
    }

    /// Called at a split, for both halves.
    pub fn note_foreign_rows(&self, half: ShardId) -> Result<(), Damage> {
        mark_inherited(&self.path, half).map_err(|cause| damage(&self.path, cause.into()))
    }

    /// Called after a rewrite that kept only `half`. One that began before a split does not count for it.
    pub fn note_rewritten_as(&self, half: ShardId) {
        for shard in successors(Some(half), |shard| shard.parent()) {
            std::fs::remove_file(inherited_mark(&self.path, shard)).ok();
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Rises with every flush and compaction.
    pub fn now(&self) -> SeqNo {
        self.visible.get()
    }

    /// Blocks.
    pub(super) fn files(&self) -> Arc<FileSet> {
        Arc::new(FileSet::of(&self.tree, &self.visible))
    }

    fn checked<T>(&self, result: lsm_tree::Result<T>) -> Result<T, Damage> {
        result.map_err(|cause| damage(&self.path, cause))
    }

    pub(super) fn get(&self, key: &Blob, files: &FileSet) -> Result<Option<Blob>, Damage> {
        let entry = self.checked((files.get)(key))?;
        Ok(entry.filter(|entry| !entry.is_tombstone()).map(|entry| entry.value.into()))
    }

    pub(super) fn scan(&self, range: Range<Blob>, order: Order, files: &FileSet) -> Rows<'_> {
        order.of((files.scan)(range).map(|row| {
            let row = self.checked(row)?;
            Ok((row.key.user_key.into(), row.value.into()))
        }))
    }

    pub fn ingestion(&self) -> Result<Ingestion<'_>, Damage> {
        Ok(Ingestion(self.checked(self.tree.ingestion())?, self))
    }

    /// Does one compaction, and returns whether there was one to do.
    pub fn compact(&self, extent: Compaction, oldest_read: SeqNo) -> Result<bool, Damage> {
        // lsm-tree sizes the first level as one file for each flush that it waits for.
        let file_bytes = |flushes: u8| FIRST_LEVEL_BYTES / u64::from(flushes);
        let leveled = |flushes| {
            let strategy = Leveled::default().with_l0_threshold(flushes);
            Arc::new(strategy.with_table_target_size(file_bytes(flushes)))
        };
        let before = self.now();
        self.checked(match extent {
            Compaction::Due => self.tree.compact(leveled(FLUSHES_MERGED), oldest_read),
            Compaction::Early => self.tree.compact(leveled(1), oldest_read),
            Compaction::Everything => {
                self.tree.major_compact(file_bytes(FLUSHES_MERGED), oldest_read)
            }
        })?;
        Ok(self.now() != before)
    }

    /// Deletes the files that only reads older than `oldest_read` could need.
    pub fn release(&self, oldest_read: SeqNo) -> Result<(), Damage> {
        if self.tree.version_free_list_len() == 0 {
            return Ok(());
        }
        self.checked(self.tree.get_version_history_lock().maintenance(&self.path, oldest_read))
    }

    /// The flushes that no compaction has merged yet. Every scan looks into each.
    pub fn runs(&self) -> usize {
        self.tree.l0_run_count()
    }

    /// When each table file was written, by the machine's own clock. The file itself says.
    pub fn written_at(&self) -> Vec<Timestamp> {
        let version = self.tree.current_version();
        let nanos = version.iter_tables().map(|table| *table.metadata.created_at);
        nanos.map(|nanos| Timestamp((nanos / 1_000) as i64)).collect()
    }

    /// Deletions, and all entries, as the files hold them.
    pub fn deletions_and_entries(&self) -> (u64, u64) {
        (self.tree.tombstone_count(), self.tree.approximate_len() as u64)
    }

    /// Holds the lock that a flush or a compaction has while it syncs.
    #[cfg(test)]
    pub fn hold_manifest(&self) -> impl Sized {
        self.tree.get_version_history_lock()
    }

    /// No flush can finish until this is dropped.
    #[cfg(test)]
    pub fn hold_flushes(&self) -> impl Sized {
        self.tree.get_flush_lock()
    }
}

impl Ingestion<'_> {
    pub fn write(&mut self, key: &Blob, value: Option<&Blob>) -> Result<(), Damage> {
        self.1.checked(match value {
            Some(value) => self.0.write(key.clone(), value.clone()),
            None => self.0.write_tombstone(key.clone()),
        })
    }

    pub fn finish(self) -> Result<(), Damage> {
        self.1.checked(self.0.finish())
    }
}

fn damage(path: &Path, cause: lsm_tree::Error) -> Damage {
    Damage::Storage(match cause {
        lsm_tree::Error::Io(cause) => format!("{}: {cause}", path.display()),
        cause => format!("{} is damaged: {cause}", path.display()),
    })
}
