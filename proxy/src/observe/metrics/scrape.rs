//! `/metrics`. Labels hold routes, statuses and the names in the cluster's file; never a user's text.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::cart::Lane;
use kidoku_model::protocol::{self, Admin, Answer, LinkHealth, NodeStatus, ReplicaState};
use kidoku_model::{Refusal, ShardId, Span};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::time::{Instant, timeout};

use crate::Proxy;
use crate::api::{Call, Route};
use crate::http::{Body, Served};
use crate::write::Action;

const NODE_PATIENCE: Duration = Duration::from_secs(1);

type Labels = Vec<(&'static str, String)>;

/// What is counted on the way of every request. The rest is gathered when asked for.
pub struct Metrics {
    latencies: Family<Labels, Histogram, fn() -> Histogram>,
    /// Each route's member of that family, once it has been called.
    by_route: Vec<OnceLock<Histogram>>,
    /// By the first digit of the status.
    replies: [AtomicU64; 6],
    /// By `CacheResult`.
    cache: [AtomicU64; 3],
}

impl Metrics {
    pub fn new(routes: usize) -> Self {
        Self {
            latencies: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_125, 2.0, 17))
            }),
            by_route: (0..routes).map(|_| OnceLock::new()).collect(),
            replies: Default::default(),
            cache: Default::default(),
        }
    }

    pub fn observe(&self, route: &Route, served: &Served, latency: Duration) {
        let labels =
            || vec![("method", route.method.to_string()), ("route", route.path.to_owned())];
        let histogram = self.by_route[route.index]
            .get_or_init(|| self.latencies.get_or_create(&labels()).clone());
        histogram.observe(latency.as_secs_f64());
        self.replies[usize::from(served.status.as_u16() / 100)].fetch_add(1, Relaxed);
        served.cache.map(|result| self.cache[result as usize].fetch_add(1, Relaxed));
    }
}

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

struct Sheet(Registry);

impl Sheet {
    fn gauge(&mut self, name: &str, help: &str, samples: Samples) {
        let family = Family::<Labels, Gauge<f64, AtomicU64>>::default();
        for (labels, value) in samples {
            family.get_or_create(&labels).set(value);
        }
        self.0.register(name, help, family);
    }

    fn counter(&mut self, name: &str, help: &str, samples: Samples) {
        let family = Family::<Labels, Counter<f64, AtomicU64>>::default();
        for (labels, value) in samples {
            family.get_or_create(&labels).inc_by(value);
        }
        self.0.register(name, help, family);
    }

    fn proxy(&mut self, proxy: &Proxy) {
        let (metrics, hedger, read) =
            (&proxy.metrics, &proxy.cluster.hedger, |count: &AtomicU64| count.load(Relaxed) as f64);
        self.0.register("request_seconds", "Time to a reply's headers", metrics.latencies.clone());
        self.counter(
            "replies",
            "Replies, by class of status",
            by(
                "class",
                [2, 4, 5].map(|class| (format!("{class}xx"), read(&metrics.replies[class]))),
            ),
        );
        self.counter(
            "cache_reads",
            "Reads, by what the cache did",
            by("result", ["hit", "miss", "bypass"].into_iter().zip(metrics.cache.iter().map(read))),
        );
        self.gauge("cache_bytes", "The size of the cache", one(proxy.cache.bytes() as f64));
        let hedges = [("sent", &hedger.sent), ("won", &hedger.won), ("refused", &hedger.refused)];
        self.counter(
            "hedges",
            "Hedged reads sent, won, and refused for want of budget",
            by("result", hedges.map(|(result, count)| (result, read(count)))),
        );
        self.gauge("event_streams", "Open event streams", one(proxy.hub.listeners() as f64));
        self.gauge(
            "tasks",
            "Tasks alive in this process",
            one(tokio::runtime::Handle::current().metrics().num_alive_tasks() as f64),
        );
        if let Some(worker) = &proxy.worker {
            let limiter = worker.limiter.lock();
            let running = [("normal", Lane::Normal), ("hot", Lane::Hot)]
                .map(|(name, lane)| (name, limiter.running(lane) as f64));
            self.gauge(
                "backend_calls",
                "Calls that the built-in worker has under way",
                by("lane", running),
            );
            self.gauge(
                "backend_limit",
                "How many it allows at once, from the backend's latency",
                one(limiter.limit() as f64),
            );
        }
    }

