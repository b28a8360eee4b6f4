//! One copy of a shard: it starts its parts, runs their loops, and hands each call to one of them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::protocol::{Admin, Answer, Call, Failure, Freshness, Response};
use kidoku_model::{Position, ShardId};
use kidoku_replication::Incoming;

use super::admin::AdminCalls;
use super::caller::{Caller, Via};
use super::data::ShardData;
use super::follower;
use super::group::lifecycle::{self, Founder};
use super::group::{Group, Lease, Membership, halves, inbound};
use super::leader::{Leader, Leadership};
use super::stored::Stored;
use crate::files::{At, OpenError};
use crate::host::Host;
use crate::raft::history::History;
use crate::raft::log::Log;
use crate::raft::machine::Machine;
use crate::raft::network::Message;

pub struct Replica {
    pub data: ShardData,
    pub group: Arc<Group>,
    leadership: Leadership,
    admin: AdminCalls,
}

impl Replica {
    /// `parent` is this node's replica of the shard that this one came from, if any.
    pub async fn start(
        host: Arc<Host>,
        born: ShardId,
        Stored { folder, store, log }: Stored,
        parent: Option<&Replica>,
    ) -> Result<Arc<Self>, OpenError> {
        let (id, path, has_history) =
            (folder.replica, folder.path().to_owned(), log.has_followed());
        let log = Log::new(id, host.wal.clone(), log, host.halt.clone());
        let inherited = parent.map(|parent| parent.data.history.clone());
        let history = History::new(log.clone(), inherited).at(&path)?;
        let (budget, reads) = (host.memtable_budget.clone(), host.table_reads.clone());
        let machine =
            Machine::new(store, folder, host.halt.clone(), budget, reads, host.forks.clone());
        let data = ShardData { host, applier: machine.0.clone(), log, history };
        let logs = (data.log.clone(), data.history.clone());
        let group = Group::start(data.host.clone(), born, id, logs, machine, has_history);
        let group = Arc::new(group.await.at(&path)?);
        let leadership = Leadership::new(data.clone(), group.clone());
        Ok(Arc::new(Self { admin: AdminCalls::new(data.clone()), data, group, leadership }))
    }

    /// Which shard its tables are now.
    pub fn shard(&self) -> ShardId {
        self.data.view().state().lineage.half.unwrap_or(self.group.born)
    }

    /// Returns once this replica has been moved to another node, or is no longer needed.
    pub(super) async fn run_until_removed(&self, overlapping: &(dyn Fn() -> Vec<ShardId> + Sync)) {
        let serve = async { tokio::join!(self.leadership.run(), self.admin.run()) };
        let founder =
            Founder { group: &self.group, folder: &self.data.applier.folder, overlapping };
        tokio::select! {
            () = lifecycle::run_until_removed(founder, || self.is_leading()) => {}
            _ = serve => std::future::pending().await,
        }
    }

    /// See [`halves::stand_at_once`].
    pub async fn stand_at_once(self: Arc<Self>) {
        halves::stand_at_once(&self.group).await;
    }

    pub async fn stop(&self) {
        self.leadership.end_term();
        self.group.stop().await;
    }

    /// Whether Raft still has this replica as leader, though another should take over now.
    pub fn can_hand_over(&self) -> bool {
        let lease = Lease::backed_within(&self.group, Duration::MAX);
        lease.is_some_and(|lease| Membership::new(lease).has_successor())
    }

    /// Whether a reseed of the other datacenter needs the log kept, even past its budget.
    pub fn link_needs_log(&self) -> bool {
        let leader = self.leadership.current();
        leader.is_some_and(|leader| leader.peer.link().is_some_and(|link| link.needs_log()))
    }

    pub fn is_leading(&self) -> bool {
        self.leadership.current().is_some()
    }

    /// The writes that wait for the proposer.
    pub fn queued(&self) -> usize {
        self.leadership.current().map_or(0, |leader| leader.proposals.queued())
    }

