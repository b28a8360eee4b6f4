//! The real WAL and tables under openraft's own conformance suite, and through a snapshot.

use std::path::Path;
use std::sync::Arc;

use kidoku_model::Tables;
use kidoku_model::tables::{Blob, Table};
use openraft::storage::{RaftLogStorage, RaftLogStorageExt, RaftStateMachine};
use openraft::testing::log::{StoreBuilder, Suite};
use openraft::{EntryPayload, StorageError};
use tempfile::TempDir;

use super::log::{Log, WalIndex};
use super::machine::Machine;
use crate::halt::Halt;
use crate::raft_types::{LogEntry, Types};
use crate::store::{Applied, ShardFolder, Store};
use crate::wal::{RealDisk, Tail, Wal};

fn open_machine(path: &Path) -> Machine {
    let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 20));
    let is_new = !path.join("replica.json").exists();
    let path = path.to_owned();
    let opened =
        if is_new { ShardFolder::create(path, 1, cache) } else { ShardFolder::open(path, cache) };
    let (folder, tree) = opened.unwrap();
    Machine::new(
        Store::open(tree).unwrap(),
        folder,
        Halt::default(),
        Arc::default(),
        Arc::default(),
        tokio::sync::mpsc::channel(1).0,
    )
}

struct OnDisk;

impl StoreBuilder<Types, Log, Machine, TempDir> for OnDisk {
    async fn build(&self) -> Result<(TempDir, Log, Machine), StorageError<Types>> {
        let root = tempfile::tempdir().unwrap();
        let disk = Arc::new(RealDisk(root.path().to_owned()));
        let wal = Wal::open(disk, 4096, Tail::Padded, |_, _, _| Ok(()), |error| panic!("{error}"))
            .unwrap();
        let machine = open_machine(&root.path().join("shard"));
        let replica = machine.0.folder.replica;
        let log = Log::new(replica, Arc::new(wal), WalIndex::default(), Halt::default());
        Ok((root, log, machine))
    }
}

#[tokio::test]
async fn log_and_state_machine_keep_openrafts_contract() {
    Suite::test_all(OnDisk).await.unwrap();
}

#[tokio::test]
async fn tables_on_both_sides_of_the_applied_row_survive_a_flush_a_restart_and_a_snapshot() {
    let keys = [Table::Age, Table::HotItem, Table::Backfill].map(|t| Blob::from([t as u8, 7]));
    let assert_whole = |machine: &Machine| {
        let view = machine.0.store.view();
        assert_eq!(view.index(), 5);
        for key in &keys {
            assert_eq!(view.get(key).unwrap().as_ref(), Some(key));
        }
    };
    let [source, target] = [(); 2].map(|()| tempfile::tempdir().unwrap());

    let leader = open_machine(source.path());
    let log_id = Some(openraft::testing::log_id::<Types>(1, 1, 5));
    let writes = keys.iter().map(|key| (key.clone(), Some(key.clone()))).collect();
    let applied = Applied { log_id, ..Applied::default() };
    leader.0.store.commit(applied, Some((writes, Default::default())));
    leader.0.store.flush().unwrap();
    assert_whole(&leader);
    drop(leader);
    let mut leader = open_machine(source.path());
    assert_whole(&leader);

    let snapshot = leader.get_current_snapshot().await.unwrap().unwrap();
    let mut follower = open_machine(target.path());
    follower.install_snapshot(&snapshot.meta, snapshot.snapshot).await.unwrap();
    assert_whole(&follower);
    drop(follower);
    assert_whole(&open_machine(target.path()));
}

#[tokio::test]
async fn carried_entries_outlive_the_segment_that_first_held_them() {
    let root = tempfile::tempdir().unwrap();
    let open = || {
        let (disk, mut index) = (Arc::new(RealDisk(root.path().to_owned())), WalIndex::default());
        let replay = |lsn, _, frame: &[u8]| index.replay(lsn, frame).map_err(|why| why.to_string());
        let wal = Arc::new(Wal::open(disk, 4096, Tail::Padded, replay, drop).unwrap());
        assert!(index.is_whole());
        (Log::new(1, wal.clone(), index, Halt::default()), wal)
    };
    let log_id = |index| openraft::testing::log_id::<Types>(1, 1, index);
    let entry = |index| LogEntry { log_id: log_id(index), payload: EntryPayload::Blank };
    open().0.blocking_append((0..4).map(entry)).await.unwrap();

    let (mut log, wal) = open();
    log.blocking_append([entry(4)]).await.unwrap();
    log.carry_entries_after(1).await.unwrap();
    log.purge(log_id(1)).await.unwrap();
    assert_eq!(log.last_before(wal.oldest_end().unwrap()), None);
    wal.trim_oldest().unwrap();
    log.blocking_append([entry(5)]).await.unwrap();
    drop((log, wal));

    let (log, _) = open();
    let held: Vec<_> = log.held().map(|at| log.entry(at).unwrap().unwrap().log_id).collect();
    assert_eq!(held, [2, 3, 4, 5].map(log_id));
}
