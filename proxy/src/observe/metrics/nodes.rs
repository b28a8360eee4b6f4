//! The metrics that a proxy reports for each node, and a node for itself under the same names.

use std::fmt;

use kidoku_model::Refusal;
use kidoku_model::protocol::{ClockStatus, MismatchKind, NodeStatus, RefusedPeer};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;

use super::exposition::{by, counter, gauge, one, registry, reply, seconds};
use crate::http::HttpReply;

/// All that a node's own `/metrics` reports. It has no `node_up`, which says that proxies reach it.
#[derive(Debug)]
pub struct NodeScrape {
    pub name: String,
    pub status: NodeStatus,
    pub reload_failed: bool,
}

impl NodeScrape {
    pub fn into_reply(self) -> Result<HttpReply, Refusal> {
        reply(&registry(self))
    }
}

impl Collector for NodeScrape {
    fn encode(&self, mut out: DescriptorEncoder<'_>) -> fmt::Result {
        encode_process(&mut out, self.reload_failed, &self.status.refused)?;
        encode_clocks(&mut out, &self.status.clocks)?;
        encode_nodes(&mut out, &[(&self.name, &self.status)])
    }
}

pub fn encode_process(
    out: &mut DescriptorEncoder<'_>,
    reload_failed: bool,
    refused: &[RefusedPeer],
) -> fmt::Result {
    gauge(
        out,
        "reload_failed",
        "Whether the last SIGHUP was refused, so that old keys and certificates are in force.",
        one(reload_failed.into()),
    )?;
    let reasons = [
        ("protocol", MismatchKind::Protocol),
        ("shape", MismatchKind::Shape),
        ("identity", MismatchKind::Identity),
    ];
    let count = |reason| refused.iter().filter(|peer| peer.reason == reason).count() as f64;
    gauge(
        out,
        "refused_processes",
        "Running processes that cannot be worked with.",
        by("reason", reasons.map(|(label, reason)| (label, count(reason)))),
    )
}

pub fn encode_clocks(out: &mut DescriptorEncoder<'_>, clocks: &ClockStatus) -> fmt::Result {
    let skewed = clocks.skewed.iter().map(|clock| (&clock.process, clock.ahead_seconds as f64));
    gauge(
        out,
        "clock_ahead_seconds",
        "How far a clock is ahead, or if negative behind. Only for those past clock.max_skew.",
        by("process", skewed),
    )?;
    gauge(
        out,
        "clock_settled",
        "Whether a time is trusted. While none is, nothing is deleted by age.",
        one(clocks.unsettled.is_none().into()),
    )
}

pub fn encode_nodes(
    out: &mut DescriptorEncoder<'_>,
    nodes: &[(&String, &NodeStatus)],
) -> fmt::Result {
    let each = |value: fn(&NodeStatus) -> f64| {
        by("node", nodes.iter().map(|(name, status)| (name, value(status))))
    };
    gauge(
        out,
        "node_ready",
        "Whether its disk answers, and each of its replicas votes and has a leader.",
        each(|node| node.unready.is_none().into()),
    )?;
    gauge(
        out,
        "node_disk_hung",
        "Whether its disk has stopped answering.",
        each(|node| node.is_disk_hung.into()),
    )?;
    gauge(
        out,
        "node_disk_slow",
        "Whether its disk is so much slower than the other nodes' that it leaves the lead to them.",
        each(|node| node.is_disk_slow.into()),
    )?;
    gauge(
        out,
        "node_shards_led",
        "The shards that it leads.",
        each(|node| node.shards_led as f64),
    )?;
    let unreached = nodes.iter().flat_map(|(name, status)| {
        let labels = |kind: &str| vec![("node", (*name).clone()), ("kind", kind.to_owned())];
        let counts = ["proxy", "peer_node"].into_iter().zip(status.unreached.into_iter().flatten());
        counts.map(move |(kind, count)| (labels(kind), count as f64))
    });
    gauge(
        out,
        "node_unreached",
        "Its datacenter's proxies, and the other's nodes, that it cannot reach. Only with several nodes.",
        unreached.collect(),
    )?;
    gauge(
        out,
        "node_wal_keep_bytes",
        "The setting wal.keep.",
        each(|node| node.wal_keep_bytes as f64),
    )?;
    counter(out, "node_fsyncs", "Syncs of the WAL.", each(|node| node.syncs as f64))?;
    counter(
        out,
        "node_fsync_seconds",
        "Time spent writing and syncing the WAL.",
        each(|node| seconds(node.sync_time)),
    )?;
    counter(out, "node_reads", "Reads that reached the node.", each(|node| node.reads as f64))?;
    gauge(
        out,
        "node_queued_writes",
        "Calls waiting for a shard's next batch.",
        each(|node| node.queued as f64),
    )?;
    gauge(out, "node_wal_bytes", "The size of the WAL.", each(|node| node.wal_bytes as f64))?;
    gauge(
        out,
        "node_table_bytes",
        "The size of the table files.",
        each(|node| node.table_bytes as f64),
    )?;
    gauge(
        out,
        "node_memtable_bytes",
        "The size of the rows not yet flushed.",
        each(|node| node.memtable_bytes as f64),
    )
}
