//! What a snapshot holds: the rows of a view, in key order.
//!
//! The facts that the other datacenter has not confirmed go along, as rows of their own. The new
//! replica has no log to ship them from, and its election should not cost a reseed.

use kidoku_model::tables::{self, Blob, Class, Order, Row, Table};
use kidoku_model::{Damage, Origin, Tables};

use crate::raft::applied_log::AppliedLog;
use crate::store::{ShardFolder, Tree, View};

pub enum Rows {
    Local(View),
    /// Received, and on disk beside the tree that they will replace.
    Staged(Tree),
}

impl Rows {
    /// Tables that hold just `rows`, which come in key order.
    pub fn of(folder: &ShardFolder, rows: impl Iterator<Item = Row>) -> Result<Self, Damage> {
        stage(folder, rows.map(Ok)).map(Self::Staged)
    }

    pub fn into_tree(self, folder: &ShardFolder) -> Result<Tree, Damage> {
        match self {
            Self::Staged(tree) => Ok(tree),
            Self::Local(view) => stage(folder, rows_after(&view, std::iter::empty(), &[])),
        }
    }
}

/// Writes rows, which come in key order, to a new tree.
pub(super) fn stage(
    folder: &ShardFolder,
    rows: impl Iterator<Item = Result<Row, Damage>>,
) -> Result<Tree, Damage> {
    let tree = folder.new_tree()?;
    let mut ingestion = tree.ingestion()?;
    for row in rows {
        let (key, value) = row?;
        ingestion.write(&key, Some(&value))?;
    }
    ingestion.finish()?;
    Ok(tree)
}

/// Every row with a key above `last_key`, but with `tail` in place of the view's own [`Table::Tail`].
pub(super) fn rows_after<'a>(
    view: &'a View,
    tail: impl Iterator<Item = Result<Row, Damage>> + 'a,
    last_key: &'a [u8],
) -> impl Iterator<Item = Result<Row, Damage>> {
    let (mut tail, first) = (Some(tail), Blob::from([last_key, &[0]].concat()));
    let rows = Table::ALL.iter().flat_map(move |&table| -> tables::Rows<'a> {
        let keys = table.key().all();
        match (table, table.class()) {
            _ if keys.end <= first => Box::new(std::iter::empty()),
            (Table::Tail, _) => Box::new(tail.take().into_iter().flatten()),
            (Table::Applied, _) => Box::new(std::iter::once(Ok(view.applied().row()))),
            (_, Class::Private) => Box::new(std::iter::empty()),
            (_, Class::Replicated(_) | Class::Derived | Class::Local) => {
                view.scan(keys.start.max(first.clone())..keys.end, Order::Ascending)
            }
        }
    });
    rows.skip_while(move |row| row.as_ref().is_ok_and(|(key, _)| key[..] <= *last_key))
}

pub(super) fn unshipped<'a>(
    applied: AppliedLog<'a>,
    origin: Origin,
) -> impl Iterator<Item = Result<Row, Damage>> {
    let (mut sent, own) = (applied.view.state().link.confirmed, applied.view.state().held[origin]);
    std::iter::from_fn(move || {
        let frame = (sent < own).then(|| applied.frame_after(origin, sent))?.transpose()?;
        sent = frame.as_ref().map_or(own, |frame| frame.through);
        Some(frame.map(|frame| frame.into_tail_row()))
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::store::Store;

    #[test]
    fn a_snapshot_holds_every_table_and_a_tail_of_its_own_and_goes_on_after_any_key() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 16));
        let store = Store::open(Tree::open(folder.path().to_owned(), cache).unwrap()).unwrap();
        let (tail, applied) = (Table::Tail as u8, Table::Applied as u8);
        let row = |table, number| (Blob::from([table, number]), Blob::from([0]));
        let tables = Table::ALL.iter().map(|table| *table as u8);
        let rows = tables.clone().filter(|table| *table != applied).map(|table| row(table, 0));
        let writes = rows.map(|(key, value)| (key, Some(value))).collect();
        store.commit(Default::default(), Some((writes, Default::default())));
        let view = store.view();
        let keys_after = |key: &[u8]| -> Vec<_> {
            let rows = rows_after(&view, [Ok(row(tail, 9))].into_iter(), key);
            rows.map(|row| row.unwrap().0.to_vec()).collect()
        };
        let keys = keys_after(&[]);
        let expected = tables.map(|table| match table {
            _ if table == tail => vec![tail, 9],
            _ if table == applied => vec![applied],
            _ => vec![table, 0],
        });
        assert_eq!(keys, expected.collect::<Vec<_>>());
        for (sent, key) in (1..).zip(&keys) {
            assert_eq!(keys_after(key), keys[sent..]);
        }
    }
}
