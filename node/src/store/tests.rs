//! The store against a plain map, through flushes, compactions and restarts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::FutureExt;
use kidoku_model::Tables;
use kidoku_model::tables::{Blob, Order, Table, Writes};

use super::Compaction::{self, Due, Early, Everything};
use super::applied::Applied;
use super::versions::MOST_RUNS;
use super::{Store, Tree, View};
use crate::raft_types::Types;

type Model = BTreeMap<Blob, Blob>;

const EXTENTS: [Compaction; 5] = [Everything, Due, Due, Early, Due];

fn key(number: u8) -> Blob {
    Blob::from([Table::Tail as u8, number])
}

/// A single-delete table.
const INDEX: u8 = Table::InboxOrder as u8;

fn indexed(number: u8) -> Blob {
    Blob::from([INDEX, number])
}

fn open(path: &Path) -> Store {
    let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 16));
    Store::open(Tree::open(path.to_owned(), cache).unwrap()).unwrap()
}

fn commit(store: &Store, model: &mut Model, random: &mut Rng) {
    let index = store.view().index() + 1;
    let write = |_| {
        let key = key(random.u8(..60));
        let value = (random.u8(..4) > 0).then(|| Blob::from(index.to_be_bytes()));
        match &value {
            Some(value) => model.insert(key.clone(), value.clone()),
            None => model.remove(&key),
        };
        (key, value)
    };
    let mut writes: BTreeMap<_, _> = (0..8).map(write).collect();
    // A single-delete row is put when absent and deleted when present.
    let toggled: BTreeSet<_> = (0..random.u8(..60)).map(|_| indexed(random.u8(..60))).collect();
    for key in toggled {
        let value = model.remove(&key).is_none().then(|| Blob::from(index.to_be_bytes()));
        model.extend(value.clone().map(|value| (key.clone(), value)));
        writes.insert(key, value);
    }
    commit_next(store, writes.into_iter().collect());
}

fn commit_next(store: &Store, writes: Writes) {
    let log_id = Some(openraft::testing::log_id::<Types>(1, 1, store.view().index() + 1));
    store.commit(Applied { log_id, ..Applied::default() }, Some((writes, Default::default())));
}

fn assert_shows(view: &View, model: &Model, random: &mut Rng) {
    let key = if random.bool() { key } else { indexed };
    let (probe, range) = (key(random.u8(..60)), key(random.u8(..20))..key(random.u8(20..70)));
    assert_eq!(view.get(&probe).unwrap().as_ref(), model.get(&probe));
    for order in [Order::Ascending, Order::Descending] {
        let found: Vec<_> = view.scan(range.clone(), order).map(Result::unwrap).collect();
        let rows = model.range(range.clone()).map(|(key, value)| (key.clone(), value.clone()));
        assert_eq!(found, order.of(rows).collect::<Vec<_>>());
    }
}

#[test]
fn every_view_shows_its_own_batch_through_flushes_compactions_and_restarts() {
    for seed in 0..4 {
        println!("seed {seed}");
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let mut store = open(folder.path());
        let (mut model, mut flushed, mut views) = (Model::new(), (0, Model::new()), Vec::new());
        for _ in 0..300 {
            match random.u8(..40) {
                0 => {
                    views.clear();
                    drop(store);
                    (store, model) = (open(folder.path()), flushed.1.clone());
                    assert_eq!(store.view().index(), flushed.0);
                }
                1..=4 => {
                    store.flush().unwrap();
                    flushed = (store.view().index(), model.clone());
                }
                5..=8 => drop(store.compact(EXTENTS[random.usize(..5)]).unwrap()),
                9..=12 => views.push((store.view(), model.clone())),
                13..=15 if !views.is_empty() => drop(views.remove(random.usize(..views.len()))),
                16..=18 => store.sweep(),
                _ => commit(&store, &mut model, &mut random),
            }
            assert_shows(&store.view(), &model, &mut random);
            views.iter().for_each(|(view, model)| assert_shows(view, model, &mut random));
        }
    }
}

#[test]
fn flushes_and_compactions_on_other_threads_change_no_view() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let (store, mut model) = (open(folder.path()), Model::new());
    std::thread::scope(|scope| {
        for round in 0..30 {
            let (store, earlier) = (&store, (store.view(), model.clone()));
            let flush = scope.spawn(|| store.flush().unwrap());
            let compaction = scope.spawn(move || {
                store.sweep();
                store.compact(EXTENTS[round % 5]).unwrap()
            });
            while !(flush.is_finished() && compaction.is_finished()) {
                commit(store, &mut model, &mut random);
                assert_shows(&store.view(), &model, &mut random);
                assert_shows(&earlier.0, &earlier.1, &mut random);
            }
        }
    });
}

#[test]
fn an_early_compaction_merges_the_flushes_that_a_due_one_leaves() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let (store, mut model) = (open(folder.path()), Model::new());
    for _ in 0..2 {
        commit(&store, &mut model, &mut random);
        store.flush().unwrap();
    }
    let runs_after = |extent| {
        while store.compact(extent).unwrap() {}
        store.tree().runs()
    };
    assert_eq!([Due, Early].map(runs_after), [2, 0]);
    assert_shows(&store.view(), &model, &mut random);
}

