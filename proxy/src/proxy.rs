//! Builds the parts of a proxy from its settings, hands each what it uses, and starts their loops.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::Origin;
use kidoku_model::cart::Lane;
use kidoku_model::protocol::Node;
use kidoku_net::{Clock, Endpoint, Purpose, Stream};

use crate::admin::{Drills, Readiness, growth};
use crate::api::{ROUTER, RequestHandler, Services};
use crate::cart::{BackendSettings, Blocks, Claims, LaneLimits, Orders, Worker};
use crate::cluster::{Cluster, Datacenters, Nodes};
use crate::erase::Eraser;
use crate::events::Hub;
use crate::http::{Keys, Seal};
use crate::lifecycle::{Shutdown, StartError};
use crate::observe::{Capture, CaptureSettings, Census, Insights, Meter, RequestMetrics, Siblings};
use crate::read::{Cache, Hedger, Reader};
use crate::render::Renderer;
use crate::write::Writer;

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    /// Tokens and cursors are good only in the cluster with this id.
    pub cluster: String,
    pub datacenters: Vec<String>,
    pub origin: Origin,
    /// How many the cluster started with.
    pub shards: u16,
    /// `host:port`, for HTTP.
    pub listen: String,
    /// The certificate and key, for HTTPS.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub keys: Keys,
    pub deadline: Duration,
    pub max_skew: Duration,
    /// How long the home must be silent before the other takes over. `None` without a witness.
    pub failover_after: Option<Duration>,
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

/// A running proxy, for a [`Listener`](crate::Listener) to serve.
pub struct Proxy {
    pub(crate) settings: Settings,
    pub(crate) handler: Arc<RequestHandler>,
    pub(crate) shutdown: Shutdown,
}

impl Proxy {
    /// `local` are the nodes in this process, which are called directly. Without an `endpoint`
    /// they are the only ones.
    pub fn start(
        settings: Settings,
        endpoint: Option<Endpoint>,
        local: HashMap<String, Arc<dyn Node>>,
    ) -> Result<Arc<Self>, StartError> {
        let shutdown = Shutdown::default();
        let clock = Clock::new(&settings.name, settings.max_skew);
        let services = build_services(&settings, endpoint.as_ref(), local, &clock, &shutdown)?;
        let capture =
            settings.capture.as_ref().map(|to| Capture::start(to, &shutdown.work)).transpose()?;
        spawn_loops(&services, &settings, endpoint, clock, &shutdown);
        let handler =
            RequestHandler::new(services, settings.keys.clone(), capture, settings.max_connections);
        Ok(Arc::new(Self { settings, handler: Arc::new(handler), shutdown }))
    }

    /// For `/metrics`.
    pub fn note_reload(&self, has_failed: bool) {
        self.handler.services.reload_failed.store(has_failed, Relaxed);
    }
}

fn build_services(
    settings: &Settings,
    endpoint: Option<&Endpoint>,
    local: HashMap<String, Arc<dyn Node>>,
    clock: &Arc<Clock>,
    shutdown: &Shutdown,
) -> Result<Services, StartError> {
    let (origin, stopping) = (settings.origin, &shutdown.stopping);
    let nodes = Nodes::new(origin, endpoint, local);
    let datacenters = Datacenters { names: settings.datacenters.clone(), local: origin };
    let cluster = Arc::new(Cluster::new(settings.shards, nodes, datacenters, settings.deadline));

    let seal = Seal::new(&settings.cluster, settings.shards);
    let renderer = Renderer::new(seal);
    let cache = Arc::new(Cache::new(settings.cache_ttl, settings.cache_bytes));
    let hedger = Arc::new(Hedger::new(cluster.clone(), settings.hedge));
    let reader = Arc::new(Reader::new(
        cluster.clone(),
        cache.clone(),
        hedger.clone(),
        renderer,
        stopping.clone(),
    ));
    let writer = Arc::new(Writer::new(cluster.clone(), cache.clone(), reader.clone(), renderer));

    let (insights, meter) = (Arc::new(Insights::default()), Arc::new(Meter::default()));
    let census = Census::new(settings.name.clone(), insights.clone(), meter.clone(), endpoint);
    let siblings = Siblings::new(settings.name.clone(), origin, endpoint);
    let worker = settings
        .backend
        .clone()
        .map(|backend| Worker::new(backend, cluster.clone(), writer.clone(), shutdown.clone()));
    Ok(Services {
        cluster_id: settings.cluster.clone(),
        replies: Arc::default(),
        reload_failed: false.into(),
        worker: worker.transpose()?.map(Arc::new),
        chat_hub: Arc::new(Hub::new(cluster.clone(), false, stopping.clone())),
        cart_hub: Arc::new(Hub::new(cluster.clone(), true, stopping.clone())),
        blocks: Arc::new(Blocks::new(cluster.clone(), reader.clone(), clock.clone())),
        claims: Claims::default(),
        orders: Arc::new(Orders::new(cluster.clone(), reader.clone(), writer.clone())),
        readiness: Readiness::new(cluster.clone()),
        drills: Drills::new(
            cluster.clone(),
            reader.clone(),
            writer.clone(),
            shutdown.work.clone(),
            settings.failover_after,
        ),
        eraser: Arc::new(Eraser::new(cluster.clone(), reader.clone(), writer.clone())),
        metrics: Arc::new(RequestMetrics::new(ROUTER.routes.len())),
        census: Arc::new(census),
        siblings: Arc::new(siblings),
        bot_per_minute: settings.bot_per_minute,
        stopping: stopping.clone(),
        cluster,
        reader,
        writer,
        seal,
        insights,
        meter,
        cache,
        hedger,
    })
}

fn spawn_loops(
    services: &Services,
    settings: &Settings,
    endpoint: Option<Endpoint>,
    clock: Arc<Clock>,
    shutdown: &Shutdown,
) {
    let Services { cluster, blocks, siblings, cache, worker, .. } = services;
    let (followed, orders) = (cluster.clone(), services.orders.clone());
    cluster.spawn_for_each(move |shard| followed.clone().follow(shard));
    cluster.spawn_for_each(move |shard| orders.clone().run_tasks(shard));
    tokio::spawn(growth::keep_splitting(cluster.clone()));
    tokio::spawn(blocks.clone().run());
    tokio::spawn(services.eraser.clone().finish_abandoned());
    tokio::spawn(siblings.clone().run());
    tokio::spawn(services.meter.clone().run());
    let cache = cache.clone();
    tokio::spawn(async move { cache.run_housekeeping().await });
    if let Some(endpoint) = endpoint {
        tokio::spawn(clock.clone().run(endpoint.clone()));
        let census = services.census.clone();
        tokio::spawn(
            endpoint.serve(move |purpose, stream| {
                accept(purpose, stream, census.clone(), clock.clone())
            }),
        );
    }
    if let Some(worker) = worker {
        for (lane, limits) in Lane::BOTH.into_iter().zip(settings.lanes) {
            shutdown.work.spawn(worker.clone().run(lane, limits, siblings.clone()));
        }
    }
}

async fn accept(purpose: Purpose, stream: Stream, census: Arc<Census>, clock: Arc<Clock>) {
    match purpose {
        Purpose::ProxyCalls => Siblings::serve(stream).await,
        Purpose::Census => census.serve(stream).await,
        Purpose::Clock => clock.serve(stream).await,
        _ => {}
    }
}
