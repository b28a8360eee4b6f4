//! How a replica enters the world and leaves it: founding a group, and finding itself removed.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;

use crate::raft::Seat;
use crate::raft::network::{Probe, probe};
use crate::shard::Replica;

const PROBE_PATIENCE: Duration = Duration::from_secs(1);
const FOUNDING_ROUND: Duration = Duration::from_millis(100);
/// A replica that no leader has spoken to for this long asks whether it is still wanted.
const LONELY_AFTER: Duration = Duration::from_secs(5);

impl Replica {
    async fn probe_all(&self, nodes: &[String]) -> Vec<Option<Probe>> {
        let ask = async |node: &String| match *node == self.host.settings.name {
            true => Some(self.probe().await),
            false => probe(&self.host, node, self.shard, PROBE_PATIENCE).await,
        };
        join_all(nodes.iter().map(ask)).await
    }

    /// Founds the shard's group if this node is the one to, and only once every node of the
    /// datacenter says that it holds nothing of the shard: a silent one might hold all of it.
    async fn found(&self) {
        let nodes = self.host.nodes();
        let first = self.shard.index() % nodes.len().max(1);
        while self.log.is_blank() && nodes.get(first) == Some(&self.host.settings.name) {
            let probes = self.probe_all(&nodes).await;
            if probes.iter().flatten().any(|probe| !probe.is_blank) {
                return;
            }
            if let Some(probes) = probes.into_iter().collect::<Option<Vec<_>>>() {
                let seats =
                    probes.iter().zip(&nodes).cycle().skip(first).take(self.host.settings.replicas);
                let seats = seats
                    .map(|(probe, node)| (probe.id, Seat { node: node.clone(), replaces: None }));
                self.raft.initialize(seats.collect::<BTreeMap<_, _>>()).await.ok();
            }
            sleep(FOUNDING_ROUND).await;
        }
    }

    /// Returns once the shard's leader confirms that this replica has been moved elsewhere.
    pub async fn live(&self) {
        if self.metrics(|metrics| metrics.membership_config.voter_ids().eq([self.id])) {
            // With nobody to hear from, there is no timeout to wait for.
            self.raft.trigger().elect(false).await.ok();
        }
        loop {
            self.found().await;
            sleep(LONELY_AFTER).await;
            self.sessions.expire();
            if self.log.is_blank() || self.leads() || self.has_heard_within(LONELY_AFTER) {
                continue;
            }
            let probes = self.probe_all(&self.host.nodes()).await;
            let mut groups = probes.into_iter().filter_map(|probe| probe?.members);
            if groups.next().is_some_and(|members| !members.contains(&self.id)) {
                return;
            }
        }
    }
}
