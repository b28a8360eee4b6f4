//! Asks every node of the datacenter what it holds, and puts the answers together.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::ShardId;
use kidoku_model::placement::{Holders, Layout, Presence};
use kidoku_model::protocol::{Admin, Answer, Call, Holding, Holdings, Request};
use tokio::time::timeout;

use crate::fitness::Unfit;
use crate::host::Host;
use crate::shard::{Replica, Replicas};

const ASK_TIMEOUT: Duration = Duration::from_millis(800);

/// This node's answer. It waits for nothing.
pub fn holdings(host: &Host, replicas: &Replicas) -> Holdings {
    let holding = |replica: &Replica| {
        let (as_of, mut holders) = replica.group.holders();
        holders.leader = replica.is_leading().then(|| host.settings.name.clone());
        (!holders.voters.is_empty()).then_some(Holding { shard: replica.shard(), as_of, holders })
    };
    let handicap = host.fitness.own();
    Holdings {
        takes_replicas: !handicap.has(Unfit::HungDisk) && !handicap.has(Unfit::Stopping),
        shards: replicas.all().filter_map(|replica| holding(&replica)).collect(),
    }
}

pub struct Survey {
    /// Of the nodes that answered, this one included: whether each takes replicas.
    answered: BTreeMap<String, bool>,
    /// Listed in the cluster's file, or members of a group.
    nodes: BTreeSet<String>,
    shards: BTreeMap<ShardId, Holders>,
}

impl Survey {
    pub async fn take(host: &Host, replicas: &Replicas) -> Self {
        let others = host.nodes().into_iter().filter(|node| *node != host.settings.name);
        let mut answers = join_all(others.map(async |node| (ask(host, &node).await, node))).await;
        answers.push((Some(holdings(host, replicas)), host.settings.name.clone()));

        let (mut answered, mut nodes, mut held) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for (answer, node) in answers {
            if let Some(Holdings { takes_replicas, shards }) = answer {
                answered.insert(node.clone(), takes_replicas);
                held.extend(shards);
            }
            nodes.insert(node);
        }
        // The last word on a shard stands: its newest membership, and from its leader if possible.
        held.sort_by_key(|holding| (holding.as_of, holding.holders.leader.is_some()));
        let mut shards = BTreeMap::new();
        shards.extend(held.into_iter().map(|holding| (holding.shard, holding.holders)));
        // A replica that lags may not have split yet.
        let halves = Vec::from_iter(shards.keys().copied());
        for whole in halves.into_iter().flat_map(|half| successors(half.parent(), |it| it.parent()))
        {
            shards.remove(&whole);
        }
        nodes.extend(shards.values().flat_map(Holders::nodes).map(str::to_owned));
        Self { answered, nodes, shards }
    }

    pub fn silent(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| !self.answered.contains_key(*node)).map(String::as_str)
    }

    pub fn is_alone(&self) -> bool {
        self.answered.len() == 1
    }

    /// Of those that answered, by name.
    pub fn first_node(&self) -> Option<&String> {
        self.answered.keys().next()
    }

    pub fn into_layout(self, is_lost: impl Fn(&str) -> bool) -> Layout {
        let presence = |node: &String| match self.answered.get(node) {
            Some(true) => Presence::Up,
            None if is_lost(node) => Presence::Lost,
            _ => Presence::Away,
        };
        let nodes = self.nodes.iter().map(|node| (node.clone(), presence(node))).collect();
        Layout { nodes, shards: self.shards }
    }
}

async fn ask(host: &Host, node: &str) -> Option<Holdings> {
    let call = Call::Admin(Admin::Holdings);
    let request = Request { shard: ShardId::WHOLE, patience: ASK_TIMEOUT.into(), call };
    match timeout(ASK_TIMEOUT, host.node_callers.to(node).call_node(&request)).await {
        Ok(Ok(Answer::Holdings(holdings))) => Some(holdings),
        _ => None,
    }
}