    pub(super) async fn answer_raft(&self, message: Message) -> Vec<u8> {
        if matches!(message, Message::Flush) {
            return inbound::reply(self.data.flush().await.map_err(|_| "it could not flush"));
        }
        let leader = self.leadership.current();
        inbound::answer(&self.group, leader.as_ref().map(|leader| &leader.lease), message).await
    }

    pub async fn receive_link(&self, incoming: Incoming) {
        match self.leader_of(incoming.shard, Via::Link) {
            Ok(leader) => leader.peer.receive(incoming).await,
            Err(_) => incoming.redirect(self.group.leader_node()).await,
        }
    }

    /// A caller who names a half knows of a split, in either datacenter, that this shard has yet to make.
    fn leader_of(&self, shard: ShardId, via: Via) -> Result<Arc<Leader>, Failure> {
        let leader = self.leadership.leader()?;
        if via == Via::Link && leader.peer.link().is_none_or(|link| link.is_cut()) {
            return Err(Failure::Elsewhere(None));
        }
        if leader.shard == shard {
            return Ok(leader);
        }
        if leader.shard.contains(shard) {
            leader.splitting.begin(via);
        }
        Err(Failure::Elsewhere(None))
    }

    pub async fn call(&self, shard: ShardId, call: Call, caller: Caller) -> Response {
        // These read a view that was taken earlier, and so are whole whatever has happened since.
        let is_pinned =
            matches!(call, Call::Admin(Admin::Export { session: Some(_) } | Admin::Inspect { .. }));
        if is_pinned {
            return self.answer(|| self.leadership.leader(), call, caller).await;
        }
        let is_write = matches!(call, Call::Write { .. });
        let response = match self.shard() == shard {
            true => self.answer(|| self.leader_of(shard, caller.via), call, caller).await,
            false => self.leader_of(shard, caller.via).and(Err(Failure::Elsewhere(None))),
        };
        // Any call but a write may have seen only the left half, if it overlapped with the split.
        let may_repeat = !is_write || matches!(response, Err(Failure::Elsewhere(_)));
        if may_repeat && !self.shard().contains(shard) { Err(Failure::Split) } else { response }
    }

    async fn answer(
        &self,
        leader: impl Fn() -> Result<Arc<Leader>, Failure> + Sync,
        call: Call,
        caller: Caller,
    ) -> Response {
        if caller.via == Via::Link {
            leader()?;
        }
        // The rarer calls are boxed, so that the futures of reads and writes stay small.
        match call {
            Call::Write { commands, after, durability } => {
                let leader = leader()?;
                self.data.view().check_whole()?;
                leader.writer.write(commands, after, durability, caller).await
            }
            Call::Read { query, after, freshness } => {
                self.data.host.reads.fetch_add(1, Relaxed);
                match (leader(), freshness) {
                    (Err(_), Freshness::Index(index)) => {
                        let (data, group) = (&self.data, &self.group);
                        Box::pin(follower::read(data, group, query, after, index, caller)).await
                    }
                    (leader, _) => leader?.reader.read(query, after, freshness, caller).await,
                }
            }
            Call::IsUnchanged { topic, since } => {
                self.data.host.reads.fetch_add(1, Relaxed);
                leader()?.reader.is_unchanged(topic, since, caller).await
            }
            // The node takes these apart.
            Call::ReadEach(_) => Err(Failure::Elsewhere(None)),
            Call::Feed { after } => Box::pin(leader()?.polls.feed(after, caller)).await,
            Call::Events { carts, after } => {
                Box::pin(leader()?.polls.events(after, carts, caller)).await
            }
            Call::Admin(admin) => Box::pin(self.admin.answer(&leader, admin, caller)).await,
            Call::ReadPeer(query) => {
                let read =
                    Call::Read { query, after: Position::default(), freshness: Freshness::Fresh };
                Box::pin(leader()?.peer.call(read, caller)).await
            }
            Call::Position => {
                leader()?.lease.check_lease().await?;
                Ok(Answer::Position(self.data.state().position()))
            }
        }
    }
}
