use super::*;

/// Short keys, keys that differ only by a trailing zero, and keys with a long common start.
fn keys(table: u8) -> Vec<Blob> {
    let tails = [vec![], vec![0], vec![1; 40], [vec![1; 40], vec![2]].concat(), vec![255]];
    tails.iter().map(|tail| Blob::fused(&[table], tail)).collect()
}

#[test]
fn rows_of_any_table_number_are_scanned_and_flushed_in_key_order() {
    let (memtable, tables) = (Memtable::default(), 0..u8::MAX);
    let all: Vec<_> = tables.clone().flat_map(keys).collect();
    memtable.commit(1, all.iter().map(|key| (key.clone(), None)).collect(), &[]);
    for (table, order) in tables.flat_map(|t| [(t, Order::Ascending), (t, Order::Descending)]) {
        let keys = keys(table);
        let scan = |range| memtable.scan(range, order, 1).map(|(key, _)| key);
        let whole = scan(Blob::from([table])..Blob::from([table + 1]));
        assert!(whole.eq(order.of(keys.iter().cloned())), "table {table}");
        let part = scan(keys[1].clone()..keys[3].clone());
        assert!(part.eq(order.of(keys[1..3].iter().cloned())), "table {table}");
    }
    let mut flushed = Vec::new();
    let visited = memtable.for_each(|key, _| {
        flushed.push(key.clone());
        Ok::<_, ()>(())
    });
    assert_eq!((visited, flushed), (Ok(()), all));
}

#[test]
fn a_view_sees_all_its_rows_while_their_leaves_are_split() {
    let (memtable, key) = (Memtable::default(), |n: u16| Blob::fused(&[1], &n.to_be_bytes()));
    let old: Vec<_> = (0..40).map(|n| key(n * 500)).collect();
    memtable.commit(1, old.iter().map(|key| (key.clone(), None)).collect(), &[]);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for batch in 2..500 {
                let writes = (0..40).map(|n| (key(n * 500 + batch), None)).collect();
                memtable.commit(batch.into(), writes, &[1]);
            }
        });
        let mut is_written = false;
        while !is_written {
            is_written = writer.is_finished();
            for order in [Order::Ascending, Order::Descending] {
                let rows = memtable.scan(key(0)..key(u16::MAX), order, 1).map(|(key, _)| key);
                assert!(rows.eq(order.of(old.iter().cloned())));
            }
            assert!(old.iter().all(|key| memtable.get(key, 1) == Some(None)));
        }
    });
}

#[test]
fn a_rewritten_row_keeps_only_the_versions_that_are_read() {
    let (memtable, key) = (Memtable::default(), Blob::from([1, 1]));
    let value = |batch: u64| Some(Blob::from(batch.to_be_bytes()));
    let bytes_after = |batch| {
        memtable.commit(batch, vec![(key.clone(), value(batch))], &[1, batch - 1]);
        memtable.bytes()
    };
    let bytes: Vec<_> = (1..=100).map(bytes_after).collect();
    assert!(bytes[1] < bytes[2] && bytes[2] == bytes[99]);
    let read = [0, 1, 99, 100].map(|batch| memtable.get(&key, batch));
    assert_eq!(read, [None, Some(value(1)), Some(value(99)), Some(value(100))]);
}

/// A key of a single-delete table.
fn indexed(number: u32) -> Blob {
    Blob::fused(&[Table::InboxOrder as u8], &number.to_be_bytes())
}

fn put(number: u32) -> (Blob, Option<Blob>) {
    (indexed(number), Some(Blob::from([7])))
}

fn delete(number: u32) -> (Blob, Option<Blob>) {
    (indexed(number), None)
}

/// What a scan of the whole table crosses, tombstones too.
fn walked(memtable: &Memtable, batch: u64) -> Writes {
    memtable.scan(indexed(0)..indexed(u32::MAX), Order::Ascending, batch).collect()
}

fn leaves(memtable: &Memtable) -> usize {
    memtable.leaves_of(&indexed(0)).unwrap().all().len()
}

fn flushed(memtable: &Memtable) -> Writes {
    let mut rows = Vec::new();
    let visited = memtable.for_each(|key, value| {
        rows.push((key.clone(), value.cloned()));
        Ok::<_, ()>(())
    });
    visited.map(|()| rows).unwrap()
}

#[test]
fn a_row_that_keeps_moving_leaves_no_trail_even_under_an_old_view() {
    let memtable = Memtable::default();
    memtable.commit(1, vec![put(0), put(1)], &[0]);
    let bytes_after = |number: u32| {
        let batch = u64::from(number);
        memtable.commit(batch, vec![delete(number - 1), put(number)], &[1, batch - 1]);
        memtable.bytes()
    };
    let bytes: Vec<_> = (2..=5_000).map(bytes_after).collect();
    assert_eq!(bytes[2], bytes[4_998]);
    assert_eq!(walked(&memtable, 5_000), [put(0), delete(1), delete(4_999), put(5_000)]);
    assert_eq!(walked(&memtable, 1), [put(0), put(1)]);
    assert_eq!(flushed(&memtable), [put(0), put(5_000)]);
}

