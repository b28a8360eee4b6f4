//! A tree's table files as of one moment, which are read without the tree's lock.
//!
//! lsm-tree's own reads take a lock that every flush and compaction holds while it syncs its last
//! file and the manifest, and deletes old files. Deciding reads tables, so the shard's writes would
//! wait for all of that. These are the same reads, from the point where lsm-tree lets go of the
//! lock. They pass over its memtables, which are never used.

use std::ops::Range;

use kidoku_model::tables::Blob;
use lsm_tree::table::filter::standard_bloom::Builder as Bloom;
use lsm_tree::{AbstractTree, AnyTree, BoxedIterator, InternalValue, SeqNo, SequenceNumberCounter};

// Closures, since lsm-tree does not export the types that they hold.
type Get = dyn Fn(&[u8]) -> lsm_tree::Result<Option<InternalValue>> + Send + Sync;
type Scan = dyn Fn(Range<Blob>) -> BoxedIterator<'static> + Send + Sync;

pub(super) struct FileSet {
    /// Higher in a later set of the same tree.
    pub seqno: SeqNo,
    pub bytes: u64,
    /// The key's newest entry, which may be a deletion.
    pub get: Box<Get>,
    /// Leaves out deleted rows.
    pub scan: Box<Scan>,
}

impl FileSet {
    /// Waits for a flush or a compaction that is just ending.
    pub fn of(tree: &AnyTree, visible: &SequenceNumberCounter) -> Self {
        let (seqno, version, snapshot) = loop {
            let (seqno, version) = (visible.get(), tree.current_version());
            // `visible` rises with each version, under this lock.
            let history = tree.get_version_history_lock();
            if visible.get() == seqno {
                break (seqno, version, history.get_version_for_snapshot(seqno));
            }
        };
        let bytes = version.iter_levels().map(|level| level.size()).sum();
        let get = move |key: &[u8]| {
            let (hash, runs) =
                (Bloom::get_hash(key), version.iter_levels().flat_map(|it| it.iter()));
            let mut tables = runs.filter_map(|run| run.get_for_key(key));
            tables.find_map(|table| table.get(key, seqno, hash).transpose()).transpose()
        };
        let scan = move |range: Range<Blob>| -> BoxedIterator<'static> {
            Box::new(lsm_tree::Tree::create_internal_range(snapshot.clone(), &range, seqno, None))
        };
        Self { seqno, bytes, get: Box::new(get), scan: Box::new(scan) }
    }
}
