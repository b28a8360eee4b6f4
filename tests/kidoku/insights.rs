//! Figures of the whole cluster: throughput, the busiest keys and bots, from separate proxies.

use serde_json::{Value, json};

use crate::harness::{Api, Cluster, Dev, assert_names, at_once, each, eventually, success};

const PROXIES: [&str; 4] = ["tokyo-proxy0", "tokyo-proxy1", "osaka-proxy0", "osaka-proxy1"];
/// Long enough that no call of a test leaves it.
const TRAFFIC: &str = "/v1/insights/traffic?seconds=60";

fn start() -> (Cluster, [Api; 4]) {
    let mut cluster = Cluster::init("--nodes 1 --proxies 2");
    cluster.start(&["tokyo-node0", "osaka-node0"]);
    cluster.start(&PROXIES);
    let proxies = [0, 1, 2, 3].map(|index| cluster.proxy(index));
    (cluster, proxies)
}

/// The reply, once exactly these proxies are missing from it.
#[track_caller]
fn without(silent: &[&str], api: &Api, path: &str) -> Value {
    let mut reply = Value::Null;
    eventually(&format!("only {silent:?} are silent"), || {
        reply = api.get(path).ok();
        reply["silent"] == json!(silent)
    });
    reply
}

fn order(source: &str) -> Value {
    let body = json!({"user": source, "item": "sneakers"});
    json!({"method": "POST", "path": "/v1/cart/requests", "body": body})
}

/// Served and refused calls. A proxy that is younger than 48 seconds divides by the whole window.
fn calls(traffic: &Value) -> [f64; 2] {
    ["served_per_second", "refused_per_second"]
        .map(|rate| (60.0 * traffic[rate].as_f64().unwrap()).round())
}

#[test]
fn a_key_that_is_light_on_every_proxy_is_the_heaviest_of_the_cluster() {
    let (_cluster, proxies) = start();
    proxies[0].stock("sneakers", json!({"stock": 0}));
    let probe = |source: String| json!({"method": "GET", "path": "/healthz", "headers": {"Kidoku-Source": source}});
    for (index, api) in proxies.iter().enumerate() {
        let crowd = (0..300).flat_map(|source| vec![probe(format!("{index}-{source}")); 3]);
        api.batch(crowd.chain(vec![probe("spread".into()); 2]));
    }
    at_once(4, |index| {
        // The default threshold is 100, which the bot reaches only with the last proxy's share.
        let shares = [("bot", [70, 20, 9, 1][index]), ("keen", [96, 1, 1, 1][index])];
        proxies[index].batch(shares.into_iter().flat_map(|(user, count)| vec![order(user); count]))
    });
    let recent = || proxies[0].get("/v1/insights/top?by=source&seconds=1").ok()["keys"].take();
    eventually("the counts are in closed buckets", || recent() == json!([]));

    for api in &proxies {
        let bot =
            json!({"source": "bot", "per_minute": 100, "items": ["sneakers"], "blocked": false});
        assert_eq!(without(&[], api, "/v1/insights/bots")["sources"], json!([bot]));
        let top = without(&[], api, "/v1/insights/top?by=source&seconds=900&limit=4");
        assert_eq!(each(&top["keys"], "count"), json!([100, 99, 8, 3]));
        assert_eq!(top["keys"][2]["key"], "spread");
    }
}

#[test]
fn traffic_adds_up_through_a_cut_link_and_names_the_proxies_that_are_missing() {
    let (mut cluster, proxies) = start();
    let [tokyo, .., osaka] = &proxies;
    for (api, count) in proxies.iter().zip([1, 2, 4, 8]) {
        (0..count).for_each(|_| drop(api.get("/v1/items").ok()));
        api.get("/v1/chats/absent").is(404);
    }
    assert_eq!(calls(&without(&[], osaka, TRAFFIC)), [15.0, 4.0]);
    tokyo.put("/v1/admin/link", json!({"state": "cut"})).ok();
    assert_eq!(calls(&without(&[], tokyo, TRAFFIC)), [15.0, 4.0]);

    cluster.processes["osaka-proxy0"].signal("STOP");
    cluster.kill("osaka-proxy1");
    let gone = &PROXIES[2..];
    assert_eq!(calls(&without(gone, tokyo, TRAFFIC)), [3.0, 2.0]);
    assert_eq!(without(gone, tokyo, "/v1/insights/top?by=chat")["keys"][0]["count"], 2);
    assert_names(&success(&mut tokyo.command(&["top"])), "osaka-proxy1 did not answer");

    cluster.start(&["osaka-proxy1"]);
    let traffic = without(&["osaka-proxy0"], tokyo, TRAFFIC);
    assert_eq!(calls(&traffic), [3.0, 2.0]);
    assert!(traffic["partial"].as_array().unwrap().contains(&json!("osaka-proxy1")));
}

#[test]
fn monitoring_is_left_out_and_waits_are_not_timed() {
    let Dev { tokyo, .. } = &Dev::single(&[]);
    let monitor = tokyo.with("Kidoku-Monitor", "1");
    monitor.stock("watched", json!({"executor": "external"}));
    monitor.get("/v1/items/watched").ok();
    monitor.batch([json!({"method": "GET", "path": "/v1/items/watched"})]);
    for path in ["/metrics", "/healthz", "/readyz", "/openapi.json", "/v1/admin/status", TRAFFIC] {
        tokyo.get(path).is(200);
    }
    assert_eq!(calls(&tokyo.get(TRAFFIC).ok()), [0.0, 0.0]);
    assert_eq!(tokyo.get("/v1/insights/top?by=item").ok()["keys"][0]["count"], 1, "the write");

    let waiting = tokyo.with("Prefer", "wait=0.05");
    waiting.post("/v1/cart/claims", json!({})).ok();
    let request = waiting.order("alice", "watched").ok();
    waiting.request(&request);
    let path = format!("/v1/cart/requests/{}", request["id"].as_str().unwrap());
    tokyo.batch([json!({"method": "GET", "path": path, "headers": {"Prefer": "wait=0.05"}})]);
    let traffic = tokyo.get(TRAFFIC).ok();
    assert_eq!((calls(&traffic), &traffic["p99_seconds"]), ([4.0, 0.0], &Value::Null));

    waiting.get("/v1/items/watched").ok();
    assert!(tokyo.get(TRAFFIC).ok()["p99_seconds"].is_f64(), "it had nothing to wait for");
    tokyo.get("/v1/insights/traffic?seconds=61").invalid("from 1 to 60");
}

#[test]
fn a_source_of_any_name_is_blocked_through_the_query_string() {
    let Dev { tokyo, .. } = Dev::shared();
    tokyo.stock("any-source", json!({"stock": 0}));
    for (source, encoded) in [("..", ".."), ("a/b %+&既", "a%2Fb+%25%2B%26%E6%97%A2")] {
        let path = format!("/v1/admin/blocks?source={encoded}");
        tokyo.put(&path, json!({})).is(204);
        tokyo.order(source, "any-source").refused(429, "throttled");
        tokyo.delete(&path).is(204);
        tokyo.order(source, "any-source").is(201);
    }
    tokyo.delete("/v1/admin/blocks").invalid("source");
    tokyo.put("/v1/admin/blocks?source=", json!({})).invalid("source");
}
