//! Clocks that disagree. A test cannot set the machine's, so mocks with other clocks take the
//! places of some proxies.

use std::time::Duration;

use kidoku_model::Timestamp;
use kidoku_net::{Clock, PROTOCOL, Purpose, clock};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::harness::{Cluster, assert_names, eventually, refusal, success};

const HOUR: i64 = 3_600_000_000;

/// Tells whoever asks a time that is `HOURS` ahead, until dropped.
fn mock_clock<const HOURS: i64>(cluster: &Cluster, name: &str) -> Runtime {
    let runtime = Runtime::new().unwrap();
    let endpoint = runtime.block_on(async { cluster.mock(name, PROTOCOL) });
    let clock = Clock::with_wall(name, Duration::from_secs(5), || clock::micros() + HOURS * HOUR);
    runtime.spawn(endpoint.serve(move |purpose, stream| {
        let clock = clock.clone();
        async move {
            if purpose == Purpose::Clock {
                clock.serve(stream).await;
            }
        }
    }));
    runtime
}

#[test]
fn a_node_that_is_outvoted_stamps_by_the_trusted_time_and_is_named() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1 --proxies 4");
    let _mocks =
        [1, 2, 3].map(|n| mock_clock::<{ -40 * 24 }>(&cluster, &format!("tokyo-proxy{n}")));
    cluster.start(&["tokyo-node0"]);
    let named = "the clock of tokyo's node tokyo-node0 is 40.0 days ahead of the trusted time";
    eventually("its log names it", || cluster.processes["tokyo-node0"].log().contains(named));
    cluster.start(&["tokyo-proxy0"]);
    let tokyo = cluster.proxy(0);

    let mut sent = tokyo.post("/v1/chats/dm:a,b/messages", json!({"sender": "a"})).is(201);
    let sent_at: Timestamp = serde_json::from_value(sent["sent_at"].take()).unwrap();
    assert_eq!((clock::micros() - sent_at.0 + HOUR / 2) / HOUR, 40 * 24);
    assert_names(&success(&mut tokyo.command(&["status"])), named);
    let metric = r#"kidoku_clock_ahead_seconds{process="tokyo-node0"} 345"#;
    assert_names(&tokyo.get("/metrics").text, metric);
}

#[test]
fn nothing_is_deleted_by_age_until_a_dispute_is_settled() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1 --proxies 3");
    let _behind = mock_clock::<-1>(&cluster, "tokyo-proxy1");
    let ahead = mock_clock::<1>(&cluster, "tokyo-proxy2");
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    let tokyo = cluster.proxy(0);
    tokyo.put("/v1/chats/brief", json!({"members": ["a"], "retention_seconds": 0.001})).ok();
    tokyo.chat("brief").send("a", [1]);

    // Once a later timer has run, retention would have too.
    tokyo.stock("boots", json!({"stock": 1, "hold_seconds": 1}));
    let request = tokyo.order("a", "boots").ok();
    eventually("the hold expires", || tokyo.request(&request)["hold"] == "expired");
    assert_eq!(tokyo.chat("brief").ids(""), [1]);
    assert_names(&success(&mut tokyo.command(&["status"])), "nothing is deleted by age");

    drop(ahead);
    cluster.start(&["tokyo-proxy2"]);
    eventually("the message is gone", || tokyo.chat("brief").ids("").is_empty());
}

#[test]
fn a_drill_names_a_clock_that_is_off() {
    let mut cluster = Cluster::init("--datacenters tokyo,osaka --nodes 1 --proxies 1");
    let _mock = mock_clock::<2>(&cluster, "osaka-proxy0");
    cluster.start(&["tokyo-node0", "osaka-node0", "tokyo-proxy0"]);
    let tokyo = cluster.proxy(0);
    tokyo.await_link("up");
    eventually("status has it", || tokyo.status()["clocks"]["skewed"] != json!([]));
    let named = "the clock of osaka's proxy osaka-proxy0 is 2.0 hours ahead";
    assert_names(&refusal(&mut tokyo.command(&["drill"])), named);
}
