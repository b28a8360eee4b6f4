//! What all the replicas on a node share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use kidoku_model::Damage;
use kidoku_model::protocol::Failure;
use kidoku_net::{Callers, Clock, Endpoint, Role};
use kidoku_replication::Peer;
use tokio::sync::Semaphore;

use crate::census::Census;
use crate::fitness::Fitness;
use crate::halt::Halt;
use crate::queries::Queries;
use crate::raft::bulk::Bulk;
use crate::raft::fork::Forks;
use crate::settings::Settings;
use crate::store::{Budget, TableReads};
use crate::wal::Wal;

pub struct Host {
    pub settings: Settings,
    pub endpoint: Endpoint,
    pub clock: Arc<Clock>,
    pub raft_callers: Arc<Callers>,
    pub raft_bulk: Arc<Bulk>,
    pub node_callers: Callers,
    pub witness_callers: Callers,
    /// `None` with one datacenter.
    pub peer: Option<Peer>,
    pub wal: Arc<Wal>,
    pub block_cache: Arc<lsm_tree::Cache>,
    pub memtable_budget: Arc<Budget>,
    pub table_reads: Arc<TableReads>,
    pub halt: Halt,
    pub forks: Forks,
    pub fitness: Fitness,
    pub census: Census,
    /// How many queries the node has taken.
    pub reads: AtomicU64,
    pub queries: Queries,
    /// Bounds the threads that a stalled disk can tie up in any other reading.
    pub readers: Arc<Semaphore>,
    /// Bounds the bytes of large answers that wait to be sent.
    pub unsent_bytes: Arc<Semaphore>,
}

impl Host {
    pub const READERS: usize = 64;
    pub const UNSENT_BYTES: usize = 128 << 20;

    /// The nodes of this datacenter.
    pub fn nodes(&self) -> Vec<String> {
        self.endpoint.directory().names(Role::Node, self.settings.policy.origin as usize)
    }

    /// Whether the datacenter has another node, which might share a shard with this one.
    pub fn has_neighbours(&self) -> bool {
        self.nodes().len() > 1
    }

    /// Runs work that may wait for the disk, away from the threads that serve the network.
    pub async fn read_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Damage> + Send + 'static,
    ) -> Result<T, Failure> {
        let permit = self.readers.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(), permit).0).await;
        done.map_err(|_| Failure::Elsewhere(None))?.map_err(|damage| self.halt.because(damage))
    }
}
