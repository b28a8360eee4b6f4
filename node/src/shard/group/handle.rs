//! One replica's running Raft, and what it knows of the others.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kidoku_model::placement::{Holders, Learner};
use kidoku_model::protocol::Failure;
use kidoku_model::{ShardId, ShardState};
use openraft::async_runtime::WatchReceiver;
use openraft::errors::RaftError;
use openraft::type_config::alias::WatchReceiverOf;
use openraft::{ConfigError, Instant as _};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::host::Host;
use crate::raft::config::{STEP_DOWN_AFTER, config};
use crate::raft::history::History;
use crate::raft::log::Log;
use crate::raft::machine::{Machine, Raft};
use crate::raft::network::{self, Network, Probe};
use crate::raft::promise::StartingPromise;
use crate::raft::snapshot::Receiving;
use crate::raft_types::{Metrics, RaftNode, ReplicaId, Types};
use crate::settings::VERSION;
use crate::uptime::Uptime;

pub struct Group {
    /// What it was when it got its number. Splits may have narrowed it since.
    pub born: ShardId,
    /// Of this replica.
    pub id: ReplicaId,
    pub(super) host: Arc<Host>,
    /// Private to this folder, so that nothing outside proposes without a lease.
    pub(super) raft: Raft,
    pub(super) log: Log,
    pub(super) snapshots: Receiving,
    metrics: WatchReceiverOf<Types, Metrics>,
    /// As of the last applied entry.
    state: watch::Receiver<ShardState>,
    promise: StartingPromise,
    /// The last term in which this replica began to hand over.
    pub(super) released_term: AtomicU64,
    warm: Arc<AtomicBool>,
    /// When a leader last spoke to this replica.
    heard: Mutex<Option<Uptime>>,
}

impl Group {
    /// A replica that `has_history` may have backed a lease before this start.
    pub async fn start(
        host: Arc<Host>,
        born: ShardId,
        id: ReplicaId,
        (log, history): (Log, History),
        machine: Machine,
        has_history: bool,
    ) -> Result<Self, RaftError<Types, ConfigError>> {
        let (policy, warm) = (&host.settings.policy, Arc::<AtomicBool>::default());
        let promise = StartingPromise::new(!has_history, Uptime::now());
        let network_metrics = Arc::<OnceLock<_>>::default();
        let network = Network {
            endpoint: host.endpoint.clone(),
            callers: host.raft_callers.clone(),
            bulk: host.raft_bulk.clone(),
            promise,
            ships: policy.paired.then_some(policy.origin),
            shard: born,
            log: log.clone(),
            history,
            halt: host.halt.clone(),
            warm: warm.clone(),
            metrics: network_metrics.clone(),
        };
        let state = machine.0.progress.subscribe();
        let raft = Raft::new(id, config(), network, log.clone(), machine).await?;
        network_metrics.get_or_init(|| raft.metrics());
        let (metrics, released_term, heard) = (raft.metrics(), 0.into(), Mutex::default());
        Ok(Self {
            born,
            id,
            host,
            raft,
            log,
            snapshots: Receiving::default(),
            metrics,
            state,
            promise,
            released_term,
            warm,
            heard,
        })
    }

    /// As of the last applied entry.
    pub fn shard(&self) -> ShardId {
        self.state.borrow().lineage.half.unwrap_or(self.born)
    }

    pub async fn stop(&self) {
        self.raft.shutdown().await.ok();
    }

    pub(super) fn metrics<T>(&self, read: impl FnOnce(&Metrics) -> T) -> T {
        read(&self.metrics.borrow_watched())
    }

    /// Whether Raft has this replica as leader. Only a lease says that it still is.
    pub fn is_elected(&self) -> bool {
        self.metrics(|metrics| metrics.state.is_leader())
    }

    /// Returns once Raft has been asked to. It ignores that unless it leads.
    pub async fn send_heartbeat(&self) {
        self.raft.trigger().heartbeat().await.ok();
    }

