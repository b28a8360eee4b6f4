//! `kidoku replicas`: sets the count, and watches the shards get there.
//!
//! The nodes do the work, so an interrupted command changes nothing, and a second one only watches.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http::Method;
use indicatif::ProgressBar;
use kidoku_model::protocol::ReplicaState;
use kidoku_proxy::Status;
use serde_json::json;

use super::client::Client;
use crate::output::tell;

const POLL_EVERY: Duration = Duration::from_millis(200);
/// How long a proxy may take to see nodes that have only just been listed in its file.
const FILE_NOTICED_WITHIN: Duration = Duration::from_secs(3);
/// How long it watches while no shard gets there and no replica is being built.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);

pub async fn run(client: &Client, count: usize) -> Result<()> {
    let began = Instant::now();
    while count == 3
        && client.status().await?.nodes.len() < count
        && began.elapsed() < FILE_NOTICED_WITHIN
    {
        tokio::time::sleep(POLL_EVERY).await;
    }
    let status = client.call(Method::PUT, "/v1/admin/replicas", json!({ "count": count })).await?;
    let status = watch(client, status, count).await?;
    let Status { datacenter, shards, .. } = &status;
    let result = json!({ "datacenter": datacenter, "replicas": count, "shards": shards });
    client.report(&result, |_| {
        let replicas =
            if count == 1 { "1 replica".to_owned() } else { format!("{count} replicas") };
        format!("{datacenter} keeps {replicas} of each shard.\n")
    })
}

async fn watch(client: &Client, mut status: Status, count: usize) -> Result<Status> {
    let progress = ProgressBar::new(status.shards.len() as u64);
    let (mut most_done, mut last_progress) = (0, Instant::now());
    loop {
        ensure!(
            status.replicas.is_none_or(|now| now == count),
            "someone has since asked for another number of replicas"
        );
        let (done, all) = (shards_done(&status, count), status.shards.len());
        if done > most_done {
            progress.set_position(done as u64);
            progress.suspend(|| tell(&format!("{done} of {all} shards are done\n")));
        }
        if done == all {
            progress.finish_and_clear();
            return Ok(status);
        }
        if done > most_done || is_building(&status, count) {
            (most_done, last_progress) = (most_done.max(done), Instant::now());
        }
        let so_far =
            || format!("{done} of {all} shards are done, and the rest follow by themselves");
        ensure!(
            last_progress.elapsed() < GIVE_UP_AFTER,
            "{} once enough nodes are up; see `kidoku status`",
            so_far()
        );
        tokio::time::sleep(POLL_EVERY).await;
        status = client.status().await.with_context(so_far)?;
    }
}

fn shards_done(status: &Status, count: usize) -> usize {
    let shards = status.shards.iter().filter(|shard| shard.leader.is_some());
    shards.filter(|shard| shard.missing_voters == 0 && shard.replicas.len() == count).count()
}

/// Whether some shard will get there with no more than time: enough of its replicas are up.
fn is_building(status: &Status, count: usize) -> bool {
    status.shards.iter().any(|shard| {
        let states = || shard.replicas.iter().map(|replica| replica.state);
        states().any(|state| state == ReplicaState::CatchingUp)
            && states().filter(|state| *state != ReplicaState::Down).count() >= count
    })
}
