//! openraft's own conformance suite, on the real WAL and tables.

use std::sync::Arc;

use openraft::StorageError;
use openraft::testing::log::{StoreBuilder, Suite};
use tempfile::TempDir;

use super::log::{Log, WalIndex};
use super::machine::Machine;
use crate::halt::Halt;
use crate::raft_types::Types;
use crate::store::{ShardFolder, Store};
use crate::wal::{RealDisk, Wal};

struct OnDisk;

impl StoreBuilder<Types, Log, Machine, TempDir> for OnDisk {
    async fn build(&self) -> Result<(TempDir, Log, Machine), StorageError<Types>> {
        let root = tempfile::tempdir().unwrap();
        let disk = Arc::new(RealDisk(root.path().to_owned()));
        let wal = Wal::open(disk, 4096, |_, _, _| Ok(()), |error| panic!("{error}")).unwrap();
        let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 20));
        let (folder, tree) = ShardFolder::open(root.path().join("shard"), cache).unwrap();
        let log = Log::new(folder.replica, Arc::new(wal), WalIndex::default(), Halt::default());
        let machine =
            Machine::new(Store::open(tree).unwrap(), folder, Halt::default(), Arc::default());
        Ok((root, log, machine))
    }
}

#[tokio::test]
async fn log_and_state_machine_keep_openrafts_contract() {
    Suite::test_all(OnDisk).await.unwrap();
}
