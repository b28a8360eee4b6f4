//! `/metrics`.

use std::time::Duration;

use kidoku_model::Refusal;
use tokio::time::Instant;

use crate::admin::Status;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::http::{Body, HttpReply};
use crate::observe::{Scrape, node_statuses};

/// A node that takes longer is reported as down.
const NODE_TIMEOUT: Duration = Duration::from_secs(1);
const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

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
            backend: services.worker.as_ref().map(|worker| worker.load()),
            status: status?,
            nodes,
        };
        let text = scrape
            .into_text()
            .map_err(|_| Refusal::unavailable("the metrics could not be written"))?;
        Ok(HttpReply::new(MEDIA_TYPE, Body::Whole(text.into())))
    })
}
