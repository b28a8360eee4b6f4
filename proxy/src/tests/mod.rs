//! A proxy in front of a simulated shard, on a paused clock, so that a seed replays any race.

mod consistency;
mod hedging;
mod shard;

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use kidoku_model::protocol::Node;
use kidoku_model::{Origin, Refusal};

use crate::http::options::Terms;
use crate::http::{Body, Served};
use crate::{Keys, LaneLimits, Proxy, Settings};
use shard::Replica;

fn proxy(replicas: &[Arc<Replica>], cache_ttl: Duration) -> Arc<Proxy> {
    let settings = Settings {
        name: "proxy".to_owned(),
        cluster: "test".to_owned(),
        datacenters: vec!["tokyo".to_owned()],
        origin: Origin::First,
        shards: 1,
        listen: String::new(),
        tls: None,
        keys: Keys::default(),
        deadline: Duration::from_secs(5),
        hedge: true,
        max_connections: 1,
        capture: None,
        cache_ttl,
        cache_bytes: 1 << 20,
        backend: None,
        lanes: [LaneLimits { rate: None, concurrency: 1 }; 2],
        bot_per_minute: 1,
    };
    let nodes = replicas.iter().map(|replica| (replica.name(), replica.clone() as Arc<dyn Node>));
    Proxy::start(settings, None, nodes.collect()).unwrap()
}

async fn call(
    proxy: &Arc<Proxy>,
    method: Method,
    path: &str,
    body: &str,
    terms: &Terms,
) -> Result<Served, Refusal> {
    let found = proxy.routes.find(&method, path).ok().unwrap();
    proxy.perform(found.plan(proxy, "", body.as_bytes(), terms)?, terms).await
}

fn field(served: &Served, name: &str) -> serde_json::Value {
    let Body::Whole(body) = &served.body else { panic!("a stream") };
    serde_json::from_slice::<serde_json::Value>(body).unwrap()[name].take()
}
