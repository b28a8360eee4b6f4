//! The leader's changes to its group: rebuilding, moving, adding and removing replicas, and handing over.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use kidoku_model::placement::Step;
use kidoku_model::{Code, Refusal, ShardId};
use openraft::{ChangeMembers, Instant as _};
use tokio::time::{sleep_until, timeout};

use super::handle::Group;
use super::lease::Lease;
use super::resize::{self, Resize, joiners};
use super::round;
use super::succession::{Member, Reason, Succession, replacement};
use crate::fitness::Unfit;
use crate::raft::config::{LEASE, STEP_DOWN_AFTER};
use crate::raft_types::{RaftNode, ReplicaId};

const PROBE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Membership {
    lease: Lease,
    shard: ShardId,
    /// Of the leader's own replica.
    id: ReplicaId,
}

impl Membership {
    pub fn new(lease: Lease) -> Self {
        Self { shard: lease.group().shard(), id: lease.group().id, lease }
    }

    fn group(&self) -> &Group {
        self.lease.group()
    }

    /// The group as its leader sees it, by node name.
    pub fn members(&self) -> Vec<Member> {
        let fitness = &self.group().host.fitness;
        let leaders = self.group().host.census.leaders(self.shard);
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
                    handicap: if is_self { fitness.own() } else { fitness.of(&entry.node) },
                    rank: leaders.iter().position(|node| *node == entry.node).unwrap_or(usize::MAX),
                }
            };
            config.nodes().map(member).collect()
        });
        members.sort_by(|a, b| a.node.cmp(&b.node));
        members
    }

    /// Whether another replica should take over from this one, and could now.
    pub fn has_successor(&self) -> bool {
        self.successor().is_some()
    }

    fn successor(&self) -> Option<ReplicaId> {
        Succession::new(self.id).wanted(&self.members()).map(|(successor, _)| successor)
    }

    /// Returns the replica to hand over to, once this one's disk hangs and there is such a replica.
    pub async fn until_disk_hangs(&self) -> ReplicaId {
        loop {
            sleep_until(round::next()).await;
            if self.group().host.fitness.own().has(Unfit::HungDisk)
                && let Some(successor) = self.successor()
            {
                return successor;
            }
        }
    }

    /// Repairs the group until another replica should lead, and returns that one. It is a learner
    /// if no voter can take over; see [`Self::hand_over`].
    pub async fn run_until_handover(&self) -> ReplicaId {
        let choose = async {
            let mut succession = Succession::new(self.id);
            loop {
                sleep_until(round::next()).await;
                if let Some((successor, reason)) = succession.due(&self.members(), Instant::now()) {
                    if matches!(reason, Reason::Fault | Reason::Routes) {
                        let handicap = self.group().host.fitness.own();
                        tracing::info!(shard = %self.shard, "this node hands over, as {handicap}");
                    }
                    return successor;
                }
            }
        };
        let repair = async {
            loop {
                sleep_until(round::next()).await;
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
        if let Some(change) = self.resize(&members) {
            return self.change(change).await;
        }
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

    fn wanted_voters(&self) -> usize {
        self.group().holders().1.wanted()
    }

    /// The change that brings the group nearer to the number of voters that it should have.
    fn resize(&self, members: &[Member]) -> Option<ChangeMembers<ReplicaId, RaftNode>> {
        match resize::next(members, self.wanted_voters())? {
            Resize::Promote(learners) => {
                tracing::info!(shard = %self.shard, "the new replicas have caught up and now vote");
                Some(ChangeMembers::AddVoterIds(learners))
            }
            Resize::Dismiss(learners) => Some(ChangeMembers::RemoveNodes(learners)),
            // Waiting for the leader that should be leaves the fittest copy, and spreads the shards.
            Resize::Shrink => {
                let is_ranked = members.iter().any(|member| member.rank == 0);
                (is_ranked && !self.has_successor()).then(|| {
                    tracing::info!(shard = %self.shard, "keeping only the replica on this node");
                    ChangeMembers::ReplaceAllVoters([self.id].into())
                })
            }
        }
    }

    /// Makes `successor` the leader. A write that is still in flight is left in doubt.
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

    /// Begins a step that was planned from an older view of the group, if it still fits. A repeat
    /// is harmless. `repair` sees it through, also under a later leader.
    pub async fn begin(&self, step: Step) -> Result<(), Refusal> {
        let members = self.members();
        let check_silent = |lost: &str| {
            let answers = members.iter().any(|member| member.node == lost && member.is_answering);
            if answers { Err(conflict(format!("{lost} answers its leader"))) } else { Ok(()) }
        };
        match step {
            Step::Add { to } => self.begin_addition(&members, &to).await,
            Step::Move { from, to } => self.begin_move(&members, &from, &to).await,
            Step::Replace { lost, to } => {
                check_silent(&lost)?;
                self.begin_move(&members, &lost, &to).await?;
                tracing::warn!(shard = %self.shard, "{lost} has been down for `cluster.replace_after`; rebuilding its replica on {to}");
                Ok(())
            }
            Step::Abandon { lost } => {
                check_silent(&lost)?;
                let learners = members.iter().filter(|it| it.node == lost && !it.is_voter);
                self.change(ChangeMembers::RemoveNodes(learners.map(|it| it.id).collect())).await;
                Ok(())
            }
        }
    }

    async fn begin_addition(&self, members: &[Member], to: &str) -> Result<(), Refusal> {
        if members.iter().any(|member| member.node == to) {
            return Ok(());
        }
        let voters = members.iter().filter(|member| member.is_voter);
        if voters.chain(joiners(members)).count() >= self.wanted_voters() {
            return Err(conflict(format!("shard {} has enough replicas", self.shard)));
        }
        self.enrol(self.blank_replica_on(to).await?, to, None).await
    }

    async fn begin_move(&self, members: &[Member], from: &str, to: &str) -> Result<(), Refusal> {
        let on = |node: &str| members.iter().find(|member| member.node == node);
        let refuse = |detail| Err(conflict(detail));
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
        let new = self.blank_replica_on(to).await?;
        // A move that is stuck, say on a node that died, gives way to this one.
        if let Some(stuck) = replacement(members, old.id) {
            self.change(ChangeMembers::RemoveNodes([stuck.id].into())).await;
        }
        self.enrol(new, to, Some(old.id)).await
    }

    /// A replica that has left the group is never taken back: it may be about to delete itself.
    async fn blank_replica_on(&self, node: &str) -> Result<ReplicaId, Refusal> {
        let Self { shard, .. } = self;
        match self.group().probe(node, 4 * PROBE_TIMEOUT).await {
            Some(probe) if probe.is_blank => Ok(probe.id),
            Some(_) => Err(Refusal::unavailable(format!(
                "{node} has not yet deleted its old replica of shard {shard}; try again in some seconds"
            ))),
            None => Err(Refusal::unavailable(format!(
                "{} cannot reach {node}; is it running, and in every cluster file?",
                self.group().host.settings.name
            ))),
        }
    }

    async fn enrol(
        &self,
        id: ReplicaId,
        node: &str,
        replaces: Option<ReplicaId>,
    ) -> Result<(), Refusal> {
        self.add_learner(id, RaftNode { node: node.to_owned(), replaces }).await;
        if self.members().iter().any(|member| member.id == id) {
            return Ok(());
        }
        Err(Refusal::unavailable("the shard's membership is already changing"))
    }
}

fn conflict(detail: String) -> Refusal {
    Refusal::new(Code::Conflict, detail)
}
