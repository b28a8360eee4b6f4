//! The name, help text and value of a proxy's metrics. Those about nodes are in `nodes.rs`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::protocol::{self, Admin, Answer, LinkHealth, NodeStatus, ReplicaState};
use kidoku_model::{Refusal, ShardId};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::DescriptorEncoder;
use tokio::time::timeout;

use super::exposition::{by, counter, gauge, one, registry, reply, seconds};
use super::nodes::{encode_clocks, encode_nodes, encode_process};
use super::requests::RequestMetrics;
use crate::admin::{self, Status, WitnessHealth};
use crate::cluster::{NodeHandle, Nodes};
use crate::http::HttpReply;
use crate::read::Hedger;

/// What the built-in worker asks of the backend.
pub struct BackendLoad {
    /// Calls under way, by lane.
    pub running: [usize; 2],
    pub limit: usize,
    pub is_failing: bool,
}

/// All that one reply to `/metrics` reports.
pub struct Scrape {
    pub requests: Arc<RequestMetrics>,
    pub hedger: Arc<Hedger>,
    pub called: Vec<Arc<NodeHandle>>,
    pub cache_bytes: u64,
    pub event_streams: usize,
    pub reload_failed: bool,
    pub backend: Option<BackendLoad>,
    pub status: Status,
    pub nodes: Vec<(String, Option<NodeStatus>)>,
}

/// Each node's name, with its status if it gives one within `limit`.
pub async fn node_statuses(nodes: &Nodes, limit: Duration) -> Vec<(String, Option<NodeStatus>)> {
    let statuses = nodes.all().into_iter().map(async |node| {
        let call = node.call(ShardId::WHOLE, protocol::Call::Admin(Admin::Node), limit);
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
        self.encode_carts(&mut out)?;
        self.encode_backup(&mut out)?;
        encode_process(&mut out, self.reload_failed, &self.status.refused)?;
        encode_clocks(&mut out, &self.status.clocks)?;
        let up = self.nodes.iter().map(|(name, status)| (name, status.is_some().into()));
        gauge(&mut out, "node_up", "Whether the node answers.", by("node", up))?;
        let answered =
            self.nodes.iter().filter_map(|(name, status)| Some((name, status.as_ref()?)));
        encode_nodes(&mut out, &Vec::from_iter(answered))
    }
}

impl Scrape {
    pub fn into_reply(self) -> Result<HttpReply, Refusal> {
        let latencies = self.requests.latencies.clone();
        let mut registry = registry(self);
        registry.register("request_seconds", "Time to a reply's headers", latencies);
        reply(&registry)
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
            gauge(
                out,
                "backend_failing",
                "Whether so many calls in a row have failed that the backend is only probed.",
                one(backend.is_failing.into()),
            )?;
        }
        Ok(())
    }

    fn encode_carts(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let (status, carts) = (&self.status, &self.status.carts);
        gauge(
            out,
            "carts_served",
            "Whether a cart write sent to this datacenter could be decided.",
            one(status.carts_unserved.is_none().into()),
        )?;
        gauge(
            out,
            "carts_deciding",
            "Whether this datacenter decides the carts of every shard.",
            one(carts.deciding.into()),
        )?;
        let homes = BTreeSet::from_iter(status.shards.iter().flat_map(|shard| &shard.cart_home));
        gauge(
            out,
            "cart_homes",
            "How many datacenters the shards here name as their cart home.",
            one(homes.len() as f64),
        )?;
        if status.link.state != LinkHealth::None {
            gauge(
                out,
                "carts_in_sync",
                "Whether the standby holds every cart write that was acknowledged or shown.",
                one(carts.in_sync.into()),
            )?;
        }
        if carts.witness != WitnessHealth::None {
            gauge(
                out,
                "witness_up",
                "Whether every shard reaches the witness.",
                one((carts.witness == WitnessHealth::Up).into()),
            )?;
        }
        gauge(
            out,
            "cart_in_doubt",
            "Cart requests that wait for an admin to settle them.",
            one(status.in_doubt as f64),
        )?;
        gauge(
            out,
            "conflicts",
            "Conflicts that have not been dismissed.",
            one(status.conflicts as f64),
        )
    }

    fn encode_backup(&self, out: &mut DescriptorEncoder<'_>) -> fmt::Result {
        let backup = &self.status.backup;
        gauge(
            out,
            "backup_following",
            "Whether `kidoku backup --follow` is reading from this datacenter.",
            one(backup.following.into()),
        )?;
        gauge(
            out,
            "backup_lag_seconds",
            "Writes older than this can be restored from the follower's folder.",
            backup.lag_seconds.map(|lag| one(seconds(lag))).unwrap_or_default(),
        )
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
        gauge(
            out,
            "shard_voters_missing",
            "How many fewer voters are up and current than the shard should have.",
            each(|shard| shard.missing_voters as f64),
        )?;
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
}
