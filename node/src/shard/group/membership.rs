//! The leader's changes to its group: rebuilding lost replicas, moving them, spreading leadership.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::{Code, Refusal, ShardId};
use openraft::{ChangeMembers, Instant as _};
use tokio::time::{Instant, sleep, timeout};

use super::handle::Group;
use super::lease::{Lease, STEP_DOWN_AFTER};
use crate::raft::config::LEASE;
use crate::raft_types::{RaftNode, ReplicaId};

const ROUND: Duration = Duration::from_millis(200);
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);
/// Entries behind the leader at which a replica still counts as current.
const CAUGHT_UP_LAG: u64 = 64;
/// A node gets its share of leaders back only after it has been healthy for this long.
const REBALANCE_AFTER: Duration = Duration::from_secs(5);

/// A replica of the group, as the leader sees it.
pub struct Member {
    pub id: ReplicaId,
    pub node: String,
    replaces: Option<ReplicaId>,
    pub is_voter: bool,
    /// Entries behind the leader.
    pub lag: u64,
    has_log: bool,
    is_answering: bool,
}

impl Member {
    pub fn is_caught_up(&self) -> bool {
        self.has_log && self.lag <= CAUGHT_UP_LAG
    }

    fn is_healthy(&self) -> bool {
        self.is_answering && self.is_caught_up()
    }
}

pub struct Membership {
    lease: Lease,
    shard: ShardId,
    /// Of the leader's own replica.
    id: ReplicaId,
}

impl Membership {
    pub fn new(lease: Lease) -> Self {
        Self { shard: lease.group().shard, id: lease.group().id, lease }
    }

    fn group(&self) -> &Group {
        self.lease.group()
    }

    /// The group as its leader sees it, by node name.
    pub fn members(&self) -> Vec<Member> {
        let mut members: Vec<_> = self.group().metrics(|metrics| {
            let config = &metrics.membership_config;
            let member = |(&id, entry): (&ReplicaId, &RaftNode)| {
                let matched = metrics.replication.as_ref().and_then(|all| *all.get(&id)?);
                let acked = metrics.heartbeat.as_ref().and_then(|all| *all.get(&id)?);
                let last = metrics.last_log_index.unwrap_or(0);
                let is_self = id == self.id;
                Member {
                    id,
                    node: entry.node.clone(),
                    replaces: entry.replaces,
                    is_voter: config.voter_ids().any(|voter| voter == id),
                    lag: if is_self {
                        0
                    } else {
                        last.saturating_sub(matched.map_or(0, |at| at.index))
                    },
                    has_log: is_self || matched.is_some(),
                    is_answering: is_self || acked.is_some_and(|acked| acked.elapsed() < LEASE),
                }
            };
            config.nodes().map(member).collect()
        });
        members.sort_by(|a, b| a.node.cmp(&b.node));
        members
    }

    /// Whether another replica could take over from this one now.
    pub fn has_successor(&self) -> bool {
        self.successor(&self.members()).is_some()
    }

    fn successor(&self, members: &[Member]) -> Option<ReplicaId> {
        let fit = members
            .iter()
            .filter(|member| member.id != self.id && member.is_voter && member.is_healthy());
        let fit: Vec<_> = fit.collect();
        fit.get(self.shard.index() % fit.len().max(1)).map(|member| member.id)
    }

    /// Repairs the group until another replica should lead, and returns that one. It is a learner
    /// if no voter can take over; see [`Self::hand_over`].
    pub async fn run_until_handover(&self) -> ReplicaId {
        let choose = async {
            let mut unhealthy_at = Instant::now();
            loop {
                sleep(ROUND).await;
                let members = self.members();
                let is_leaving = self.group().host.draining.load(Relaxed)
                    || replacement(&members, self.id).is_some();
                if let Some(successor) = self.successor(&members).filter(|_| is_leaving) {
                    return successor;
                }
                if let Some(successor) =
                    replacement(&members, self.id).filter(|successor| successor.is_healthy())
                {
                    return successor.id;
                }
                let voters: Vec<_> = members.iter().filter(|member| member.is_voter).collect();
                let Some(preferred) = voters.get(self.shard.index() % voters.len().max(1)) else {
                    continue;
                };
                if voters.len() < members.len() || !preferred.is_healthy() {
                    unhealthy_at = Instant::now();
                } else if preferred.id != self.id && unhealthy_at.elapsed() > REBALANCE_AFTER {
                    return preferred.id;
                }
            }
        };
        let repair = async {
            loop {
                sleep(ROUND).await;
                self.repair().await;
            }
        };
        tokio::select! { successor = choose => successor, never = repair => never }
    }

