//! `/metrics`.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use kidoku_model::Refusal;
use tokio::time::Instant;

use crate::admin::Status;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::observe::{Scrape, node_statuses};

/// A node that takes longer is reported as down.
const NODE_TIMEOUT: Duration = Duration::from_secs(1);

pub fn scrape(call: Call<'_>) -> Result<Action, Refusal> {
    let services = call.services.clone();
    Action::run(async move {
        let cluster = &services.cluster;
        let (status, nodes) = tokio::join!(
            Status::gather(cluster, cluster.datacenters.local, Instant::now() + NODE_TIMEOUT),
            node_statuses(&cluster.nodes, NODE_TIMEOUT)
        );
        let scrape = Scrape {
            requests: services.metrics.clone(),
            hedger: services.hedger.clone(),
            called: cluster.nodes.all(),
            cache_bytes: services.cache.bytes(),
            event_streams: services.chat_hub.listeners() + services.cart_hub.listeners(),
            reload_failed: services.reload_failed.load(Relaxed),
            backend: services.worker.as_ref().map(|worker| worker.load()),
            status: status?,
            nodes,
        };
        scrape.into_reply()
    })
}