    pub fn is_voter(&self) -> bool {
        self.metrics(|metrics| metrics.membership_config.voter_ids().any(|id| id == self.id))
    }

    /// The group as this replica knows it, less its leader; and the term and index of the entry that
    /// made it so. While voters are changing, it has the new ones.
    pub fn holders(&self) -> ([u64; 2], Holders) {
        let stored = self.metrics(|metrics| metrics.membership_config.clone());
        let group = stored.membership();
        let goal = group.get_joint_config().last().cloned().unwrap_or_default();
        let name = |id: &ReplicaId| group.get_node(id).map(|entry| entry.node.clone());
        let learner = |entry: &RaftNode| Learner {
            node: entry.node.clone(),
            replaces: entry.replaces.filter(|old| goal.contains(old)).and_then(|old| name(&old)),
        };
        let holders = Holders {
            leader: None,
            voters: goal.iter().filter_map(name).collect(),
            learners: group
                .non_write_voter_ids()
                .filter_map(|id| group.get_node(&id))
                .map(learner)
                .collect(),
            count: self.state.borrow().replicas,
        };
        (stored.log_id().map(|at| [at.leader_id.term, at.index]).unwrap_or_default(), holders)
    }

    /// Whether this replica has been part of a running group since it started. If not, the start is
    /// *cold*: the whole datacenter may have been put back to an old copy, and only the peer can tell.
    pub fn is_warm(&self) -> bool {
        self.warm.load(Relaxed)
    }

    pub fn set_warm(&self) {
        self.warm.store(true, Relaxed);
    }

    pub(super) fn heard_from_leader(&self, leader_is_warm: bool) {
        *self.heard.lock() = Some(Uptime::now());
        self.warm.fetch_or(leader_is_warm, Relaxed);
    }

    pub fn has_heard_within(&self, time: Duration) -> bool {
        self.heard.lock().is_some_and(|heard| heard.elapsed() < time)
    }

    pub(super) fn may_vote(&self) -> bool {
        self.promise.allows_election(Uptime::now())
    }

    /// The node that leads, as far as this replica knows.
    pub fn leader_node(&self) -> Option<String> {
        self.metrics(|metrics| {
            // A leader whose disk hangs cannot record that it was replaced.
            let is_stale =
                metrics.last_quorum_acked.is_some_and(|at| at.elapsed() > STEP_DOWN_AFTER);
            let leader = metrics.current_leader.filter(|id| *id != self.id || !is_stale)?;
            let leader = metrics.membership_config.membership().get_node(&leader)?;
            Some(leader.node.clone())
        })
    }

    /// Sends a caller to the leader.
    pub fn redirect(&self) -> Failure {
        Failure::Elsewhere(self.leader_node())
    }

    /// Asks a node about its replica of this shard. `None` if it does not answer within `limit`.
    pub async fn probe(&self, node: &str, limit: Duration) -> Option<Probe> {
        if node == self.host.settings.name {
            return Some(self.describe());
        }
        network::probe(&self.host.raft_callers.to(node), self.born, limit).await
    }

    /// This replica's answer to a probe, but for what only a leader adds.
    pub(super) fn describe(&self) -> Probe {
        let (is_blank, version) = (self.log.is_blank(), VERSION.to_owned());
        Probe { id: self.id, is_blank, version, members: None }
    }

    /// Raft purges only what a snapshot covers, and not while a follower is being sent those entries.
    pub async fn purge_log_through(&self, index: u64) {
        let wait = || self.raft.wait(Some(Duration::from_secs(1)));
        self.raft.trigger().snapshot().await.ok();
        wait()
            .metrics(|metrics| metrics.snapshot.is_some_and(|at| at.index >= index), "snapshot")
            .await
            .ok();
        self.raft.trigger().purge_log(index).await.ok();
        wait()
            .metrics(|metrics| metrics.purged.is_some_and(|at| at.index >= index), "purge")
            .await
            .ok();
    }
}
