//! Splitting shards until there are as many as an operator has asked for.
//!
//! The count is stored in the first shard, and every proxy hears of it in that shard's feed. Each then
//! asks for the same next split, which a shard makes only once. So the work goes on whoever stops.

use std::iter::successors;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::protocol::{Admin, Answer, Call, LinkHealth};
use kidoku_model::{Code, Refusal, ShardId};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::cluster::{Cluster, across_splits, unexpected_answer};

/// Long enough for the replicas of both datacenters to write out their memtables.
const SPLIT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the halves of one split are given to link up, before the next begins without that.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_millis(20);

/// Zero if nobody has asked. Until a new first shard is heard from, what its parent said stands.
pub fn shards_wanted(cluster: &Cluster) -> u16 {
    let mut firsts = successors(Some(cluster.first()), |shard| shard.parent());
    firsts.find_map(|id| cluster.shard(id).placement.borrow().shards_wanted).unwrap_or_default()
}

/// Records the count. Asking for as many as there are stops the splits that are left, and spreads the halves.
pub async fn want_shards(cluster: &Cluster, count: u64, deadline: Instant) -> Result<(), Refusal> {
    let statuses = cluster.admin_all(Admin::Status, deadline).await?;
    // Splits that came from the other datacenter may have left gaps in the numbers.
    let least = cluster.ids().map(|id| id.number() + 1).max().unwrap_or_default();
    let Some(count) = u16::try_from(count).ok().filter(|it| (least..=ShardId::MOST).contains(it))
    else {
        return Err(Refusal::invalid(format!(
            "`count` must be from {least} to {}: shards split, and never merge",
            ShardId::MOST
        )));
    };
    if usize::from(count) > statuses.len() {
        statuses.iter().try_for_each(check_ready)?;
    }
    let call = Call::Admin(Admin::WantShards(count));
    across_splits(|| cluster.call(cluster.first(), &call, true, deadline)).await?;
    let mut placements = cluster.shard(cluster.first()).placement.subscribe();
    let heard = placements.wait_for(|it| it.shards_wanted == Some(count) || !it.is_current);
    timeout_at(deadline, heard).await.ok();
    if usize::from(count) == statuses.len() {
        timeout_at(deadline, spread(cluster)).await.ok();
    }
    Ok(())
}

fn check_ready(status: &Answer) -> Result<(), Refusal> {
    match status {
        Answer::Status(status) if status.link > LinkHealth::Up => Err(Refusal::new(
            Code::PeerUnreachable,
            "both datacenters split together, so the link between them has to be up to begin",
        )),
        Answer::Status(status) if !status.serving => {
            Err(Refusal::unavailable("a shard is not serving; see `kidoku status`"))
        }
        Answer::Status(_) => Ok(()),
        _ => Err(unexpected_answer()),
    }
}

/// Runs for as long as the proxy does.
pub async fn keep_splitting(cluster: Arc<Cluster>) {
    loop {
        let first = cluster.shard(cluster.first());
        let mut placements = first.placement.subscribe();
        let wanted = placements.borrow_and_update().shards_wanted.unwrap_or_default();
        let due = || cluster.ids().filter(|id| id.is_split_at(wanted));
        match due().min_by_key(|id| id.halves()[1].number()) {
            Some(next) => {
                split(&cluster, next).await;
                if due().next().is_none() {
                    spread(&cluster).await;
                }
            }
            None => _ = first.split.run_until_cancelled(placements.changed()).await,
        }
    }
}

/// Any node can do that. All proxies turn to the same one, so that their calls take turns.
async fn spread(cluster: &Cluster) {
    let Some(node) = cluster.shard(cluster.first()).leader() else { return };
    let call = node.call(ShardId::WHOLE, Call::Admin(Admin::Spread), SPLIT_TIMEOUT);
    timeout(SPLIT_TIMEOUT, call).await.ok();
}

/// One at a time, so that only one shard's writes wait.
async fn split(cluster: &Cluster, shard: ShardId) {
    let deadline = Instant::now() + SPLIT_TIMEOUT;
    let is_unready = async |shard| {
        let status = cluster.call(shard, &Call::Admin(Admin::Status), true, deadline).await;
        status.is_ok_and(|status| check_ready(&status).is_err())
    };
    // The halves of a shard whose link is down will not link up either.
    let was_unready = is_unready(shard).await;
    if cluster.call(shard, &Call::Admin(Admin::Split), true, deadline).await.is_err() {
        sleep(RETRY_AFTER).await;
    }
    let settle = async {
        cluster.shard(shard).split.cancelled().await;
        for half in shard.halves() {
            while !was_unready && is_unready(half).await {
                sleep(RETRY_AFTER).await;
            }
        }
    };
    timeout(SETTLE_TIMEOUT, settle).await.ok();
}
