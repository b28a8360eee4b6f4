//! The proof that this replica was elected, and the Raft operations that need it.
//!
//! A leader can be replaced without knowing it. So a lease names the election that it came from:
//! Raft refuses its entries after any later one, and a read checks it before answering.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use kidoku_model::protocol::Failure;
use openraft::async_runtime::WatchReceiver;
use openraft::errors::Fatal;
use openraft::impls::ProgressResponder;
use openraft::type_config::alias::CommittedLeaderIdOf;
use openraft::{Instant as _, ReadPolicy};
use tokio::time::{Instant, timeout, timeout_at};

use super::handle::Group;
use super::round;
use crate::raft::config::{FOLLOWER_PROMISE, LEASE, STEP_DOWN_AFTER};
use crate::raft::promise::Backing;
use crate::raft_types::{Batch, ReplicaId, Types, Vote};
use crate::uptime::Uptime;

/// A term, and the replica that won it.
type LeaderId = CommittedLeaderIdOf<Types>;

/// This replica's id as leader, and what backs it. `None` until it leads and has been answered.
fn backing(group: &Group) -> Option<(LeaderId, Backing)> {
    group.metrics(|metrics| {
        let leader_id = *metrics.vote.leader_id();
        let backing = if metrics.membership_config.voter_ids().eq([metrics.id]) {
            Backing::Alone
        } else if group.released_term.load(SeqCst) == leader_id.term {
            Backing::Released(*metrics.last_quorum_acked?)
        } else {
            Backing::Majority(*metrics.last_quorum_acked?)
        };
        metrics.state.is_leader().then_some((leader_id, backing))
    })
}

fn deposed<E>(_: E) -> Failure {
    Failure::Elsewhere(None)
}

#[derive(Clone)]
pub struct Lease {
    group: Arc<Group>,
    leader_id: LeaderId,
}

impl Lease {
    /// `None` unless this replica leads, and a majority has answered it within `time`.
    pub fn backed_within(group: &Arc<Group>, time: Duration) -> Option<Self> {
        let (leader_id, backing) = backing(group)?;
        backing.is_within(time, Uptime::now()).then(|| Self { group: group.clone(), leader_id })
    }

    /// Waits until this replica leads. Fails only if Raft has stopped.
    pub async fn acquire(group: &Arc<Group>) -> Result<Self, Fatal<Types>> {
        let (mut changes, mut votes) =
            (group.raft.server_metrics(), group.raft.watch_vote_progress());
        let is_own =
            |vote: &Option<Vote>| vote.is_some_and(|it| it.leader_id().node_id == group.id);
        loop {
            // A follower sleeps here, since `changes` shows every message from its leader. The wait
            // also ends if Raft stops.
            votes.wait_until(is_own).await.ok();
            group.metrics(|metrics| metrics.running_state.clone().err()).map_or(Ok(()), Err)?;
            if let Some(lease) = Self::backed_within(group, LEASE) {
                return Ok(lease);
            }
            // The first answers to a new leader do not show in `changes`.
            let soon = Instant::now() + Duration::from_millis(5);
            let until = if group.is_elected() { soon } else { round::next() };
            timeout_at(until, changes.changed()).await.ok();
        }
    }

    pub fn group(&self) -> &Group {
        &self.group
    }

    /// `None` once there has been another election.
    fn backing(&self) -> Option<Backing> {
        backing(&self.group).filter(|(id, _)| *id == self.leader_id).map(|(_, backing)| backing)
    }

    fn is_backed_within(&self, time: Duration) -> bool {
        self.backing().is_some_and(|backing| backing.is_within(time, Uptime::now()))
    }

    /// Returns once this leader has been replaced, or surely will have been.
    pub async fn until_lost(&self) {
        let mut changes = self.group.raft.server_metrics();
        while self.is_backed_within(STEP_DOWN_AFTER) {
            timeout_at(round::next(), changes.changed()).await.ok();
        }
    }

    /// Succeeds if no other leader can have acknowledged a write before this call. It asks the
    /// followers only if their last answers are too old to tell.
    pub async fn check_lease(&self) -> Result<(), Failure> {
        if self.backing().is_some_and(|backing| backing.excludes_others(Uptime::now())) {
            return Ok(());
        }
        match Box::pin(self.group.raft.ensure_linearizable(ReadPolicy::ReadIndex)).await {
            Ok(read) if *read.committed_leader_id() == self.leader_id => Ok(()),
            _ => Err(self.group.redirect()),
        }
    }

    /// Applies an empty entry of this term, and so all that any earlier leader left in the log.
    pub async fn commit_blank(&self) -> Result<(), Failure> {
        let blank = self.group.raft.write_blank().await.map_err(deposed)?;
        (*blank.log_id.committed_leader_id() == self.leader_id).then_some(()).ok_or(deposed(()))
    }

    /// Returns once the batch is applied. It is refused if there has been another election.
    pub async fn commit(&self, batch: Batch) -> Result<(), Failure> {
        let (responder, applied) = ProgressResponder::complete_only();
        let write = self.group.raft.write(batch).with_leader(self.leader_id).responder(responder);
        write.await.map_err(deposed)?;
        applied.await.map_err(deposed)?.map(drop).map_err(deposed)
    }

    pub(super) async fn transfer_to(self, successor: ReplicaId) {
        // A transfer releases the followers from their promise, so the lease must not be used again.
        self.group.released_term.store(self.leader_id.term, SeqCst);
        let mut changes = self.group.raft.server_metrics();
        let replaced = async {
            self.group.raft.trigger().transfer_leader(successor).await.ok();
            while self.backing().is_some() && changes.changed().await.is_ok() {}
        };
        timeout(2 * FOLLOWER_PROMISE, replaced).await.ok();
    }
}
