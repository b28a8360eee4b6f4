//! Keeps the node's [`Fitness`](crate::fitness::Fitness) current: it watches the disk, the
//! clock and the routes, and asks the other nodes about theirs.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kidoku_net::Role;
use tokio::time::{sleep, timeout};

use crate::fitness::{Unfit, Unreached};
use crate::host::Host;
use crate::raft::network::ask_handicap;

const ROUND: Duration = Duration::from_millis(250);
/// A disk that has kept one sync or one batch's reads waiting for this long counts as hung.
const HUNG_AFTER: Duration = Duration::from_secs(3);
const ASK_TIMEOUT: Duration = Duration::from_millis(500);

/// Runs until dropped.
pub async fn run(host: Arc<Host>) {
    if host.settings.replicas > 1 {
        tokio::join!(watch_disk(&host), watch_others(&host));
    } else {
        watch_disk(&host).await;
    }
}

/// Only times work that was asked for anyway, so an idle disk stays idle.
async fn watch_disk(host: &Host) {
    loop {
        let began = Instant::now();
        let mut sync = pin!(async {
            if host.wal.has_unsynced() {
                host.wal.sync().await.ok();
            }
        });
        while timeout(ROUND, &mut sync).await.is_err() {
            judge_disk(host, began.elapsed());
        }
        judge_disk(host, Duration::ZERO);
        sleep(ROUND).await;
    }
}

fn judge_disk(host: &Host, sync_wait: Duration) {
    let is_hung = sync_wait.max(host.table_reads.longest_wait()) > HUNG_AFTER;
    if host.fitness.set(Unfit::HungDisk, is_hung) {
        let folder = host.settings.folder.display();
        match is_hung {
            true => tracing::warn!("the disk under {folder} has not answered for {HUNG_AFTER:?}"),
            false => tracing::info!("the disk under {folder} answers again"),
        }
    }
}

async fn watch_others(host: &Host) {
    loop {
        host.fitness.set(Unfit::DoubtedClock, host.clock.is_doubted());
        host.fitness.set_unreached(unreached(host));
        ask_others(host).await;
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
        if let Some(handicap) = ask_handicap(&host.raft_callers.to(&node), ASK_TIMEOUT).await {
            host.fitness.note(node, handicap);
        }
    };
    join_all(host.nodes().into_iter().filter(|node| *node != host.settings.name).map(ask)).await;
}
