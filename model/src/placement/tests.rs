use std::collections::BTreeSet;

use super::*;
use crate::value::ShardId;

fn name(node: usize) -> String {
    format!("n{node}")
}

/// Each shard is on `replicas` nodes in a row of the first `used`, as when it is founded.
fn layout(nodes: usize, used: usize, shards: u16, replicas: usize) -> Layout {
    let holders = |first: usize| {
        let voters: Vec<_> = (first..first + replicas).map(|node| name(node % used)).collect();
        Holders { leader: voters.first().cloned(), voters, ..Holders::default() }
    };
    Layout {
        nodes: (0..nodes).map(|node| (name(node), Presence::Up)).collect(),
        shards: ShardId::all_initial(shards).zip((0..).map(holders)).collect(),
    }
}

fn choose(layout: &mut Layout, count: u8) {
    let count = Some(ReplicaCount::after(layout.count(), count));
    layout.shards.values_mut().for_each(|holders| holders.count = count);
}

/// Begins every step of a plan, and returns how many there were. No second plan is then needed.
fn begin(layout: &mut Layout, spreads: bool) -> usize {
    let steps = layout.plan(|_| spreads);
    for (shard, step) in &steps {
        let holders = layout.shards.get_mut(shard).unwrap();
        let (node, replaces) = match step.clone() {
            Step::Add { to } => (to, None),
            Step::Move { from, to } | Step::Replace { lost: from, to } => (to, Some(from)),
            Step::Abandon { .. } => panic!("no learner was lost"),
        };
        assert!(holders.nodes().all(|held| held != node), "{step:?} doubles up");
        holders.learners.push(Learner { node, replaces });
    }
    assert_eq!(layout.plan(|_| false), []);
    steps.len()
}

/// The most that one node which is up has more of `held` than another.
fn unevenness<'a>(layout: &Layout, held: impl Iterator<Item = &'a str> + Clone) -> usize {
    let up = layout.nodes.iter().filter(|(_, presence)| **presence == Presence::Up);
    let loads = BTreeSet::from_iter(up.map(|(node, _)| held.clone().filter(|n| n == node).count()));
    loads.last().unwrap() - loads.first().unwrap()
}

#[track_caller]
fn assert_even(layout: &Layout, replicas: usize) {
    assert!(layout.shards.values().all(|holders| holders.destination().len() == replicas));
    let held: Vec<_> = layout.shards.values().flat_map(Holders::destination).collect();
    assert!(unevenness(layout, held.iter().copied()) <= 1, "{layout:?}");
    let leaders = layout.leaders();
    assert!(unevenness(layout, leaders.values().map(|order| &*order[0])) <= 1, "{leaders:?}");
}

fn sizes() -> impl Iterator<Item = (usize, u16)> {
    (4..=9).flat_map(|nodes| [1, 2, 4, 7, 16, 64].map(|shards| (nodes, shards)))
}

#[test]
fn one_replica_becomes_three_evenly() {
    for (nodes, shards) in sizes() {
        let mut layout = layout(nodes, nodes, shards, 1);
        assert_eq!(begin(&mut layout, false), 0);
        choose(&mut layout, 3);
        assert_eq!(begin(&mut layout, false), 2 * usize::from(shards));
        assert_even(&layout, 3);
    }
}

#[test]
fn only_a_lost_nodes_replicas_move_and_they_go_evenly() {
    for nodes in 4..=9 {
        let mut layout = layout(nodes, nodes, 4 * nodes as u16, 3);
        layout.nodes.insert(name(1), Presence::Away);
        assert_eq!(begin(&mut layout, false), 0);
        layout.nodes.insert(name(1), Presence::Lost);
        assert_eq!(begin(&mut layout, false), 12);
        assert_even(&layout, 3);
    }
}

#[test]
fn shards_that_may_spread_fill_the_empty_nodes() {
    for ((nodes, shards), replicas) in sizes().flat_map(|size| [(size, 1), (size, 3)]) {
        let mut layout = layout(nodes, replicas, shards, replicas);
        assert_eq!(begin(&mut layout, false), 0);
        begin(&mut layout, true);
        assert_even(&layout, replicas);
    }
}

#[test]
fn a_lost_node_keeps_its_replicas_if_no_other_is_up_to_take_them() {
    let mut layout = layout(4, 3, 4, 3);
    layout.nodes.extend([(name(0), Presence::Lost), (name(3), Presence::Away)]);
    assert_eq!(layout.plan(|_| true), []);
}

#[test]
fn a_learner_on_a_lost_node_is_given_up() {
    let mut layout = layout(3, 1, 1, 1);
    choose(&mut layout, 3);
    begin(&mut layout, false);
    layout.nodes.insert(name(2), Presence::Lost);
    assert_eq!(
        layout.plan(|_| false),
        [(*layout.shards.keys().next().unwrap(), Step::Abandon { lost: name(2) })]
    );
}

#[test]
fn the_shards_that_one_node_leads_have_different_second_choices() {
    let leaders = layout(3, 3, 6, 3).leaders();
    let orders: BTreeSet<_> = leaders.values().collect();
    assert_eq!(orders.len(), 6);
}

#[test]
fn shards_that_shrink_to_their_leaders_one_by_one_end_up_spread() {
    for (nodes, shards) in sizes().filter(|(nodes, shards)| usize::from(*shards) >= *nodes) {
        let mut layout = layout(nodes, nodes, shards, 3);
        for shard in layout.leaders().into_keys().rev() {
            let leader = layout.leaders()[&shard][0].clone();
            layout.shards.get_mut(&shard).unwrap().voters = vec![leader];
        }
        assert_even(&layout, 1);
    }
}
