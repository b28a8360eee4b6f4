//! Begins a term whenever Raft elects this replica, and ends it on a handover, a split or a lost lease.

use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::Failure;
use kidoku_model::sites;
use parking_lot::RwLock;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::proposer::{Proposer, read_agenda};
use super::split;
use super::term::{Ending, Leader};
use crate::raft_types::ReplicaId;
use crate::shard::data::ShardData;
use crate::shard::group::{Group, Lease, Membership};

const RETRY_AFTER: Duration = Duration::from_millis(20);

pub struct Leadership {
    data: ShardData,
    group: Arc<Group>,
    current: RwLock<Option<Arc<Leader>>>,
}

impl Leadership {
    pub fn new(data: ShardData, group: Arc<Group>) -> Self {
        Self { data, group, current: RwLock::default() }
    }

    /// `None` on a follower.
    pub fn current(&self) -> Option<Arc<Leader>> {
        self.current.read().clone()
    }

    /// On a follower, the failure sends the caller to the node that leads.
    pub fn leader(&self) -> Result<Arc<Leader>, Failure> {
        self.current().ok_or_else(|| self.group.redirect())
    }

    /// Leads whenever Raft says so. Returns only if Raft has failed, which halts the node.
    pub async fn run(&self) {
        let fatal = loop {
            let lease = match Lease::acquire(&self.group).await {
                Ok(lease) => lease,
                Err(fatal) => break fatal,
            };
            let membership = Membership::new(lease.clone());
            let successor = tokio::select! {
                successor = self.lead(&lease) => successor,
                // An orderly end waits for the writes under way, and those wait for the disk.
                successor = membership.until_disk_hangs() => Some(successor),
                () = lease.until_lost() => None,
            };
            self.end_term();
            match successor {
                Some(successor) => membership.hand_over(successor).await,
                None => sleep(RETRY_AFTER).await,
            }
        };
        self.data.host.halt.because(format_args!("shard {}: {fatal}", self.group.born));
    }

    pub fn end_term(&self) {
        if let Some(leader) = self.current.write().take() {
            leader.end();
            tracing::debug!(shard = %self.group.born, "no longer leading");
        }
    }

    /// Serves one term. Returns the replica to hand over to, once nothing is in flight, or `None`
    /// if this one was deposed or has split its shard.
    async fn lead(&self, lease: &Lease) -> Option<ReplicaId> {
        lease.commit_blank().await.ok()?;
        let agenda = read_agenda(&self.data).await.ok()?;
        let (proposer, proposals) = Proposer::new(self.data.clone(), lease.clone(), agenda);
        let leader = Arc::new(Leader::new(&self.data, lease.clone(), proposals));

        let stop = CancellationToken::new();
        let _stop_with_the_term = stop.drop_guard_ref();
        let mut proposer = AbortOnDropHandle::new(tokio::spawn(proposer.run(stop.clone())));
        let serve = async {
            if leader.peer.link().is_some() && !self.group.is_warm() {
                let start = leader
                    .proposals
                    .propose_with_priority(|decider| Ok(sites::start_cold(decider)?));
                start.await.ok()?;
            }
            self.group.set_warm();
            *self.current.write() = Some(leader.clone());
            tracing::debug!(shard = %self.group.born, "leading");
            leader.run(&self.data).await
        };
        let ending = tokio::select! {
            _ = &mut proposer => return None,
            ending = serve => ending?,
        };
        stop.cancel();
        let stopped = proposer.await;
        match ending {
            Ending::HandOver(successor) => Some(successor),
            Ending::Split => {
                stopped.ok()?.ok()?;
                self.end_term();
                split::commit(&self.data, lease, leader.shard).await.ok();
                None
            }
        }
    }
}
