//! One shard's rows: a memtable over an LSM tree.
//!
//! There is no journal here, since the Raft log is one. Each flush records the log index that it
//! reflects, and after a restart Raft applies the log again from there.
//!
//! Invariants:
//!
//! - A [`View`] shows whole batches, never changes, and delays no write. No flush or compaction delays it.
//! - A flush reaches the tree whole or not at all, together with its `Applied` row.
//!
//! Begin at `versions.rs`, where the [`Store`] commits and flushes, and then `view.rs`.

mod applied;
mod budget;
mod feed;
mod file_set;
mod folder;
mod foreign_rows;
mod memtable;
mod table_reads;
#[cfg(test)]
mod tests;
mod tree;
mod tree_files;
mod versions;
mod view;

pub use applied::Applied;
pub use budget::Budget;
pub use feed::Feed;
pub use folder::ShardFolder;
pub use table_reads::TableReads;
pub use tree::{Compaction, Tree};
pub use versions::Store;
pub use view::View;
