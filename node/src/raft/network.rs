//! Raft's calls between the nodes of one datacenter, and the probe by which they find each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::ShardId;
use kidoku_net::{Caller, Purpose};
use openraft::errors::{RPCError, ReplicationClosed, StreamingError, Unreachable};
use openraft::network::{RPCOption, RaftNetworkFactory, RaftNetworkV2};
use openraft::raft::{
    AppendEntriesRequest, AppendEntriesResponse, SnapshotResponse, TransferLeaderRequest,
    TransferLeaderResponse, VoteRequest, VoteResponse,
};
use openraft::type_config::alias::SnapshotOf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::log::Log;
use super::snapshot::{self, Offer, Rows};
use super::{FOLLOWER_PROMISE, ReplicaId, Seat, Types, Vote, decode, encode};
use crate::host::Host;
use crate::shard::Replica;

/// An append may carry megabytes to a busy disk; a dead follower is noticed by its heartbeats.
const APPEND_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
enum Message {
    Probe,
    /// With whether the leader is warm; see [`Replica::is_warm`].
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
    patience: Duration,
) -> Result<T, String> {
    let reply = timeout(patience, node.call(&encode(&(shard.0, message)))).await;
    let reply = reply.map_err(|_| "no answer")?.map_err(|error| error.to_string())?;
    decode::<Result<T, String>>(&reply).map_err(|damage| damage.to_string())?
}

pub async fn probe(host: &Host, node: &str, shard: ShardId, patience: Duration) -> Option<Probe> {
    call(&host.raft_callers.to(node), shard, &Message::Probe, patience).await.ok()
}

pub async fn answer(request: &[u8], find: impl FnOnce(ShardId) -> Option<Arc<Replica>>) -> Vec<u8> {
    fn reply<T: Serialize>(result: Result<T, impl ToString>) -> Vec<u8> {
        encode(&result.map_err(|error| error.to_string()))
    }
    let refuse = |why: &str| reply(Err::<(), _>(why));
    let Ok((shard, message)) = decode::<(u16, Message)>(request) else {
        return refuse("malformed");
    };
    let Some(replica) = find(ShardId(shard)) else { return refuse("no such shard") };
    // A restart forgets the promise that a leader's lease rests on, so it is kept blindly.
    let may_vote = replica.log.is_blank() || replica.started.elapsed() > FOLLOWER_PROMISE;
    match message {
        Message::Probe => reply(Ok::<_, String>(replica.probe().await)),
        Message::Append(to, request, is_warm) if to == replica.id => {
            let response = replica.raft.append_entries(request).await;
            if response
                .as_ref()
                .is_ok_and(|response| !matches!(response, AppendEntriesResponse::HigherVote(_)))
            {
                replica.heard_from_leader(is_warm);
            }
            reply(response)
        }
        Message::Vote(to, request) if to == replica.id && may_vote => {
            reply(replica.raft.vote(request).await)
        }
        Message::PreVote(to, request) if to == replica.id && may_vote => {
            reply(replica.raft.pre_vote(request).await)
        }
        Message::Transfer(to, request) if to == replica.id => {
            reply(replica.raft.handle_transfer_leader(request).await)
        }
        _ => refuse("that replica is not here, or has only just started"),
    }
}

#[derive(Clone)]
pub struct Network {
    pub host: Arc<Host>,
    pub shard: ShardId,
    pub log: Log,
    pub warm: Arc<AtomicBool>,
}

impl RaftNetworkFactory<Types> for Network {
    type Network = Client;

    async fn new_client(&mut self, to: ReplicaId, seat: &Seat) -> Client {
        let caller = self.host.raft_callers.to(&seat.node);
        Client { network: self.clone(), to, node: seat.node.clone(), caller }
    }
}

pub struct Client {
    network: Network,
    to: ReplicaId,
    node: String,
    caller: Arc<Caller>,
}

fn unreachable(cause: impl ToString) -> Unreachable<Types> {
    Unreachable::new(&std::io::Error::other(cause.to_string()))
}

impl Client {
    async fn call<T: DeserializeOwned>(
        &self,
        message: Message,
        patience: Duration,
    ) -> Result<T, RPCError<Types>> {
        let reply = call(&self.caller, self.network.shard, &message, patience).await;
        reply.map_err(|cause| unreachable(cause).into())
    }
}

impl RaftNetworkV2<Types> for Client {
    type SnapshotData = Rows;

    async fn append_entries(
        &mut self,
        request: AppendEntriesRequest<Types>,
        _: RPCOption,
    ) -> Result<AppendEntriesResponse<Types>, RPCError<Types>> {
        self.call(
            Message::Append(self.to, request, self.network.warm.load(Relaxed)),
            APPEND_TIMEOUT,
        )
        .await
    }

    async fn vote(
        &mut self,
        request: VoteRequest<Types>,
        option: RPCOption,
    ) -> Result<VoteResponse<Types>, RPCError<Types>> {
        self.call(Message::Vote(self.to, request), option.hard_ttl()).await
    }

    async fn pre_vote(
        &mut self,
        request: VoteRequest<Types>,
        option: RPCOption,
    ) -> Result<VoteResponse<Types>, RPCError<Types>> {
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
        let Network { host, shard, log, .. } = &self.network;
        let policy = &host.settings.policy;
        let offer = Offer { shard: shard.0, to: self.to, vote, meta: snapshot.meta };
        let send = async {
            let stream = host.endpoint.open(&self.node, Purpose::Snapshot).await?;
            let ships = policy.paired.then_some(policy.origin);
            snapshot::send(stream, offer, snapshot.snapshot, log.clone(), ships).await
        };
        tokio::select! {
            closed = cancel => Err(closed.into()),
            sent = send => sent.map_err(|cause| unreachable(cause).into()),
        }
    }
}
