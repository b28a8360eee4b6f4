//! The store against a plain map, through flushes, compactions and restarts.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::FutureExt;
use kidoku_model::Tables;
use kidoku_model::tables::{Blob, Order, Table};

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
    let writes: BTreeMap<_, _> = (0..8).map(write).collect();
    let log_id = Some(openraft::testing::log_id::<Types>(1, 1, index));
    let outcome = (writes.into_iter().collect(), Default::default());
    store.commit(Applied { log_id, ..Applied::default() }, Some(outcome));
}

fn assert_shows(view: &View, model: &Model, random: &mut Rng) {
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
            let compaction = scope.spawn(move || store.compact(EXTENTS[round % 5]).unwrap());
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
        let writes = (0..60).map(|number| (key(number), Some(value(index)))).collect();
        let log_id = Some(openraft::testing::log_id::<Types>(1, 1, index));
        store.commit(Applied { log_id, ..Applied::default() }, Some((writes, Default::default())));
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