#[test]
fn rows_that_a_view_kept_go_in_steps_once_it_is_closed_and_take_their_leaves_along() {
    let memtable = Memtable::default();
    memtable.commit(1, (0..5_000).map(put).collect(), &[0]);
    memtable.commit(2, (0..5_000).map(delete).collect(), &[1]);
    assert!(!memtable.sweep(&[1, 2]));
    assert_eq!(walked(&memtable, 1), (0..5_000).map(put).collect::<Vec<_>>());
    assert!(memtable.sweep(&[2]));
    assert_eq!(walked(&memtable, 2).len(), 5_000 - SWEEP_STEP);
    while memtable.sweep(&[2]) {}
    assert_eq!((walked(&memtable, 2), memtable.bytes(), leaves(&memtable)), (vec![], 0, 1));
}

#[test]
fn the_few_rows_that_outlive_their_neighbours_share_leaves() {
    let (memtable, mut random) = (Memtable::default(), fastrand::Rng::with_seed(1));
    memtable.commit(1, (0..8_000).map(put).collect(), &[0]);
    let mut doomed: Vec<_> = (0..8_000).filter(|number| number % 16 != 0).collect();
    random.shuffle(&mut doomed);
    for (batch, numbers) in (2..).zip(doomed.chunks(75)) {
        memtable.commit(batch, numbers.iter().copied().map(delete).collect(), &[batch - 1]);
    }
    while memtable.sweep(&[101]) {}
    assert_eq!(walked(&memtable, 101), (0..8_000).step_by(16).map(put).collect::<Vec<_>>());
    assert!(leaves(&memtable) <= 500 / 10, "{} leaves", leaves(&memtable));
}

#[test]
fn a_tombstone_stays_wherever_an_older_layer_may_hold_its_row() {
    let ordinary = Blob::from([Table::Message as u8, 1]);
    let memtable = Memtable::default();
    memtable.commit(1, vec![delete(1)], &[0]);
    memtable.commit(2, vec![put(1), (ordinary.clone(), Some(Blob::from([7])))], &[1]);
    memtable.commit(3, vec![delete(1), (ordinary.clone(), None)], &[2]);
    memtable.sweep(&[3]);
    assert_eq!(walked(&memtable, 3), [delete(1)]);
    assert_eq!(flushed(&memtable), [(ordinary, None), delete(1)]);
}

#[test]
fn a_cancelled_row_that_is_put_again_is_not_swept() {
    let memtable = Memtable::default();
    for (batch, write) in (1..).zip([put(1), delete(1), put(1)]) {
        memtable.commit(batch, vec![write], &[1, batch - 1]);
    }
    memtable.sweep(&[3]);
    assert_eq!(walked(&memtable, 3), [put(1)]);
    memtable.commit(4, vec![delete(1)], &[3]);
    memtable.sweep(&[4]);
    assert_eq!((walked(&memtable, 4), memtable.bytes()), (vec![], 0));
}

#[test]
fn a_view_sees_all_its_rows_while_their_leaves_are_merged() {
    let memtable = Memtable::default();
    let old: Vec<_> = (0..20).map(|n| put(n * 20)).collect();
    memtable.commit(1, old.clone(), &[0]);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for batch in 2..200 {
                let write = if batch % 2 == 0 { put } else { delete };
                let writes = (0..400).filter(|number| number % 20 != 0).map(write).collect();
                memtable.commit(batch, writes, &[1, batch - 1]);
                while memtable.sweep(&[1, batch]) {}
            }
        });
        let mut is_written = false;
        while !is_written {
            is_written = writer.is_finished();
            for order in [Order::Ascending, Order::Descending] {
                let rows = memtable.scan(indexed(0)..indexed(400), order, 1);
                assert!(rows.eq(order.of(old.iter().cloned())));
            }
            assert!(old.iter().all(|(key, value)| memtable.get(key, 1).as_ref() == Some(value)));
        }
    });
    assert!(leaves(&memtable) <= 2);
}

#[test]
fn keys_sort_as_their_bytes_whether_they_end_within_the_prefix_or_past_it() {
    let key = |(length, last)| Blob::fused(&vec![0; length], &[last]);
    let shapes = [0, 30, 31, 32, 33, 40].into_iter().flat_map(|length| [(length, 0), (length, 1)]);
    let keys = Vec::from_iter(shapes.map(key));
    for (a, b) in keys.iter().flat_map(|a| keys.iter().map(move |b| (a, b))) {
        assert_eq!(SortKey::from(a.clone()).cmp(&b.clone().into()), a[..].cmp(&b[..]));
    }
}
