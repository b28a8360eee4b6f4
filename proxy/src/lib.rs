//! The front of Kidoku: HTTP in, calls to shards out. A proxy keeps nothing that it cannot lose.
//!
//! ```text
//! http ─▶ access ─▶ routes ─ Action ─▶ perform ─▶ cache ─▶ cluster ─▶ node
//! ```

mod access;
mod cache;
mod cluster;
mod events;
mod gather;
mod http;
mod perform;
mod render;
mod routes;
mod seal;
mod terms;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use kidoku_model::Origin;
use kidoku_model::protocol::Node;
use kidoku_net::Endpoint;
use tokio_util::sync::CancellationToken;

pub use access::Keys;
pub use http::{HttpClient, Listener, StartError, http_client};
pub use routes::admin::{Status, Verification};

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
    /// Zero turns the cache off.
    pub cache_ttl: Duration,
    pub cache_bytes: u64,
}

pub struct Proxy {
    settings: Settings,
    keys: ArcSwap<Keys>,
    routes: routes::Table,
    seal: seal::Seal,
    cluster: cluster::Cluster,
    cache: cache::Cache,
    hub: events::Hub,
    /// Cancelled when the proxy begins to drain: streams end, and waiting calls answer.
    stopping: CancellationToken,
}

impl Proxy {
    /// `local` are the nodes in this process, which are called directly.
    pub fn start(
        settings: Settings,
        endpoint: Endpoint,
        local: HashMap<String, Arc<dyn Node>>,
    ) -> Arc<Self> {
        let proxy = Arc::new(Self {
            keys: ArcSwap::from_pointee(settings.keys.clone()),
            routes: routes::Table::new(),
            seal: seal::Seal::new(&settings.cluster, settings.shards),
            cluster: cluster::Cluster::new(
                &settings,
                cluster::Nodes::new(&settings, endpoint, local),
            ),
            cache: cache::Cache::new(settings.cache_ttl, settings.cache_bytes),
            hub: events::Hub::new(settings.shards),
            stopping: CancellationToken::new(),
            settings,
        });
        for shard in proxy.cluster.ids() {
            let proxy = proxy.clone();
            tokio::spawn(async move { proxy.cluster.follow(shard).await });
        }
        proxy
    }

    fn datacenter(&self, origin: Origin) -> &str {
        self.settings.datacenters.get(origin as usize).map_or("", String::as_str)
    }
}