    /// Makes at most one change of membership. One that fails is tried again next round.
    async fn repair(&self) {
        let configs = self
            .group()
            .metrics(|metrics| metrics.membership_config.membership().get_joint_config().clone());
        if let [_, goal] = &configs[..] {
            return self.change(ChangeMembers::ReplaceAllVoters(goal.clone())).await;
        }
        let members = self.members();
        let voters: BTreeSet<_> = configs.into_iter().flatten().collect();
        for member in &members {
            let replaced = member.replaces.filter(|old| !member.is_voter && voters.contains(old));
            if let Some(old) = replaced.filter(|old| *old != self.id && member.is_healthy()) {
                tracing::info!(shard = %self.shard, "the replica on {} has caught up and now votes", member.node);
                let voters = voters.iter().map(|&id| if id == old { member.id } else { id });
                return self.change(ChangeMembers::ReplaceAllVoters(voters.collect())).await;
            }
            if member.is_answering || replacement(&members, member.id).is_some() {
                continue;
            }
            let found = self.group().probe(&member.node, PROBE_TIMEOUT).await;
            let Some(new) = found.map(|probe| probe.id).filter(|id| *id != member.id) else {
                continue;
            };
            tracing::warn!(shard = %self.shard, "{} lost its data; rebuilding it", member.node);
            if !member.is_voter {
                self.change(ChangeMembers::RemoveNodes([member.id].into())).await;
            }
            let replaces = if member.is_voter { Some(member.id) } else { replaced };
            return self.add_learner(new, RaftNode { node: member.node.clone(), replaces }).await;
        }
    }

    /// Makes `successor` the leader. Nothing may be in flight.
    pub async fn hand_over(self, successor: ReplicaId) {
        timeout(STEP_DOWN_AFTER, self.swap_leader_for(successor)).await.ok();
        self.lease.transfer_to(successor).await;
    }

    /// Swaps this leader for the learner that replaces it. That ends its term on the spot and would
    /// leave a batch in doubt, so it is done only once the proposer has stopped.
    async fn swap_leader_for(&self, successor: ReplicaId) {
        let members = self.members();
        if replacement(&members, self.id).is_some_and(|learner| learner.id == successor) {
            let others = members.iter().filter(|member| member.is_voter && member.id != self.id);
            let voters = others.map(|member| member.id).chain([successor]);
            self.change(ChangeMembers::ReplaceAllVoters(voters.collect())).await;
        }
    }

    async fn change(&self, change: ChangeMembers<ReplicaId, RaftNode>) {
        if let Err(error) = self.group().raft.change_membership(change, false).await {
            tracing::debug!(shard = %self.shard, "a change of membership has to wait: {error}");
        }
    }

    async fn add_learner(&self, id: ReplicaId, node: RaftNode) {
        self.change(ChangeMembers::AddNodes([(id, node)].into())).await;
    }

    /// Adds a learner on `to`, which `repair` swaps in for the replica on `from`.
    pub async fn begin_move(&self, from: &str, to: &str) -> Result<(), Refusal> {
        let members = self.members();
        let on = |node: &str| members.iter().find(|member| member.node == node);
        let refuse = |detail| Err(Refusal::new(Code::Conflict, detail));
        let old = match (on(from), on(to)) {
            (None, Some(_)) => return Ok(()),
            (Some(old), Some(new)) if new.replaces == Some(old.id) => return Ok(()),
            (Some(old), None) if old.is_voter => old,
            (_, Some(_)) => {
                return refuse(format!("{to} already holds a replica of shard {}", self.shard));
            }
            (_, None) => {
                return refuse(format!("{from} holds no voting replica of shard {}", self.shard));
            }
        };
        let Some(new) = self.group().probe(to, 4 * PROBE_TIMEOUT).await else {
            let detail = format!(
                "{} cannot reach {to}; is it running, and in every cluster file?",
                self.group().host.settings.name
            );
            return Err(Refusal::unavailable(detail));
        };
        // A move that is stuck, say on a node that died, gives way to this one.
        if let Some(stuck) = replacement(&members, old.id) {
            self.change(ChangeMembers::RemoveNodes([stuck.id].into())).await;
        }
        self.add_learner(new.id, RaftNode { node: to.to_owned(), replaces: Some(old.id) }).await;
        if self.members().iter().any(|member| member.id == new.id) {
            return Ok(());
        }
        Err(Refusal::unavailable("the shard's membership is already changing"))
    }
}

/// The learner that is to take over from `voter`.
fn replacement(members: &[Member], voter: ReplicaId) -> Option<&Member> {
    members.iter().find(|member| !member.is_voter && member.replaces == Some(voter))
}
