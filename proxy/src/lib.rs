//! The front of Kidoku: HTTP in, calls to shards out. A proxy keeps nothing that it cannot lose.
//!
//! ```text
//! http ─▶ access ─▶ routes ─ Action ─▶ perform ─▶ cache ─▶ cluster ─▶ node
//! ```

mod access;
mod blocks;
mod cache;
mod capture;
mod claims;
mod cluster;
mod dashboard;
mod drill;
mod events;
mod gather;
mod http;
mod insights;
mod metrics;
mod perform;
mod render;
mod routes;
mod seal;
mod siblings;
mod terms;
#[cfg(test)]
mod tests;
mod worker;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use kidoku_model::Origin;
use kidoku_model::cart::Lane;
use kidoku_model::protocol::Node;
use kidoku_net::Endpoint;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use access::Keys;
pub use capture::CaptureSettings;
pub use drill::DrillReport;
pub use http::{HttpClient, Listener, StartError, http_client};
pub use routes::admin::{Status, Verification};
pub use routes::backup::Restoring;
pub use routes::insights::{Bots, Top, TopKey};
pub use worker::{BackendSettings, LaneLimits};

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    /// Tokens and cursors are good only in the cluster with this id.
    pub cluster: String,
    pub datacenters: Vec<String>,
    pub origin: Origin,
    pub shards: u16,
    /// `host:port`, for HTTP.
    pub listen: String,
    /// The certificate and key, for HTTPS.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub keys: Keys,
    pub deadline: Duration,
    pub hedge: bool,
    pub max_connections: usize,
    pub capture: Option<CaptureSettings>,
    /// Zero turns the cache off.
    pub cache_ttl: Duration,
    pub cache_bytes: u64,
    /// Where the built-in worker posts; without it there is none.
    pub backend: Option<BackendSettings>,
    /// Normal, then hot.
    pub lanes: [LaneLimits; 2],
    pub bot_per_minute: u64,
}

pub struct Proxy {
    settings: Settings,
    keys: ArcSwap<Keys>,
    routes: routes::Table,
    seal: seal::Seal,
    cluster: cluster::Cluster,
    cache: cache::Cache,
    hub: events::Hub,
    blocks: blocks::Blocks,
    insights: insights::Insights,
    siblings: siblings::Siblings,
    metrics: metrics::Metrics,
    capture: Option<capture::Capture>,
    worker: Option<Arc<worker::Worker>>,
    drilling: Arc<tokio::sync::Mutex<()>>,
    /// What has to finish before the proxy exits: backend calls, and a drill.
    work: TaskTracker,
    /// Cancelled when the proxy begins to drain: streams end, and waiting calls answer.
    stopping: CancellationToken,
}

impl Proxy {
    /// `local` are the nodes in this process, which are called directly. Without an `endpoint`
    /// they are the only ones.
    pub fn start(
        settings: Settings,
        endpoint: Option<Endpoint>,
        local: HashMap<String, Arc<dyn Node>>,
    ) -> Result<Arc<Self>, StartError> {
        let (routes, nodes) =
            (routes::Table::new(), cluster::Nodes::new(&settings, endpoint.as_ref(), local));
        let work = TaskTracker::new();
        let capture = settings.capture.as_ref().map(|to| capture::Capture::start(to, &work));
        let proxy = Arc::new(Self {
            keys: ArcSwap::from_pointee(settings.keys.clone()),
            seal: seal::Seal::new(&settings.cluster, settings.shards),
            cluster: cluster::Cluster::new(&settings, nodes),
            cache: cache::Cache::new(settings.cache_ttl, settings.cache_bytes),
            hub: events::Hub::new(settings.shards),
            blocks: blocks::Blocks::default(),
            insights: insights::Insights::default(),
            siblings: siblings::Siblings::new(&settings, endpoint.as_ref()),
            metrics: metrics::Metrics::new(routes.routes.len()),
            worker: settings.backend.clone().map(worker::Worker::new).transpose()?.map(Arc::new),
            drilling: Arc::default(),
            capture: capture.transpose()?,
            work,
            stopping: CancellationToken::new(),
            routes,
            settings,
        });
        for shard in proxy.cluster.ids() {
            let proxy = proxy.clone();
            tokio::spawn(async move { proxy.cluster.follow(shard).await });
        }
        let ours = proxy.clone();
        tokio::spawn(async move {
            tokio::join!(
                ours.keep_blocks(),
                ours.siblings.keep_counting_heads(),
                ours.cache.keep_sweeping()
            )
        });
        if let Some(endpoint) = endpoint {
            tokio::spawn(proxy.clone().answer_siblings(endpoint));
        }
        if let Some(worker) = &proxy.worker {
            for lane in Lane::BOTH {
                proxy.work.spawn(worker.clone().run(proxy.clone(), lane));
            }
        }
        Ok(proxy)
    }

    /// The terms of a call that the proxy makes for itself.
    fn own_terms(&self) -> terms::Terms {
        terms::Terms::new(access::Access::App, tokio::time::Instant::now() + self.settings.deadline)
    }

    fn datacenter(&self, origin: Origin) -> &str {
        self.settings.datacenters.get(origin as usize).map_or("", String::as_str)
    }
}
