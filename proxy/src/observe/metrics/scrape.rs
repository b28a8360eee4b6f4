//! The name, help text and value of every metric.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::protocol::{self, Admin, Answer, LinkHealth, NodeStatus, ReplicaState};
use kidoku_model::{ShardId, Span};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::text::encode;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::TypedMetric;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tokio::time::timeout;

use super::requests::{Labels, RequestMetrics};
use crate::admin;
use crate::admin::Status;
use crate::cluster::{NodeHandle, Nodes};
use crate::read::Hedger;

/// Values under one label, or one value under none.
type Samples = Vec<(Labels, f64)>;

fn one(value: f64) -> Samples {
    vec![(Labels::new(), value)]
}

fn by<K: ToString>(label: &'static str, values: impl IntoIterator<Item = (K, f64)>) -> Samples {
    values.into_iter().map(|(key, value)| (vec![(label, key.to_string())], value)).collect()
}

fn seconds(span: Span) -> f64 {
    Duration::from(span).as_secs_f64()
}

fn gauge(out: &mut DescriptorEncoder<'_>, name: &str, help: &str, samples: Samples) -> fmt::Result {
    family(out, name, help, samples, ConstGauge::new)
}

fn counter(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    samples: Samples,
) -> fmt::Result {
    family(out, name, help, samples, ConstCounter::new)
}

/// Writes a metric, unless it has no samples.
fn family<M: EncodeMetric + TypedMetric>(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    samples: Samples,
    metric: fn(f64) -> M,
) -> fmt::Result {
    if samples.is_empty() {
        return Ok(());
    }
    let mut family = out.encode_descriptor(name, help, None, M::TYPE)?;
    samples
        .into_iter()
        .try_for_each(|(labels, value)| metric(value).encode(family.encode_family(&labels)?))
}

/// What the built-in worker asks of the backend.
pub struct BackendLoad {
    /// Calls under way, by lane.
    pub running: [usize; 2],
    pub limit: usize,
}

/// All that one reply to `/metrics` reports.
pub struct Scrape {
    pub requests: Arc<RequestMetrics>,
    pub hedger: Arc<Hedger>,
    pub called: Vec<Arc<NodeHandle>>,
    pub cache_bytes: u64,
    pub event_streams: usize,
    pub backend: Option<BackendLoad>,
    pub status: Status,
    pub nodes: Vec<(String, Option<NodeStatus>)>,
}

/// Each node's name, with its status if it gives one within `limit`.
pub async fn node_statuses(nodes: &Nodes, limit: Duration) -> Vec<(String, Option<NodeStatus>)> {
    let statuses = nodes.all().into_iter().map(async |node| {
        let call = node.call(ShardId(0), protocol::Call::Admin(Admin::Node), limit);
        let status = match timeout(limit, call).await {
            Ok(Ok(Answer::Node(status))) => Some(status),
            _ => None,
        };
        (node.name.clone(), status)
    });
    join_all(statuses).await
}

impl fmt::Debug for Scrape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scrape").finish_non_exhaustive()
    }
}

impl Collector for Scrape {
    fn encode(&self, mut out: DescriptorEncoder<'_>) -> fmt::Result {
        self.encode_proxy(&mut out)?;
        self.encode_shards(&mut out)?;
        self.encode_clocks(&mut out)?;
        self.encode_nodes(&mut out)
    }
}

impl Scrape {
    /// In the OpenMetrics text format.
    pub fn into_text(self) -> Result<String, fmt::Error> {
        let (mut registry, mut text) = (Registry::with_prefix("kidoku"), String::new());
        let latencies = self.requests.latencies.clone();
        registry.register("request_seconds", "Time to a reply's headers", latencies);
        registry.register_collector(Box::new(self));
        encode(&mut text, &registry).map(|()| text)
    }

    fn encode_proxy(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let (metrics, hedger) = (&self.requests, &self.hedger);
        let read = |count: &AtomicU64| count.load(Relaxed) as f64;
        counter(
            out,
            "replies",
            "Replies, by class of status.",
            by(
                "class",
                [2, 4, 5].map(|class| (format!("{class}xx"), read(&metrics.replies[class]))),
            ),
        )?;
        counter(
            out,
            "cache_reads",
            "Reads, by what the cache did.",
            by("result", ["hit", "miss", "bypass"].into_iter().zip(metrics.cache.iter().map(read))),
        )?;
        gauge(out, "cache_bytes", "The size of the cache.", one(self.cache_bytes as f64))?;
        let hedges = [("sent", &hedger.sent), ("won", &hedger.won), ("refused", &hedger.refused)];
        counter(
            out,
            "hedges",
            "Hedged reads sent, won, and refused for want of budget.",
            by("result", hedges.map(|(result, count)| (result, read(count)))),
        )?;
        let calls = self.called.iter().flat_map(|node| {
            let labels = |kind: &str| vec![("node", node.name.clone()), ("kind", kind.to_owned())];
            node.calls().map(move |(kind, count)| (labels(kind), count as f64))
        });
        counter(
            out,
            "calls_to_nodes",
            "Calls that this proxy has made to each node. One call may read many shards.",
            calls.collect(),
        )?;
        gauge(out, "event_streams", "Open event streams.", one(self.event_streams as f64))?;
        gauge(
            out,
            "tasks",
            "Tasks alive in this process.",
            one(tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64),
        )?;
        if let Some(backend) = &self.backend {
            let running =
                ["normal", "hot"].into_iter().zip(backend.running.map(|calls| calls as f64));
            gauge(
                out,
                "backend_calls",
                "Calls that the built-in worker has under way.",
                by("lane", running),
            )?;
            gauge(
                out,
                "backend_limit",
                "How many it allows at once, from the backend's latency.",
                one(backend.limit as f64),
            )?;
        }
        Ok(())
    }

    fn encode_shards(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let status = &self.status;
        let each = |value: fn(&admin::Shard) -> f64| {
            by("shard", status.shards.iter().map(|shard| (shard.shard, value(shard))))
        };
        gauge(
            out,
            "shard_serving",
            "Whether the shard has a leader that serves.",
            each(|shard| shard.serving.into()),
        )?;
        let unwell = each(|shard| {
            shard.replicas.iter().filter(|replica| replica.state != ReplicaState::Voter).count()
                as f64
        });
        gauge(out, "shard_replicas_unwell", "Replicas that are down or catching up.", unwell)?;
        let queued = ["normal", "hot"]
            .into_iter()
            .zip([status.queued.normal, status.queued.hot].map(|count| count as f64));
        gauge(out, "cart_queued", "Cart requests waiting to start.", by("lane", queued))?;
        if status.link.state != LinkHealth::None {
            gauge(
                out,
                "link_up",
                "Whether every shard is connected to the other datacenter.",
                one((status.link.state == LinkHealth::Up).into()),
            )?;
            gauge(
                out,
                "link_lag_seconds",
                "The age of the oldest unconfirmed write.",
                one(seconds(status.link.lag_seconds)),
            )?;
            gauge(
                out,
                "link_pending",
                "Writes that the other datacenter has not confirmed.",
                one(status.link.pending as f64),
            )?;
        }
        Ok(())
    }

    fn encode_clocks(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let clocks = &self.status.clocks;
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

    fn encode_nodes(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let nodes = &self.nodes;
        let each = |value: fn(&NodeStatus) -> f64| {
            by(
                "node",
                nodes.iter().filter_map(|(name, status)| Some((name, value(status.as_ref()?)))),
            )
        };
        gauge(
            out,
            "node_up",
            "Whether the node answers.",
            by("node", nodes.iter().map(|(name, status)| (name, status.is_some().into()))),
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
}
