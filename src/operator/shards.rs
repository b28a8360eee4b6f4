//! `kidoku shards`: asks for a count, and watches the shards split and their halves spread.
//!
//! The cluster does the work, so an interrupted command changes nothing, and a second one only watches.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http::Method;
use indicatif::ProgressBar;
use kidoku_model::protocol::{LinkHealth, ReplicaState};
use kidoku_proxy::Status;
use serde_json::json;

use super::client::Client;
use crate::output::tell;

const POLL_EVERY: Duration = Duration::from_millis(100);
/// How long it watches while nothing gets on.
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

pub async fn run(client: &Client, count: usize) -> Result<()> {
    let ask = || client.call::<Status>(Method::PUT, "/v1/admin/shards", json!({ "count": count }));
    let (before, wanted) = client.status().await.map(|it| (it.shards.len(), it.shards_wanted))?;
    // Splits that have begun go on while the link is down.
    if wanted != count || before == count {
        ask().await?;
    }
    watch_splits(client, before, count).await?;
    ask().await?;
    let Status { shards, .. } = watch_moves(client).await?;
    client.report(&json!({ "count": count, "shards": shards }), |_| {
        format!("The cluster has {count} {}.\n", if count == 1 { "shard" } else { "shards" })
    })
}

async fn watch_splits(client: &Client, mut reached: usize, count: usize) -> Result<()> {
    let progress = ProgressBar::new(count as u64).with_position(reached as u64);
    let mut last_progress = Instant::now();
    loop {
        let so_far =
            format!("{reached} of {count} shards exist, and the rest follow by themselves");
        let status = client.status().await.context(so_far.clone())?;
        let is_serving = status.shards.iter().all(|shard| shard.serving);
        ensure!(
            !is_serving || status.shards_wanted == count,
            "someone has since asked for another number of shards"
        );
        if status.shards.len() > reached {
            (reached, last_progress) = (status.shards.len(), Instant::now());
            progress.set_position(reached as u64);
            progress.suspend(|| tell(&format!("{reached} of {count} shards\n")));
        }
        // The link joins only equal shards, so it is up once the other datacenter has them too.
        if reached == count && is_serving && status.link.state <= LinkHealth::Up {
            progress.finish_and_clear();
            return Ok(());
        }
        ensure!(
            last_progress.elapsed() < GIVE_UP_AFTER,
            "{so_far} once every shard has a leader and the link is up; see `kidoku status`"
        );
        tokio::time::sleep(POLL_EVERY).await;
    }
}

/// A replica that is down is not waited for.
async fn watch_moves(client: &Client) -> Result<Status> {
    let mut told = 0;
    loop {
        let status =
            client.status().await.context("the moves that are left finish by themselves")?;
        let is_moving = |shard: &&kidoku_proxy::Shard| {
            let is_up = shard.replicas.iter().all(|replica| replica.state != ReplicaState::Down);
            is_up && status.replicas.is_some_and(|wanted| shard.replicas.len() > wanted)
        };
        match status.shards.iter().filter(is_moving).count() {
            0 => return Ok(status),
            left if left != told => {
                tell(&format!("{left} left to move to other nodes\n"));
                told = left;
            }
            _ => {}
        }
        tokio::time::sleep(POLL_EVERY).await;
    }
}
