//! The front of Kidoku: HTTP in, calls to shards out. A proxy keeps nothing that it cannot lose.
//!
//! ```text
//! http ─▶ access ─▶ routes ─ Action ─▶ perform ─▶ cache ─▶ cluster ─▶ node
//! ```

mod admin;
mod api;
mod cart;
mod cluster;
mod events;
mod http;
mod listener;
mod observe;
mod read;
mod render;
#[cfg(test)]
mod tests;
mod write;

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

pub use admin::drill::DrillReport;
pub use admin::status::{Status, Verification};
pub use api::routes::admin::backup::Restoring;
pub use api::routes::insights::{Bots, Top, TopKey};
pub use cart::worker::{BackendSettings, LaneLimits};
pub use http::access::Keys;
pub use http::{HttpClient, http_client};
pub use listener::{Listener, StartError};
pub use observe::capture::CaptureSettings;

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
    routes: api::Table,
    seal: http::seal::Seal,
    cluster: cluster::Cluster,
    cache: read::cache::Cache,
    hub: events::Hub,
    blocks: cart::blocks::Blocks,
    insights: observe::insights::Insights,
    siblings: observe::siblings::Siblings,
    metrics: observe::metrics::scrape::Metrics,
    capture: Option<observe::capture::Capture>,
    worker: Option<Arc<cart::worker::Worker>>,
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
            (api::Table::new(), cluster::Nodes::new(&settings, endpoint.as_ref(), local));
        let work = TaskTracker::new();
        let capture =
            settings.capture.as_ref().map(|to| observe::capture::Capture::start(to, &work));
        let proxy = Arc::new(Self {
            keys: ArcSwap::from_pointee(settings.keys.clone()),
            seal: http::seal::Seal::new(&settings.cluster, settings.shards),
            cluster: cluster::Cluster::new(&settings, nodes),
            cache: read::cache::Cache::new(settings.cache_ttl, settings.cache_bytes),
            hub: events::Hub::new(settings.shards),
            blocks: cart::blocks::Blocks::default(),
            insights: observe::insights::Insights::default(),
            siblings: observe::siblings::Siblings::new(&settings, endpoint.as_ref()),
            metrics: observe::metrics::scrape::Metrics::new(routes.routes.len()),
            worker: settings
                .backend
                .clone()
                .map(cart::worker::Worker::new)
                .transpose()?
                .map(Arc::new),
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
    fn own_terms(&self) -> http::options::Terms {
        http::options::Terms::new(
            http::access::Access::App,
            tokio::time::Instant::now() + self.settings.deadline,
        )
    }

    fn datacenter(&self, origin: Origin) -> &str {
        self.settings.datacenters.get(origin as usize).map_or("", String::as_str)
    }
}
