//! Raft's calls between the nodes of one datacenter, and the probe by which they find each other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kidoku_model::{Origin, ShardId};
use kidoku_net::{Caller, Callers, Endpoint};
use openraft::Instant as _;
use openraft::async_runtime::WatchReceiver;
use openraft::errors::{RPCError, ReplicationClosed, StreamingError, Unreachable};
use openraft::network::{RPCOption, RaftNetworkFactory, RaftNetworkV2};
use openraft::raft::{
    AppendEntriesRequest, AppendResult, SnapshotResponse, StreamAppendError, StreamAppendResult,
    TransferLeaderRequest, TransferLeaderResponse, VoteRequest, VoteResponse,
};
use openraft::type_config::alias::{SnapshotOf, WatchReceiverOf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::bulk::{Bulk, LARGE_APPEND, LARGE_APPEND_TIMEOUT, Turns};
use super::history::History;
use super::log::Log;
use super::promise::StartingPromise;
use super::snapshot::{Header, Outgoing, Rows};
use super::wire::{decode, encode};
use crate::fitness::Health;
use crate::halt::Halt;
use crate::raft_types::{Batch, Metrics, RaftNode, ReplicaId, Types, Vote};
use crate::uptime::Uptime;

/// For heartbeats and small appends. openraft never gives up on a call itself, and sends a follower
/// no heartbeat until the last has returned, so every call needs a limit of ours.
const APPEND_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub enum Message {
    Probe,
    /// About the whole node, so any of its replicas can answer.
    Health,
    /// Likewise: which of the shards that it holds have any of this one's slots.
    Overlapping(ShardId),
    /// Write the memtable out.
    Flush,
    /// With whether the leader is warm; see `Group::is_warm`.
    Append(ReplicaId, AppendEntriesRequest<Types>, bool),
    Vote(ReplicaId, VoteRequest<Types>),
    PreVote(ReplicaId, VoteRequest<Types>),
    Transfer(ReplicaId, TransferLeaderRequest<Types>),
}

/// What a node says of its replica of a shard.
#[derive(Serialize, Deserialize)]
pub struct Probe {
    pub id: ReplicaId,
    pub is_blank: bool,
    pub version: String,
    /// From the leader only: every replica that is, or may yet be, in the group.
    pub members: Option<Vec<ReplicaId>>,
}

async fn call<T: DeserializeOwned>(
    node: &Caller,
    shard: ShardId,
    message: &Message,
    limit: Duration,
) -> Result<T, String> {
    let reply = timeout(limit, node.call(&encode(&(shard.number(), message)))).await;
    let reply = reply.map_err(|_| "no answer")?.map_err(|error| error.to_string())?;
    decode::<Result<T, String>>(&reply).map_err(|error| error.to_string())?
}

pub async fn probe(node: &Caller, shard: ShardId, limit: Duration) -> Option<Probe> {
    call(node, shard, &Message::Probe, limit).await.ok()
}

pub async fn ask_health(node: &Caller, limit: Duration) -> Option<Health> {
    call(node, ShardId::WHOLE, &Message::Health, limit).await.ok()
}

pub async fn ask_overlapping(
    node: &Caller,
    shard: ShardId,
    limit: Duration,
) -> Option<Vec<ShardId>> {
    call(node, shard, &Message::Overlapping(shard), limit).await.ok()
}

/// Returns once the node has done so, or has failed to.
pub async fn ask_to_flush(node: &Caller, shard: ShardId, limit: Duration) {
    call::<()>(node, shard, &Message::Flush, limit).await.ok();
}

#[derive(Clone)]
pub struct Network {
    pub endpoint: Endpoint,
    pub callers: Arc<Callers>,
    pub bulk: Arc<Bulk>,
    pub promise: StartingPromise,
    /// This datacenter's origin, if there is another one to ship facts to.
    pub ships: Option<Origin>,
    pub shard: ShardId,
    pub log: Log,
    pub history: History,
    pub halt: Halt,
    pub warm: Arc<AtomicBool>,
    /// Set once Raft runs.
    pub metrics: Arc<OnceLock<WatchReceiverOf<Types, Metrics>>>,
}

impl RaftNetworkFactory<Types> for Network {
    type Network = Client;

    async fn new_client(&mut self, to: ReplicaId, member: &RaftNode) -> Client {
        Client {
            network: self.clone(),
            to,
            node: member.node.clone(),
            caller: self.callers.to(&member.node),
            bulk_caller: self.bulk.callers.to(&member.node),
            turns: self.bulk.turns(&member.node),
        }
    }
}

pub struct Client {
    network: Network,
    to: ReplicaId,
    node: String,
    caller: Arc<Caller>,
    bulk_caller: Arc<Caller>,
    turns: Arc<Turns>,
}

fn unreachable(cause: impl ToString) -> Unreachable<Types> {
    Unreachable::new(&std::io::Error::other(cause.to_string()))
}

impl Client {
    /// Whether the follower has told this leader that it holds the entry before the request's.
    fn has_acknowledged(&self, request: &AppendEntriesRequest<Types>) -> bool {
        let Some(metrics) = self.network.metrics.get() else { return false };
        let metrics = metrics.borrow_watched();
        let matched = metrics.replication.as_ref().and_then(|all| *all.get(&self.to)?);
        metrics.vote == request.vote && request.prev_log_id <= matched
    }

    async fn call<T: DeserializeOwned>(
        &self,
        message: Message,
        limit: Duration,
    ) -> Result<T, RPCError<Types>> {
        let reply = call(&self.caller, self.network.shard, &message, limit).await;
        reply.map_err(|cause| unreachable(cause).into())
    }

    fn check_promise(&self) -> Result<(), Unreachable<Types>> {
        let is_free = self.network.promise.allows_election(Uptime::now());
        is_free.then_some(()).ok_or_else(|| unreachable("this replica has only just started"))
    }
}

impl RaftNetworkV2<Types> for Client {
    type SnapshotData = Rows;

    async fn append_entries(
        &mut self,
        request: AppendEntriesRequest<Types>,
        _: RPCOption,
    ) -> Result<AppendResult<Types>, RPCError<Types>> {
        let was_acknowledged = self.has_acknowledged(&request);
        let batches = request.entries.iter().filter_map(Batch::of);
        let bytes: usize = batches.map(|batch| batch.as_bytes().len()).sum();
        let message = Message::Append(self.to, request, self.network.warm.load(Relaxed));
        let result: StreamAppendResult<Types> = if bytes > LARGE_APPEND {
            let _turn = self.turns.for_append(bytes).await.map_err(unreachable)?;
            let reply = call(&self.bulk_caller, self.network.shard, &message, LARGE_APPEND_TIMEOUT);
            reply.await.map_err(unreachable)?
        } else {
            self.call(message, APPEND_TIMEOUT).await?
        };
        if was_acknowledged && matches!(result, Err(StreamAppendError::Conflict(_))) {
            tracing::warn!(
                shard = %self.network.shard,
                "{} lacks entries that it acknowledged, as an old copy of its folder would; sending them again",
                self.node
            );
        }
        Ok(result.map_err(Into::into))
    }

    async fn vote(
        &mut self,
        request: VoteRequest<Types>,
        option: RPCOption,
    ) -> Result<VoteResponse<Types>, RPCError<Types>> {
        self.check_promise()?;
        self.call(Message::Vote(self.to, request), option.hard_ttl()).await
    }

    async fn pre_vote(
        &mut self,
        request: VoteRequest<Types>,
        option: RPCOption,
    ) -> Result<VoteResponse<Types>, RPCError<Types>> {
        self.check_promise()?;
        self.call(Message::PreVote(self.to, request), option.hard_ttl()).await
    }

    async fn transfer_leader(
        &mut self,
        request: TransferLeaderRequest<Types>,
        option: RPCOption,
    ) -> Result<TransferLeaderResponse<Types>, RPCError<Types>> {
        self.call(Message::Transfer(self.to, request), option.hard_ttl()).await
    }

    async fn full_snapshot(
        &mut self,
        vote: Vote,
        snapshot: SnapshotOf<Types, Rows>,
        cancel: impl Future<Output = ReplicationClosed> + Send + 'static,
        _: RPCOption,
    ) -> Result<SnapshotResponse<Types>, StreamingError<Types>> {
        let Network { endpoint, ships, shard, log, history, halt, .. } = &self.network;
        let Rows::Local(view) = snapshot.snapshot else {
            return Err(unreachable("only a live replica is a source").into());
        };
        let (to, meta, transfer) = (self.to, snapshot.meta, fastrand::u64(..));
        let header = Header { shard: shard.number(), to, vote, meta, transfer, is_resumed: false };
        let send = async {
            let _turn = self.turns.for_snapshot().await?;
            Outgoing { endpoint, node: &self.node, header, view, log, history, ships: *ships, halt }
                .send()
                .await
        };
        tokio::select! {
            closed = cancel => Err(closed.into()),
            sent = send => sent.map_err(|cause| unreachable(cause).into()),
        }
    }
}
