//! A cluster in the middle of an upgrade, with a mock in the place of a node of another release.

use kidoku_net::{Endpoint, PROTOCOL};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::harness::{Api, Cluster, Process, assert_names, eventually, success, text};

/// Answers hellos with the next protocol, until dropped.
struct LaterNode {
    runtime: Runtime,
    endpoint: Endpoint,
}

impl LaterNode {
    fn start(cluster: &Cluster, name: &str) -> Self {
        let runtime = Runtime::new().unwrap();
        let endpoint = runtime.block_on(async { cluster.mock(name, PROTOCOL + 1) });
        runtime.spawn(endpoint.clone().serve(|_, _| async {}));
        Self { runtime, endpoint }
    }
}

impl Drop for LaterNode {
    fn drop(&mut self) {
        self.runtime.block_on(self.endpoint.close());
    }
}

fn mismatch(datacenter: &str) -> String {
    format!(
        "{datacenter}'s node {datacenter}-node0 speaks protocol {}, and this Kidoku speaks {PROTOCOL}",
        PROTOCOL + 1
    )
}

fn await_refusal(api: &Api, datacenter: &str) {
    let (peer, detail) = (format!("{datacenter}-node0"), mismatch(datacenter));
    let refused = json!([{"peer": peer, "reason": "protocol", "detail": detail}]);
    eventually("status lists the refusal", || api.status()["refused"] == refused);
}

/// Tokyo is the cart home, and each side has met the other.
fn pair() -> (Cluster, Api, Api) {
    let mut cluster = Cluster::init("--datacenters tokyo,osaka --nodes 1 --proxies 1");
    cluster.start(&["tokyo-node0", "osaka-node0", "tokyo-proxy0", "osaka-proxy0"]);
    let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
    tokyo.with("Kidoku-Durability", "remote").stock("boots", json!({"stock": 5}));
    (cluster, tokyo, osaka)
}

#[test]
fn the_link_waits_out_another_protocol_and_resumes_from_its_log() {
    let (mut cluster, tokyo, osaka) = pair();
    cluster.kill("tokyo-node0");
    let later = LaterNode::start(&cluster, "tokyo-node0");
    await_refusal(&osaka, "tokyo");
    osaka.await_link("down");
    osaka.chat("dm:a,b").send("a", 1..=3);

    let cart = osaka.order("a", "boots").refused(503, "home_unreachable");
    let global = osaka.global().get("/v1/items/boots").refused(503, "peer_unreachable");
    let shown = success(&mut osaka.command(&["status"]));
    for message in [text(&cart["detail"]), text(&global["detail"]), &shown] {
        assert_names(message, &mismatch("tokyo"));
    }

    drop(later);
    cluster.start(&["tokyo-node0"]);
    eventually("Tokyo has all", || osaka.status()["link"]["pending"] == 0);
    assert_eq!(tokyo.with("Kidoku-Consistency", "fresh").chat("dm:a,b").ids(""), [1, 2, 3]);
    eventually("nobody is refused", || osaka.status()["refused"] == json!([]));
    let log = cluster.processes["osaka-node0"].log();
    assert_eq!(log.matches(&mismatch("tokyo")).count(), 1, "{log}");
    assert!(!log.contains("reseeding"), "{log}");
}

#[test]
fn a_home_that_was_upgraded_first_says_why_carts_wait() {
    let (mut cluster, tokyo, _) = pair();
    assert_eq!(tokyo.status()["carts_waiting"], json!(null));
    ["osaka-node0", "tokyo-node0", "tokyo-proxy0"].into_iter().for_each(|name| cluster.kill(name));
    let _later = LaterNode::start(&cluster, "osaka-node0");
    cluster.start(&["tokyo-node0"]);
    // The cart write below waits out its deadline.
    let serve = ["serve", "--set", "proxy.deadline=500ms", "tokyo-proxy0"];
    let _proxy = Process::start(&mut cluster.command(&serve));
    let tokyo = cluster.proxy(0);

    let why = format!("or for a forced failover; {}", mismatch("osaka"));
    let says_why =
        |said: &serde_json::Value| said.as_str().is_some_and(|said| said.ends_with(&why));
    eventually("status says why", || says_why(&tokyo.status()["carts_waiting"]));
    eventually("a cart write says why", || says_why(&tokyo.order("a", "boots").is(503)["detail"]));
}

#[test]
fn a_proxy_that_its_nodes_refuse_says_so() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1 --proxies 1");
    let _later = LaterNode::start(&cluster, "tokyo-node0");
    cluster.start(&["tokyo-proxy0"]);
    let api = Api::new(cluster.ports.base);
    await_refusal(&api, "tokyo");
    api.await_metrics(&[(r#"refused_processes{reason="protocol"}"#, 1.0), ("carts_served", 0.0)]);
    assert_names(
        text(&api.get("/readyz").refused(503, "unavailable")["detail"]),
        &mismatch("tokyo"),
    );
}
