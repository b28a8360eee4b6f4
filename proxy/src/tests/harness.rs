//! Starts a proxy, and calls its routes without a socket.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use kidoku_model::protocol::Node;
use kidoku_model::{Origin, Refusal};

use super::shard::Replica;
use crate::api::{ROUTER, Services};
use crate::cart::LaneLimits;
use crate::http::{Body, HttpReply, Keys, RequestOptions};
use crate::proxy::{Proxy, Settings};

pub fn settings(cache_ttl: Duration) -> Settings {
    Settings {
        name: "proxy".to_owned(),
        cluster: "test".to_owned(),
        datacenters: vec!["tokyo".to_owned()],
        origin: Origin::First,
        shards: 1,
        listen: String::new(),
        tls: None,
        keys: Keys::default(),
        deadline: Duration::from_secs(5),
        max_skew: Duration::from_secs(5),
        failover_after: None,
        hedge: true,
        max_connections: 1,
        capture: None,
        cache_ttl,
        cache_bytes: 1 << 20,
        backend: None,
        lanes: [LaneLimits { rate: None, concurrency: 1 }; 2],
        bot_per_minute: 1,
    }
}

pub fn proxy(replicas: &[Arc<Replica>], cache_ttl: Duration) -> Arc<Services> {
    let nodes = replicas.iter().map(|replica| (replica.name(), replica.clone() as Arc<dyn Node>));
    Proxy::start(settings(cache_ttl), None, nodes.collect()).unwrap().handler.services.clone()
}

pub fn default_options(proxy: &Services) -> RequestOptions {
    RequestOptions::internal(proxy.cluster.deadline())
}

pub async fn call(
    proxy: &Arc<Services>,
    method: Method,
    path: &str,
    body: &str,
    options: &RequestOptions,
) -> Result<HttpReply, Refusal> {
    let found = ROUTER.find(&method, path).ok().unwrap();
    found.plan(proxy, "", body.as_bytes(), options)?.perform(proxy, options).await
}

pub fn field(reply: &HttpReply, name: &str) -> serde_json::Value {
    let Body::Whole(body) = &reply.body else { panic!("a stream") };
    serde_json::from_slice::<serde_json::Value>(body).unwrap()[name].take()
}
