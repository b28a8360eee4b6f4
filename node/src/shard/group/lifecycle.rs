//! The two ends of a replica's life: bootstrapping a new group, and finding itself removed.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;

use super::handle::Group;
use crate::raft::network::Probe;
use crate::raft_types::RaftNode;

const PROBE_TIMEOUT: Duration = Duration::from_secs(1);
const BOOTSTRAP_ROUND: Duration = Duration::from_millis(100);
/// A replica that no leader has spoken to for this long asks whether it is still a member.
const CHECK_REMOVAL_AFTER: Duration = Duration::from_secs(5);

async fn probe_all(group: &Group, nodes: &[String]) -> Vec<Option<Probe>> {
    join_all(nodes.iter().map(|node| group.probe(node, PROBE_TIMEOUT))).await
}

/// Starts the shard's group if this node is the one to, and only once every node of the
/// datacenter says that it holds nothing of the shard: a silent one might hold all of it.
async fn bootstrap(group: &Group) {
    let nodes = group.host.nodes();
    let first = group.shard.index() % nodes.len().max(1);
    while group.log.is_blank() && nodes.get(first) == Some(&group.host.settings.name) {
        let probes = probe_all(group, &nodes).await;
        if probes.iter().flatten().any(|probe| !probe.is_blank) {
            return;
        }
        if let Some(probes) = probes.into_iter().collect::<Option<Vec<_>>>() {
            let members =
                probes.iter().zip(&nodes).cycle().skip(first).take(group.host.settings.replicas);
            let members = members
                .map(|(probe, node)| (probe.id, RaftNode { node: node.clone(), replaces: None }));
            group.raft.initialize(members.collect::<BTreeMap<_, _>>()).await.ok();
        }
        sleep(BOOTSTRAP_ROUND).await;
    }
}

/// Returns once the shard's leader confirms that this replica has been moved elsewhere.
pub async fn run_until_removed(group: &Group, is_leading: impl Fn() -> bool) {
    if group.metrics(|metrics| metrics.membership_config.voter_ids().eq([group.id])) {
        // With nobody to hear from, there is no timeout to wait for.
        group.raft.trigger().elect(false).await.ok();
    }
    loop {
        bootstrap(group).await;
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
