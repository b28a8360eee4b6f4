//! Chooses which replica to move next, from what each node holds. It makes no calls.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use kidoku_proxy::Status;
use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
pub struct Move {
    pub shard: u16,
    pub from: String,
    pub to: String,
}

/// The shards that each node holds.
pub type Placement = BTreeMap<String, Vec<u16>>;

pub fn placement(status: &Status) -> Placement {
    let mut placement: Placement =
        status.nodes.iter().map(|node| (node.clone(), Vec::new())).collect();
    for shard in &status.shards {
        for replica in &shard.replicas {
            placement.entry(replica.node.clone()).or_default().push(shard.shard);
        }
    }
    placement
}

/// The next move that brings `node` nearer to its share.
pub fn next_move_onto(placement: &Placement, node: &str) -> Result<Option<Move>> {
    let held = &placement[node];
    let sources = placement.iter().filter(|(_, shards)| shards.len() > held.len() + 1);
    let Some((from, shards)) = sources.max_by_key(|(_, shards)| shards.len()) else {
        return Ok(None);
    };
    let shard = shards.iter().find(|shard| !held.contains(shard));
    Ok(shard.map(|&shard| Move { shard, from: from.clone(), to: node.to_owned() }))
}

/// The next move that empties `node`. Nodes that hold nothing may have been drained, so they
/// are used only if no other will do.
pub fn next_move_off(placement: &Placement, node: &str) -> Result<Option<Move>> {
    let Some(&shard) = placement[node].first() else { return Ok(None) };
    let destinations = placement.iter().filter(|(_, shards)| !shards.contains(&shard));
    let emptiest = destinations.min_by_key(|(_, shards)| (shards.is_empty(), shards.len()));
    let (to, _) = emptiest.with_context(|| {
        format!("every other node already holds shard {shard}; add a node first")
    })?;
    Ok(Some(Move { shard, from: node.to_owned(), to: to.clone() }))
}
