//! `kidoku node add` and `node drain`: plan the moves, then make them one at a time.
//!
//! A move that has begun finishes by itself, so an interrupted command is simply run again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http::Method;
use indicatif::ProgressBar;
use kidoku_model::protocol::ReplicaState;
use serde_json::json;

use super::client::Client;
use super::placement::{Move, Placement, placement};
use crate::output::tell;

const POLL_EVERY: Duration = Duration::from_millis(200);
/// How long a proxy may take to see a node that has only just been listed in its file.
const FILE_NOTICED_WITHIN: Duration = Duration::from_secs(3);
/// How long the node that takes a replica may stay down, or refuse, before the command gives up.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);

/// Plans moves until `next_move` has no more, and then makes them.
pub async fn rebalance(
    client: &Client,
    node: &str,
    next_move: fn(&Placement, &str) -> Result<Option<Move>>,
) -> Result<()> {
    let (mut status, began) = (client.status().await?, Instant::now());
    while !status.nodes.iter().any(|name| name == node) && began.elapsed() < FILE_NOTICED_WITHIN {
        tokio::time::sleep(POLL_EVERY).await;
        status = client.status().await?;
    }
    ensure!(
        status.shards.iter().all(|shard| shard.leader.is_some()),
        "a shard has no leader; see `kidoku status`"
    );
    let (mut placement, mut moves) = (placement(&status), Vec::new());
    ensure!(
        placement.contains_key(node),
        "{node:?} is not a node of {} in that proxy's cluster file",
        status.datacenter
    );
    while let Some(planned) = next_move(&placement, node)? {
        placement.entry(planned.from.clone()).or_default().retain(|shard| *shard != planned.shard);
        placement.entry(planned.to.clone()).or_default().push(planned.shard);
        moves.push(planned);
    }
    let progress = ProgressBar::new(moves.len() as u64);
    for planned in &moves {
        let Move { shard, from, to } = planned;
        move_replica(client, planned)
            .await
            .with_context(|| format!("cannot move shard {shard} from {from} to {to}"))?;
        progress.suspend(|| tell(&format!("moved shard {shard} from {from} to {to}\n")));
        progress.inc(1);
    }
    progress.finish_and_clear();
    client.report(&json!({ "moves": moves }), |_| match placement[node].len() {
        1 => format!("{node} holds 1 replica.\n"),
        count => format!("{node} holds {count} replicas.\n"),
    })
}

/// Asks for the move until it has begun, and then waits until the new replica votes.
async fn move_replica(client: &Client, planned: &Move) -> Result<()> {
    let mut last_progress = Instant::now();
    loop {
        let status = client.status().await?;
        let shard = status.shards.iter().find(|shard| shard.shard == planned.shard);
        let shard = shard.context("the shard is gone")?;
        let state = |node: &str| {
            shard.replicas.iter().find(|replica| replica.node == node).map(|replica| replica.state)
        };
        let step = match (state(&planned.from), state(&planned.to)) {
            (None, Some(ReplicaState::Voter)) => return Ok(()),
            (_, None) => client.call(Method::POST, "/v1/admin/moves", json!(planned)).await,
            (_, Some(ReplicaState::Down)) => Err(anyhow::anyhow!("{} is down", planned.to)),
            _ => Ok(()),
        };
        match step {
            Ok(()) => last_progress = Instant::now(),
            Err(error) if last_progress.elapsed() > GIVE_UP_AFTER => return Err(error),
            Err(_) => {}
        }
        tokio::time::sleep(POLL_EVERY).await;
    }
}
