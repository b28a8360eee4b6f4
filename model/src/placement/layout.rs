//! A datacenter's nodes, and the replicas that they hold.

use std::collections::BTreeMap;

use super::seating::Seating;
use crate::codec::{Archive, Decode, Encode};
use crate::shard::ReplicaCount;
use crate::value::ShardId;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub nodes: BTreeMap<String, Presence>,
    pub shards: BTreeMap<ShardId, Holders>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Up,
    /// It keeps its replicas, and gets no more.
    Away,
    /// It has been silent for so long that its replicas are to be rebuilt elsewhere.
    Lost,
}

/// One shard's group, by the names of its nodes.
#[derive(Clone, Debug, Default, Archive, Encode, Decode)]
pub struct Holders {
    pub leader: Option<String>,
    pub voters: Vec<String>,
    pub learners: Vec<Learner>,
    /// `None` until an operator has chosen one.
    pub count: Option<ReplicaCount>,
}

/// A replica that is to vote once it has caught up.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub struct Learner {
    pub node: String,
    /// The voter that then leaves, unless the group is growing.
    pub replaces: Option<String>,
}

impl Holders {
    /// How many voters it should have. Without a choice, as many as it was founded with.
    pub fn wanted(&self) -> usize {
        self.count.map_or(self.voters.len(), ReplicaCount::get)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        let learners = self.learners.iter().map(|learner| &learner.node);
        self.voters.iter().chain(learners).map(String::as_str)
    }

    /// The voters that no learner is about to replace.
    pub(super) fn staying(&self) -> impl Iterator<Item = &str> {
        let is_replaced = |voter: &str| {
            self.learners.iter().any(|learner| learner.replaces.as_deref() == Some(voter))
        };
        self.voters.iter().map(String::as_str).filter(move |voter| !is_replaced(voter))
    }

    /// Where it will be once its learners vote.
    pub(super) fn destination(&self) -> Vec<&str> {
        self.staying().chain(self.learners.iter().map(|learner| &*learner.node)).collect()
    }
}

impl Layout {
    /// The latest choice that any shard knows of.
    pub fn count(&self) -> Option<ReplicaCount> {
        self.shards.values().filter_map(|holders| holders.count).max()
    }

    /// How many replicas this datacenter keeps. `None` if no shard is known.
    pub fn replicas(&self) -> Option<usize> {
        let founded_with = || self.shards.values().map(Holders::wanted).max();
        self.count().map(ReplicaCount::get).or_else(founded_with)
    }

    /// Each shard's nodes, in the order in which they should lead it. The first choices are spread
    /// over the nodes, and so are the second choices of the shards that one node leads.
    ///
    /// It does not go by who is up or who leads now, so a restart moves only that node's leaders.
    pub fn leaders(&self) -> BTreeMap<ShardId, Vec<String>> {
        let nodes = self.shards.values().flat_map(Holders::nodes);
        let (mut seating, mut groups) =
            (Seating::new(nodes.map(|it| (it, 0)).collect()), Vec::new());
        for (&shard, holders) in &self.shards {
            let mut nodes = holders.destination();
            nodes.sort_unstable();
            if seating.add(shard, nodes.clone()) {
                groups.push((shard, nodes));
            }
        }
        let (mut leads, mut orders) = (BTreeMap::<&str, usize>::new(), BTreeMap::new());
        for ((shard, mut others), first) in groups.into_iter().zip(seating.settle()) {
            others.retain(|node| *node != first);
            let led = leads.entry(first).or_default();
            let turn = led.checked_rem(others.len()).unwrap_or_default();
            others.rotate_left(turn);
            *led += 1;
            orders.insert(shard, [first].into_iter().chain(others).map(str::to_owned).collect());
        }
        orders
    }
}
