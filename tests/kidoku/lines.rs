//! The link, and a snapshot, over a poor line.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::{Api, Cluster, Line, Relay, assert_names, eventually, run, success};

const SMALL_LOG: &str =
    "[wal]\nkeep = '64KiB'\nsegment = '64KiB'\n[storage]\nmemtables = '64KiB'\n";

/// Relays all that is sent to the node which is listed this far above the cluster's first port.
fn relay_to(cluster: &Cluster, port: u16) -> Relay {
    let [front, back] = [port, 30].map(|port| format!("127.0.0.1:{}", cluster.ports.base + port));
    let (listed, bound) = (format!("{front:?}"), format!("{front:?}\nbind = {back:?}"));
    cluster.edit_file(|file| file.replace(&listed, &bound));
    Relay::start(&front, &back, Line::default())
}

/// A pair with `settings`, in which all that is sent to Osaka's node goes through a relay.
fn relayed_pair(settings: &str) -> (Cluster, Relay, Api, Api) {
    let mut cluster = Cluster::init("--nodes 1");
    cluster.edit_file(|file| file + settings);
    let relay = relay_to(&cluster, 11);
    cluster.start(&["osaka-node0", "tokyo-node0", "tokyo-proxy0", "osaka-proxy0"]);
    let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
    tokyo.await_link("up");
    (cluster, relay, tokyo, osaka)
}

#[test]
fn a_path_that_stops_carrying_full_packets_shows_down_and_is_logged_once() {
    let (mut cluster, relay, tokyo, osaka) = relayed_pair("");
    relay.set(Line { mtu: Some(1_200), ..Line::default() });
    tokyo.await_link("down");
    tokyo.chat("dm:a,b").fill(json!({"sender": "a", "body": "x".repeat(8_000)}), [1]);
    let failed_dial = "cannot reach osaka-node0: it does not answer";
    let node = cluster.processes.get_mut("tokyo-node0").unwrap();
    node.until("a dial fails", |node| node.log().contains(failed_dial));

    relay.set(Line { mtu: Some(1_280), ..Line::default() });
    tokyo.await_same_data(&osaka);
    let [east, west] = ["tokyo-node0", "osaka-node0"].map(|name| cluster.processes[name].log());
    assert_eq!(east.matches(failed_dial).count(), 1, "{east}");
    assert_names(&(east + &west), "needs an MTU of at least 1280");
}

#[test]
fn a_reseed_resumes_where_the_receiver_stopped() {
    let (mut cluster, relay, tokyo, osaka) = relayed_pair(SMALL_LOG);
    let resuming = tokyo.with("Last-Event-ID", &tokyo.events("").last_id);
    tokyo.put("/v1/admin/link", json!({"state": "cut"})).ok();
    let (chat, mut sent) = (tokyo.chat("dm:a,b"), 0);
    eventually("the log is trimmed, and there is much to send", || {
        chat.fill(json!({"sender": "a", "body": "x".repeat(60_000)}), sent + 1..=sent + 10);
        sent += 10;
        sent >= 60 && resuming.open("GET", "/v1/events", "").unwrap().status() == 410
    });

    // The whole would take over half a minute.
    relay.set(Line { bytes_per_second: Some(100_000), ..Line::default() });
    tokyo.put("/v1/admin/link", json!({"state": "up"})).ok();
    let (first, fresh) = (chat.path("/messages/1"), osaka.with("Kidoku-Consistency", "fresh"));
    eventually("a part has arrived", || fresh.get(&first).status == 200);
    cluster.kill("osaka-node0");
    relay.set(Line::default());
    // Behind the point from which it resumes.
    chat.unsend(1);
    cluster.start(&["osaka-node0"]);

    tokyo.await_same_data(&osaka);
    assert_eq!(osaka.global().chat("dm:a,b").unread("b"), sent - 1);
    success(&mut osaka.command(&["verify"]));
    assert_names(&cluster.processes["tokyo-node0"].log(), "resuming the reseed");
}

fn bytes_under(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes_under(&entry.path())).sum(),
        Err(_) => fs::metadata(path).map_or(0, |file| file.len()),
    }
}

#[test]
fn a_snapshot_resumes_where_its_connection_broke() {
    let (mut cluster, behind) = (Cluster::init("--datacenters tokyo"), "tokyo-node2");
    cluster.edit_file(|file| file + SMALL_LOG);
    let relay = relay_to(&cluster, 12);
    cluster.start(&["tokyo-proxy0", "tokyo-node0", "tokyo-node1", behind]);
    let (api, data) = (cluster.proxy(0), cluster.path("data"));
    cluster.kill(behind);
    let (chat, mut random, mut sent) = (api.chat("dm:a,b"), fastrand::Rng::with_seed(1), 0);
    let has_trimmed = |node: &str| bytes_under(&data.join(node).join("wal")) < 1_000_000;
    eventually("the log is trimmed, and there is much to send", || {
        if sent < 60 {
            // It does not compress, so the receiver's files show how much has arrived.
            let body: String = (0..60_000).map(|_| random.alphanumeric()).collect();
            chat.fill(json!({"sender": "a", "body": body}), sent + 1..=sent + 10);
            sent += 10;
        }
        sent == 60 && has_trimmed("tokyo-node0") && has_trimmed("tokyo-node1")
    });

    // The whole would take over half a minute.
    relay.set(Line { bytes_per_second: Some(100_000), ..Line::default() });
    cluster.start(&[behind]);
    let tables = ["shard-0", "shard-1"].map(|shard| data.join(behind).join(shard));
    eventually("a part has arrived", || tables.iter().any(|shard| bytes_under(shard) > 100_000));
    relay.set(Line { loss: 1.0, ..Line::default() });
    eventually("the connection breaks", || {
        cluster.processes.values().any(|process| process.log().contains("broke off"))
    });
    // Behind the point from which it resumes.
    chat.unsend(1);
    relay.set(Line::default());

    eventually("the replicas agree", || run(&mut api.command(&["verify"])).0);
    assert_names(&cluster.processes[behind].log(), "resuming a snapshot");
    assert_eq!(chat.unread("b"), sent - 1);
}
