//! One copy of a shard: it starts its parts, runs their loops, and hands each call to one of them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::protocol::{Answer, Call, Failure, Freshness, Response};
use kidoku_model::{Position, ShardId};
use kidoku_replication::Incoming;

use super::admin::AdminCalls;
use super::caller::{Caller, Via};
use super::data::ShardData;
use super::follower;
use super::group::{Group, Lease, Membership, inbound, lifecycle};
use super::leader::Leadership;
use super::stored::Stored;
use crate::files::{At, OpenError};
use crate::host::Host;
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
    pub async fn start(
        host: Arc<Host>,
        shard: ShardId,
        Stored { folder, store, log }: Stored,
    ) -> Result<Arc<Self>, OpenError> {
        let (id, path) = (folder.replica, folder.path().to_owned());
        let log = Log::new(id, host.wal.clone(), log, host.halt.clone());
        let (budget, reads) = (host.memtable_budget.clone(), host.table_reads.clone());
        let machine = Machine::new(store, folder, host.halt.clone(), budget, reads);
        let data = ShardData { host: host.clone(), applier: machine.0.clone(), log: log.clone() };
        let group = Arc::new(Group::start(host, shard, id, log, machine).await.at(&path)?);
        let leadership = Leadership::new(data.clone(), group.clone());
        Ok(Arc::new(Self { admin: AdminCalls::new(data.clone()), data, group, leadership }))
    }

    /// Returns once this replica has been moved to another node, or is no longer needed.
    pub(super) async fn run_until_removed(&self) {
        let serve = async { tokio::join!(self.leadership.run(), self.admin.run()) };
        let is_leading = || self.is_leading();
        tokio::select! {
            () = lifecycle::run_until_removed(&self.group, is_leading) => {}
            _ = serve => std::future::pending().await,
        }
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
        let leader = self.leadership.current();
        inbound::answer(&self.group, leader.as_ref().map(|leader| &leader.lease), message).await
    }

    pub async fn receive_link(&self, incoming: Incoming) {
        match self.leadership.current() {
            Some(leader) => leader.peer.receive(incoming).await,
            None => incoming.redirect(self.group.leader_node()).await,
        }
    }

    pub async fn call(&self, call: Call, caller: Caller) -> Response {
        let leader = || self.leadership.leader();
        if caller.via == Via::Link && leader()?.peer.link().is_none_or(|link| link.is_cut()) {
            return Err(Failure::Elsewhere(None));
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
            // The node takes these apart.
            Call::ReadEach(_) => Err(Failure::Elsewhere(None)),
            Call::Feed { after } => Box::pin(leader()?.polls.feed(after, caller)).await,
            Call::Events { carts, after } => {
                Box::pin(leader()?.polls.events(after, carts, caller)).await
            }
            Call::Admin(admin) => {
                Box::pin(self.admin.answer(&self.leadership, admin, caller)).await
            }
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
