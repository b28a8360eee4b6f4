//! Keeps the node's [`Fitness`](crate::fitness::Fitness) current: it watches the disk, the
//! clock and the routes, and asks the other nodes about theirs.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kidoku_net::Role;
use tokio::time::{sleep, timeout};

use super::disk_pace::DiskPace;
use crate::fitness::{Unfit, Unreached};
use crate::host::Host;
use crate::raft::network::ask_health;
use crate::shard::Replicas;
use crate::store::Budget;

const ROUND: Duration = Duration::from_millis(250);
/// A disk that has kept one sync or one batch's reads waiting for this long counts as hung.
const HUNG_AFTER: Duration = Duration::from_secs(3);
/// The same for a flush that no write is waiting for yet. Syncing a large file can take seconds.
const IDLE_FLUSH_HUNG_AFTER: Duration = Duration::from_secs(30);
const ASK_TIMEOUT: Duration = Duration::from_millis(500);

/// Runs until dropped.
pub async fn run(host: Arc<Host>, replicas: Arc<Replicas>) {
    tokio::join!(watch_disk(&host, &replicas), watch_others(&host));
}

/// Only times work that was asked for anyway, so an idle disk stays idle.
async fn watch_disk(host: &Host, replicas: &Replicas) {
    let (mut pace, mut syncs) = (DiskPace::default(), host.wal.syncs());
    let mut judge = |sync_wait| {
        judge_disk(host, replicas, sync_wait);
        let before = std::mem::replace(&mut syncs, host.wal.syncs());
        let mean_sync = (syncs.1 - before.1).checked_div((syncs.0 - before.0) as u32);
        let unfinished = Some(sync_wait).filter(|wait| !wait.is_zero());
        judge_pace(host, &mut pace, mean_sync.max(unfinished).max(host.table_reads.stall()));
    };
    loop {
        let began = Instant::now();
        let mut sync = pin!(async {
            if host.wal.has_unsynced() {
                host.wal.sync().await.ok();
            }
        });
        while timeout(ROUND, &mut sync).await.is_err() {
            judge(began.elapsed());
        }
        judge(Duration::ZERO);
        sleep(ROUND.saturating_sub(began.elapsed())).await;
    }
}

fn judge_disk(host: &Host, replicas: &Replicas, sync_wait: Duration) {
    let now = Instant::now();
    let flush_waits = replicas.all().map(|replica| replica.data.store().flush_wait(now));
    let is_hung = sync_wait.max(host.table_reads.longest_wait()) > HUNG_AFTER
        || is_flush_hung(flush_waits.max().unwrap_or_default(), &host.memtable_budget);
    if host.fitness.set(Unfit::HungDisk, is_hung) {
        let folder = host.settings.folder.display();
        match is_hung {
            true => tracing::warn!("the disk under {folder} has not answered for {HUNG_AFTER:?}"),
            false => tracing::info!("the disk under {folder} answers again"),
        }
    }
}

/// `wait` is `None` if the disk had no work in this round.
fn judge_pace(host: &Host, pace: &mut DiskPace, wait: Option<Duration>) {
    let now = Instant::now();
    if let Some(wait) = wait {
        pace.note(wait, host.fitness.disk_waits_of_others(), now);
        host.fitness.set_disk_wait(pace.long_wait());
    }
    if host.fitness.set(Unfit::SlowDisk, pace.is_slow(now)) {
        let folder = host.settings.folder.display();
        match pace.is_slow(now) {
            true => tracing::warn!("the disk under {folder} is much slower than the other nodes'"),
            false => tracing::info!("the disk under {folder} no longer counts as slow"),
        }
    }
}

fn is_flush_hung(wait: Duration, memtables: &Budget) -> bool {
    wait > if memtables.is_exceeded() { HUNG_AFTER } else { IDLE_FLUSH_HUNG_AFTER }
}

async fn watch_others(host: &Host) {
    loop {
        if host.has_neighbours() {
            host.fitness.set(Unfit::DoubtedClock, host.clock.is_doubted());
            host.fitness.set_unreached(unreached(host));
            ask_others(host).await;
        }
        sleep(ROUND).await;
    }
}

fn unreached(host: &Host) -> Unreached {
    let (endpoint, origin) = (&host.endpoint, host.settings.policy.origin);
    let count = |role, datacenter| {
        let names = endpoint.directory().names(role, datacenter);
        names.iter().filter(|name| !endpoint.keep_connected(name)).count()
    };
    Unreached {
        proxies: count(Role::Proxy, origin as usize),
        peer_nodes: count(Role::Node, origin.other() as usize),
    }
}

async fn ask_others(host: &Host) {
    let ask = |node: String| async move {
        match ask_health(&host.raft_callers.to(&node), ASK_TIMEOUT).await {
            Some(health) => host.fitness.note(node, health),
            None => host.fitness.note_silence(&node),
        }
    };
    join_all(host.nodes().into_iter().filter(|node| *node != host.settings.name).map(ask)).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flush_that_does_not_get_on_is_a_hung_disk_and_sooner_if_writes_wait_for_it() {
        let memtables = Budget::default();
        let verdicts =
            || [2, 4, 31].map(|wait| is_flush_hung(Duration::from_secs(wait), &memtables));
        assert_eq!(verdicts(), [false, false, true]);
        memtables.set_exceeded(true);
        assert_eq!(verdicts(), [false, true, true]);
    }
}