#[test]
fn a_shard_whose_compaction_is_held_up_makes_only_its_own_writes_wait() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let (store, mut model) = (open(folder.path()), Model::new());
    let takes_writes = || store.run_budget.wait_for_space().now_or_never().is_some();
    let long_compaction = store.compacting.lock();
    for _ in 0..MOST_RUNS {
        assert!(takes_writes());
        commit(&store, &mut model, &mut random);
        // The node has one flusher and one compactor: were either to wait here, all shards would.
        store.flush().unwrap();
        assert!(!store.compact(Due).unwrap());
    }
    assert_eq!((takes_writes(), store.memtable_bytes()), (false, 0));
    drop(long_compaction);
    assert!(store.compact(Due).unwrap() && takes_writes());
}

#[test]
fn a_flush_keeps_the_tables_on_both_sides_of_the_applied_row() {
    let folder = tempfile::tempdir().unwrap();
    let keys = [key(0), Blob::from([Table::Applied as u8 + 1, 0])];
    let writes = keys.iter().map(|key| (key.clone(), Some(key.clone()))).collect();
    let log_id = Some(openraft::testing::log_id::<Types>(1, 1, 7));
    let store = open(folder.path());
    store.commit(Applied { log_id, ..Applied::default() }, Some((writes, Default::default())));
    store.flush().unwrap();
    drop(store);
    let view = open(folder.path()).view();
    assert_eq!(view.index(), 7);
    assert_eq!(keys.clone().map(|key| view.get(&key).unwrap().unwrap()), keys);
}

#[test]
fn a_view_taken_during_a_commit_shows_whole_batches() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let value = |index: u64| Blob::from(index.to_be_bytes());
    let commit = |index| {
        commit_next(&store, (0..60).map(|number| (key(number), Some(value(index)))).collect());
    };
    commit(1);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (2..500).for_each(commit));
        while !writer.is_finished() {
            let view = store.view();
            let values = view.scan(key(0)..key(60), Order::Ascending).map(|row| row.unwrap().1);
            assert_eq!(values.collect::<Vec<_>>(), vec![value(view.index()); 60]);
        }
    });
}

#[test]
fn a_flush_that_hangs_shows_how_long_it_has_waited_and_holds_up_no_read() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(0));
    let (store, mut model) = (open(folder.path()), Model::new());
    commit(&store, &mut model, &mut random);
    let (tree, minute) = (store.tree(), Duration::from_secs(60));
    let wait_in_a_minute = || store.flush_wait(Instant::now() + minute);
    assert_eq!(wait_in_a_minute(), Duration::ZERO);
    std::thread::scope(|scope| {
        let _hung = tree.hold_flushes();
        let flush = scope.spawn(|| store.flush().unwrap());
        while wait_in_a_minute() < minute {
            assert!(!flush.is_finished());
            std::thread::yield_now();
        }
        assert_shows(&store.view(), &model, &mut random);
    });
    assert_eq!(wait_in_a_minute(), Duration::ZERO);
}

#[test]
fn rows_are_read_and_committed_while_a_compaction_syncs() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(0));
    let (store, mut model) = (open(folder.path()), Model::new());
    commit(&store, &mut model, &mut random);
    store.flush().unwrap();
    let (tree, (done, finished)) = (store.tree(), std::sync::mpsc::sync_channel(1));
    std::thread::scope(|scope| {
        let _syncing = tree.hold_manifest();
        scope.spawn(|| {
            commit(&store, &mut model, &mut random);
            assert_shows(&store.view(), &model, &mut random);
            done.send(store.table_bytes()).unwrap();
        });
        assert!(finished.recv_timeout(Duration::from_secs(30)).unwrap() > 0);
    });
}

#[test]
fn an_index_that_is_reordered_gathers_one_tombstone_for_each_flush_and_none_for_each_move() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let place = |turn: u16| Blob::fused(&[INDEX], &turn.to_be_bytes());
    let put = |turn| (place(turn), Some(Blob::from([])));
    commit_next(&store, vec![put(0), put(1)]);
    let backup = store.view();
    for turn in 2..3_500 {
        commit_next(&store, vec![(place(turn - 1), None), put(turn)]);
        if turn % 1_000 == 0 {
            store.flush().unwrap();
        }
    }
    store.sweep();
    let (view, all) = (store.view(), || place(0)..place(u16::MAX));
    let in_memory = view.0.active.scan(all(), Order::Ascending, view.0.batch);
    assert_eq!(in_memory.collect::<Vec<_>>(), [(place(3_000), None), put(3_499)]);
    // Each flush wrote its `Applied` row, the moving row, and a tombstone or the row that stays.
    assert_eq!(store.tree().deletions_and_entries(), (2, 9));
    let keys = |view: &View| -> Vec<_> {
        view.scan(all(), Order::Ascending).map(|row| row.unwrap().0).collect()
    };
    assert_eq!([keys(&backup), keys(&view)], [[place(0), place(1)], [place(0), place(3_499)]]);
}

#[test]
fn a_sweep_frees_what_a_closed_view_had_kept_without_another_write() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    let keys = || (0..3_000_u16).map(|number| Blob::fused(&[INDEX], &number.to_be_bytes()));
    commit_next(&store, keys().map(|key| (key, Some(Blob::from([])))).collect());
    let backup = store.view();
    commit_next(&store, keys().map(|key| (key, None)).collect());
    store.sweep();
    assert!(keys().all(|key| backup.get(&key).unwrap().is_some()));
    drop(backup);
    store.sweep();
    assert_eq!(store.memtable_bytes(), 0);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "put twice"]
fn a_debug_build_catches_a_put_of_a_single_delete_row_that_exists() {
    let folder = tempfile::tempdir().unwrap();
    let store = open(folder.path());
    (0..2).for_each(|_| commit_next(&store, vec![(indexed(1), Some(Blob::from([])))]));
}