    fn shards(&mut self, status: &crate::Status) {
        let each = |value: fn(&crate::admin::status::Shard) -> f64| {
            by("shard", status.shards.iter().map(|shard| (shard.shard, value(shard))))
        };
        self.gauge(
            "shard_serving",
            "Whether the shard has a leader that serves",
            each(|shard| shard.serving.into()),
        );
        let unwell = each(|shard| {
            shard.replicas.iter().filter(|replica| replica.state != ReplicaState::Voter).count()
                as f64
        });
        self.gauge("shard_replicas_unwell", "Replicas that are down or catching up", unwell);
        let queued = ["normal", "hot"]
            .into_iter()
            .zip([status.queued.normal, status.queued.hot].map(|count| count as f64));
        self.gauge("cart_queued", "Cart requests waiting to start", by("lane", queued));
        if status.link.state != LinkHealth::None {
            self.gauge(
                "link_up",
                "Whether every shard is connected to the other datacenter",
                one((status.link.state == LinkHealth::Up).into()),
            );
            self.gauge(
                "link_lag_seconds",
                "The age of the oldest unconfirmed write",
                one(seconds(status.link.lag_seconds)),
            );
            self.gauge(
                "link_pending",
                "Writes that the other datacenter has not confirmed",
                one(status.link.pending as f64),
            );
        }
    }

    fn nodes(&mut self, nodes: &[(String, Option<NodeStatus>)]) {
        let each = |value: fn(&NodeStatus) -> f64| {
            by(
                "node",
                nodes.iter().filter_map(|(name, status)| Some((name, value(status.as_ref()?)))),
            )
        };
        self.gauge(
            "node_up",
            "Whether the node answers",
            by("node", nodes.iter().map(|(name, status)| (name, status.is_some().into()))),
        );
        self.counter("node_fsyncs", "Syncs of the WAL", each(|node| node.syncs as f64));
        self.counter(
            "node_fsync_seconds",
            "Time spent writing and syncing the WAL",
            each(|node| seconds(node.sync_time)),
        );
        self.counter("node_reads", "Reads that reached the node", each(|node| node.reads as f64));
        self.gauge(
            "node_queued_writes",
            "Calls waiting for a shard's next batch",
            each(|node| node.queued as f64),
        );
        self.gauge("node_wal_bytes", "The size of the WAL", each(|node| node.wal_bytes as f64));
        self.gauge(
            "node_table_bytes",
            "The size of the table files",
            each(|node| node.table_bytes as f64),
        );
        self.gauge(
            "node_memtable_bytes",
            "The size of the rows not yet flushed",
            each(|node| node.memtable_bytes as f64),
        );
    }
}

pub fn scrape(call: Call<'_>) -> Result<Action, Refusal> {
    let proxy = call.proxy.clone();
    Action::run(async move {
        let nodes = proxy.cluster.nodes.all().into_iter().map(async |node| {
            let asked = timeout(
                NODE_PATIENCE,
                node.call(ShardId(0), protocol::Call::Admin(Admin::Node), NODE_PATIENCE),
            )
            .await;
            (
                node.name.clone(),
                if let Ok(Ok(Answer::Node(status))) = asked { Some(status) } else { None },
            )
        });
        let (status, nodes) = tokio::join!(
            proxy.status(proxy.settings.origin, Instant::now() + NODE_PATIENCE),
            join_all(nodes)
        );
        let (mut sheet, mut text) = (Sheet(Registry::with_prefix("kidoku")), String::new());
        sheet.proxy(&proxy);
        sheet.shards(&status?);
        sheet.nodes(&nodes);
        encode(&mut text, &sheet.0)
            .map_err(|_| Refusal::unavailable("the metrics could not be written"))?;
        // Each line of a metric without labels would otherwise carry an empty pair of braces.
        let text = text.replace("{} ", " ");
        Ok(Served::new(
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
            Body::Whole(text.into()),
        ))
    })
}
