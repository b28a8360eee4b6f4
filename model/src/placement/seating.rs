//! Shares out seats among nodes as evenly as their choices allow. A seat is a replica, or a lead.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::value::ShardId;

struct Seat<'a> {
    shard: ShardId,
    node: &'a str,
    choices: Vec<&'a str>,
}

pub struct Seating<'a> {
    /// Also counts what cannot move. Every choice is among these nodes.
    loads: BTreeMap<&'a str, usize>,
    seats: Vec<Seat<'a>>,
    /// No node has two seats of one shard.
    taken: BTreeSet<(ShardId, &'a str)>,
}

impl<'a> Seating<'a> {
    pub fn new(loads: BTreeMap<&'a str, usize>) -> Self {
        Self { loads, seats: Vec::new(), taken: BTreeSet::new() }
    }

    /// Adds a seat on the emptiest of `choices`, and returns whether any was free.
    pub fn add(&mut self, shard: ShardId, choices: Vec<&'a str>) -> bool {
        let free = choices.iter().filter(|node| !self.taken.contains(&(shard, node)));
        let Some(&node) = free.min_by_key(|node| self.loads[*node]) else { return false };
        self.loads.entry(node).and_modify(|load| *load += 1);
        self.unpin(shard, node, choices);
        true
    }

    /// Makes a seat of something that the load of `node` already counts.
    pub fn unpin(&mut self, shard: ShardId, node: &'a str, choices: Vec<&'a str>) {
        self.taken.insert((shard, node));
        self.seats.push(Seat { shard, node, choices });
    }

    /// The node of each seat, in the order in which they were added.
    pub fn settle(mut self) -> Vec<&'a str> {
        // Each chain lessens the sum of the squares of the loads, so this ends.
        while let Some(chain) = self.next_chain() {
            for (seat, to) in chain {
                let seat = &mut self.seats[seat];
                self.loads.entry(seat.node).and_modify(|load| *load -= 1);
                self.loads.entry(to).and_modify(|load| *load += 1);
                self.taken.remove(&(seat.shard, seat.node));
                self.taken.insert((seat.shard, to));
                seat.node = to;
            }
        }
        self.seats.into_iter().map(|seat| seat.node).collect()
    }

    fn next_chain(&self) -> Option<Vec<(usize, &'a str)>> {
        let least = self.loads.values().min()?;
        let mut crowded: Vec<_> =
            self.loads.iter().filter(|(_, load)| **load > least + 1).collect();
        crowded.sort_by_key(|(_, load)| **load);
        crowded.into_iter().rev().find_map(|(node, _)| self.chain_from(node))
    }

    /// The fewest moves that pass one of `start`'s load on to a node that has at least two less. No
    /// seat of `start` may be able to go there itself, so each can make way for the one before.
    fn chain_from(&self, start: &'a str) -> Option<Vec<(usize, &'a str)>> {
        let (mut chains, mut queue) =
            (BTreeMap::from([(start, Vec::new())]), VecDeque::from([start]));
        while let Some(from) = queue.pop_front() {
            for (index, seat) in self.seats.iter().enumerate().filter(|(_, seat)| seat.node == from)
            {
                for &to in &seat.choices {
                    if !chains.contains_key(to) && !self.taken.contains(&(seat.shard, to)) {
                        chains.insert(to, [&chains[from][..], &[(index, to)]].concat());
                        queue.push_back(to);
                    }
                }
            }
            let emptiest = chains.keys().copied().min_by_key(|node| self.loads[node])?;
            if self.loads[emptiest] + 1 < self.loads[start] {
                return chains.remove(emptiest);
            }
        }
        None
    }
}
