//! The two ends of a replica's life: bootstrapping a new group, and finding itself removed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::{ShardId, split};
use openraft::type_config::alias::{SnapshotMetaOf, SnapshotOf};
use tokio::time::sleep;

use super::handle::Group;
use crate::raft::network::{Probe, ask_overlapping};
use crate::raft::snapshot::Rows;
use crate::raft_types::{LogId, RaftNode, ReplicaId, StoredMembership, Types, Vote};
use crate::store::{Applied, ShardFolder};

const PROBE_TIMEOUT: Duration = Duration::from_secs(1);
const BOOTSTRAP_ROUND: Duration = Duration::from_millis(100);
/// A replica that no leader has spoken to for this long asks whether it is still a member.
const CHECK_REMOVAL_AFTER: Duration = Duration::from_secs(5);

async fn probe_all(group: &Group, nodes: &[String]) -> Vec<Option<Probe>> {
    join_all(nodes.iter().map(|node| group.probe(node, PROBE_TIMEOUT))).await
}

/// A blank replica, and what it needs to start its shard's group.
pub struct Founder<'a> {
    pub group: &'a Group,
    pub folder: &'a Arc<ShardFolder>,
    /// The shards that this node holds, of those that have any of this one's slots.
    pub overlapping: &'a (dyn Fn() -> Vec<ShardId> + Sync),
}

impl Founder<'_> {
    /// Starts the group if this node is the one to, and only once every node of the datacenter says
    /// that it holds nothing of the shard: a silent one might hold all of it.
    async fn bootstrap(&self) {
        let (group, nodes) = (self.group, self.group.host.nodes());
        let first = group.born.index() % nodes.len().max(1);
        while group.log.is_blank() && nodes.get(first) == Some(&group.host.settings.name) {
            let probes = probe_all(group, &nodes).await;
            if probes.iter().flatten().any(|probe| !probe.is_blank) {
                return;
            }
            if let Some(probes) = probes.into_iter().collect::<Option<Vec<_>>>()
                && let Some(shard) = self.unheld_part(&nodes).await
            {
                let count = group.host.settings.replicas;
                let members = probes.iter().zip(&nodes).cycle().skip(first).take(count);
                let members = members.map(|(probe, node)| {
                    (probe.id, RaftNode { node: node.clone(), replaces: None })
                });
                self.found(shard, members.collect()).await;
            }
            sleep(BOOTSTRAP_ROUND).await;
        }
    }

    /// The widest form of the shard that leaves out whatever any node knows to have split off it.
    async fn unheld_part(&self, nodes: &[String]) -> Option<ShardId> {
        let (host, mut shard) = (&self.group.host, self.group.born);
        let others = nodes.iter().filter(|node| **node != host.settings.name).map(async |node| {
            ask_overlapping(&host.raft_callers.to(node), shard, PROBE_TIMEOUT).await
        });
        let mut held = join_all(others).await.into_iter().collect::<Option<Vec<_>>>()?.concat();
        held.extend((self.overlapping)());
        while let Some(other) = held.iter().find(|other| other.overlaps(shard)) {
            if other.contains(shard) {
                return None;
            }
            shard = shard.halves()[0];
        }
        Some(shard)
    }

    async fn found(&self, shard: ShardId, members: BTreeMap<ReplicaId, RaftNode>) {
        let Self { group, folder, .. } = *self;
        if shard.parent().is_none() {
            return drop(group.raft.initialize(members).await);
        }
        // Tables say which half they are, so these begin as a snapshot. No replica has the id zero.
        let vote = Vote::new_committed(1, 0);
        let log_id = Some(LogId::new(*vote.leader_id(), 0));
        let membership = StoredMembership::new(log_id, members.into());
        let applied = Applied { log_id, membership: Arc::new(membership.clone()) };
        let (folder, rows) = (folder.clone(), [split::empty_half(shard), applied.row()]);
        let staged = group.host.read_blocking(move || Rows::of(&folder, rows.into_iter())).await;
        if let Ok(snapshot) = staged {
            let meta = SnapshotMetaOf::<Types> { last_log_id: log_id, last_membership: membership };
            let snapshot = SnapshotOf::<Types, _> { meta, snapshot };
            group.raft.install_full_snapshot(vote, snapshot).await.ok();
        }
    }
}

/// Returns once the shard's leader confirms that this replica has been moved elsewhere.
pub async fn run_until_removed(founder: Founder<'_>, is_leading: impl Fn() -> bool) {
    let group = founder.group;
    if group.metrics(|metrics| metrics.membership_config.voter_ids().eq([group.id])) {
        // With nobody to hear from, there is no timeout to wait for.
        group.raft.trigger().elect(false).await.ok();
    }
    loop {
        founder.bootstrap().await;
        sleep(CHECK_REMOVAL_AFTER).await;
        if group.log.is_blank() || is_leading() || group.has_heard_within(CHECK_REMOVAL_AFTER) {
            continue;
        }
        let probes = probe_all(group, &group.host.nodes()).await;
        let mut groups = probes.into_iter().filter_map(|probe| probe?.members);
        if groups.next().is_some_and(|members| !members.contains(&group.id)) {
            return;
        }
    }
}
