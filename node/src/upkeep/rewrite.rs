//! Rewrites whole trees, one at a time, so that removed text leaves the table files, as do the rows
//! that a split gave to the other half.
//!
//! A rewrite can take minutes, so it has a loop apart from the compactions that other shards need.
//! It is due by the age of a tree's files, which no restart resets.

use std::convert::Infallible;
use std::time::Duration;

use kidoku_model::{Damage, Span, Timestamp};
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::blocking::blocking;
use super::rest::Rest;
use crate::shard::Replicas;
use crate::store::{Compaction, Tree};

const READS_END_IN: Duration = Duration::from_millis(500);
/// Bounds how long removed text can remain in table files.
const OLDEST_FILE: Span = Span::seconds(24 * 3_600);
/// A tree is rewritten at once when it holds this many deletions, and they are a third of it.
const MANY_DELETIONS: u64 = 50_000;

pub async fn run(replicas: &Replicas) -> Result<Infallible, Damage> {
    let mut rest = Rest::new(replicas);
    loop {
        // The clock that dates the files, right or wrong; by any other they might always be old.
        let now = Timestamp(kidoku_net::clock::micros());
        let mut due: Vec<_> = replicas.all().collect();
        let look = move || {
            due.retain(|replica| {
                let tree = replica.data.store().tree();
                tree.has_foreign_rows(replica.shard()) || is_due(&tree, now)
            });
            due
        };
        for replica in spawn_blocking(look).await.unwrap_or_default() {
            // Removals count only once they are in the tree, and the reads from before have ended.
            blocking(&replica.data, |data| data.store().flush()).await?;
            sleep(READS_END_IN).await;
            blocking(&replica.data, |data| data.store().compact(Compaction::Everything)).await?;
        }
        rest.take().await;
    }
}

fn is_due(tree: &Tree, now: Timestamp) -> bool {
    let (deletions, entries) = tree.deletions_and_entries();
    // A file from the future was dated by a wrong clock, and may be of any age.
    let is_old = |written: Timestamp| written.max(now) - written.min(now) > OLDEST_FILE;
    (deletions > MANY_DELETIONS && 3 * deletions > entries)
        || tree.written_at().into_iter().any(is_old)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use kidoku_model::tables::Blob;

    use super::*;

    #[test]
    fn a_rewrite_is_due_a_day_after_the_last_whatever_restarts_came_between() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 16));
        let start = || Tree::open(folder.path().to_owned(), cache.clone()).unwrap();
        let (tree, row) = (start(), Blob::from([1]));
        let mut ingestion = tree.ingestion().unwrap();
        ingestion.write(&row, Some(&row)).unwrap();
        ingestion.finish().unwrap();
        let written = tree.written_at()[0];
        drop(tree);

        let is_due_after =
            |hours: i64| is_due(&start(), Timestamp(written.0 + hours * 3_600_000_000));
        assert_eq!([0, 20, 25, -1, -25].map(is_due_after), [false, false, true, false, true]);
        let tree = start();
        tree.compact(Compaction::Everything, tree.now()).unwrap();
        assert!(tree.written_at().iter().all(|at| *at > written));
    }
}
