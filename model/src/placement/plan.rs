//! Chooses the nodes for replicas that are missing, lost or crowded.

use std::collections::BTreeMap;

use super::layout::{Holders, Layout, Presence};
use super::seating::Seating;
use crate::codec::{Archive, Decode, Encode};
use crate::value::ShardId;

/// A change to one shard's group, which its leader begins and then sees through.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Step {
    /// A further replica, for a group that has too few.
    Add { to: String },
    /// A new replica in place of a voter.
    Move { from: String, to: String },
    /// The same, but only if the leader does not hear from that voter either.
    Replace { lost: String, to: String },
    /// Gives up a learner, if the leader does not hear from it either.
    Abandon { lost: String },
}

impl Layout {
    /// The steps that give each shard as many replicas as it should have, none of them on a lost
    /// node, as evenly as the nodes that are up allow. Replicas that are well stay where they are,
    /// except that those of the shards for which `may_spread` holds move from full nodes to empty ones.
    pub fn plan(&self, may_spread: impl Fn(ShardId) -> bool) -> Vec<(ShardId, Step)> {
        let up = self.nodes.iter().filter(|(_, presence)| **presence == Presence::Up);
        let up: Vec<_> = up.map(|(node, _)| node.as_str()).collect();
        let mut loads: BTreeMap<_, _> = up.iter().map(|node| (*node, 0)).collect();
        for node in self.shards.values().flat_map(Holders::destination) {
            loads.entry(node).and_modify(|load| *load += 1);
        }
        let is_lost = |node: &str| self.nodes.get(node) == Some(&Presence::Lost);
        // `origins` has each seat's shard and, unless it is a further replica, the node that it is on.
        let (mut steps, mut seating, mut origins) = (Vec::new(), Seating::new(loads), Vec::new());
        for (&shard, holders) in &self.shards {
            // A group without a leader cannot change, and one with too many voters shrinks first.
            if holders.leader.is_none() || holders.voters.len() > holders.wanted() {
                continue;
            }
            if let Some(learner) = holders.learners.iter().find(|learner| is_lost(&learner.node)) {
                steps.push((shard, Step::Abandon { lost: learner.node.clone() }));
                continue;
            }
            let free = || up.iter().copied().filter(|node| holders.nodes().all(|it| it != *node));
            let lost = holders.staying().filter(|voter| is_lost(voter)).map(Some);
            let missing = (holders.destination().len()..holders.wanted()).map(|_| None);
            for from in lost.chain(missing) {
                if seating.add(shard, free().collect()) {
                    origins.push((shard, from));
                }
            }
            for voter in holders.staying().filter(|voter| may_spread(shard) && up.contains(voter)) {
                seating.unpin(shard, voter, free().chain([voter]).collect());
                origins.push((shard, Some(voter)));
            }
        }
        for ((shard, from), to) in origins.into_iter().zip(seating.settle()) {
            let step = match (from.map(str::to_owned), to.to_owned()) {
                (None, to) => Step::Add { to },
                (Some(from), to) if from == to => continue,
                (Some(lost), to) if is_lost(&lost) => Step::Replace { lost, to },
                (Some(from), to) => Step::Move { from, to },
            };
            steps.push((shard, step));
        }
        steps
    }
}
