//! What a node reports of itself. Nothing here waits for its disk or for another process.

use std::sync::atomic::Ordering::Relaxed;

use kidoku_model::protocol::NodeStatus;

use crate::fitness::{Unfit, Unreached};
use crate::host::Host;
use crate::raft::config::STEP_DOWN_AFTER;
use crate::shard::{Replica, Replicas};

pub fn status(host: &Host, replicas: &Replicas) -> NodeStatus {
    let ((syncs, sync_time), handicap) = (host.wal.syncs(), host.fitness.own());
    let sum = |of: fn(&Replica) -> u64| replicas.all().map(|replica| of(&replica)).sum();
    let Unreached { proxies, peer_nodes } = handicap.unreached;
    let is_unfit = handicap.has(Unfit::HungDisk) || handicap.has(Unfit::Stopping);
    NodeStatus {
        syncs,
        sync_time: sync_time.into(),
        wal_bytes: host.wal.bytes(),
        table_bytes: sum(|replica| replica.data.store().table_bytes()),
        memtable_bytes: sum(|replica| replica.data.store().memtable_bytes()),
        queued: sum(|replica| replica.queued() as u64),
        reads: host.reads.load(Relaxed),
        refused: host.endpoint.refused(),
        clocks: host.clock.status(host.endpoint.directory()),
        wal_keep_bytes: host.settings.wal_keep,
        shards_led: sum(|replica| replica.is_leading().into()),
        is_disk_hung: handicap.has(Unfit::HungDisk),
        is_disk_slow: handicap.has(Unfit::SlowDisk),
        unreached: host.has_neighbours().then_some([proxies as u64, peer_nodes as u64]),
        unready: is_unfit.then(|| handicap.to_string()).or_else(|| replica_trouble(host, replicas)),
    }
}

fn replica_trouble(host: &Host, replicas: &Replicas) -> Option<String> {
    // With nodes to spare, a blank replica is of a shard that others hold.
    let kept = host.census.replicas().unwrap_or(host.settings.replicas);
    let holds_every_shard = host.nodes().len() <= kept;
    replicas.expected().into_iter().find_map(|shard| {
        let trouble = match replicas.get(shard) {
            None => "is damaged",
            Some(replica) if replica.is_leading() => return None,
            Some(replica) if replica.data.log.is_blank() && !holds_every_shard => return None,
            Some(replica) if !replica.group.has_heard_within(STEP_DOWN_AFTER) => {
                "hears from no leader"
            }
            Some(replica) if !replica.group.is_voter() => "is being rebuilt",
            Some(_) => return None,
        };
        Some(format!("its replica of shard {shard} {trouble}"))
    })
}
