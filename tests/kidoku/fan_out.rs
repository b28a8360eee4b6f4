//! Reads that need every shard.

use kidoku_model::{ShardId, Slot};
use serde_json::json;

use crate::harness::{Api, Cluster, Dev, each, text};

/// The reads that the proxy has sent to nodes.
fn reads(api: &Api) -> f64 {
    let metrics = api.get("/metrics").text;
    let lines = metrics.lines().filter(|line| {
        line.starts_with("kidoku_calls_to_nodes_total{") && line.contains(r#"kind="read""#)
    });
    lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

/// The proxy makes a few reads of its own as it starts, so the fewest of several count.
fn calls_for_a_page(api: &Api, user: &str) -> u64 {
    let calls = (0..5).map(|_| {
        let before = reads(api);
        let page = api.get(&format!("/v1/users/{user}/chats")).ok();
        assert_eq!(page["chats"].as_array().unwrap().len(), 50);
        (reads(api) - before) as u64
    });
    calls.min().unwrap()
}

fn write_to_me(api: &Api, chats: usize, body: &str) {
    for senders in Vec::from_iter(0..chats).chunks(50) {
        let replies = api.batch(senders.iter().map(|n| {
            let message = json!({"sender": format!("x{n}"), "body": body});
            json!({"method": "POST", "path": format!("/v1/chats/dm:me,x{n}/messages"), "body": message})
        }));
        assert_eq!(each(&replies, "status"), json!(vec![201; senders.len()]));
    }
}

#[test]
fn an_inbox_asks_each_node_once() {
    let dev = Dev::start(&["--datacenters", "tokyo", "--shards", "16"], &[]);
    write_to_me(&dev.tokyo, 50, "hello");
    for api in [&dev.tokyo, &dev.tokyo.with("Kidoku-Consistency", "fresh")] {
        assert_eq!(calls_for_a_page(api, "me"), 1);
    }
}

#[test]
fn an_inbox_page_is_full_when_one_shard_holds_every_chat() {
    let dev = Dev::start(&["--datacenters", "tokyo", "--shards", "16"], &[]);
    let names = (0..).map(|n| format!("dm:a,u{n}"));
    let in_first_shard = names.filter(|name| Slot::of(name).shard(16) == ShardId::initial(0, 16));
    let mut names: Vec<_> = in_first_shard.take(120).collect();
    dev.tokyo.batch(names.iter().enumerate().map(|(n, name)| {
        let sent_at = format!("2026-01-01T00:{:02}:{:02}Z", n / 60, n % 60);
        let message = json!({"sender": "a", "sent_at": sent_at});
        json!({"method": "POST", "path": format!("/v1/chats/{name}/messages"), "body": message})
    }));
    names.reverse();
    assert_eq!(calls_for_a_page(&dev.tokyo, "a"), 1);
    let mut cursor = String::new();
    for expected in names.chunks(50) {
        let page = dev.tokyo.get(&format!("/v1/users/a/chats?limit=50{cursor}")).ok();
        assert_eq!(each(&page["chats"], "chat"), json!(expected));
        assert_eq!(page["next"].is_null(), expected.len() < 50);
        cursor = format!("&cursor={}", page["next"].as_str().unwrap_or_default());
    }
}

#[test]
fn an_inbox_too_large_for_one_answer_is_whole() {
    let dev = Dev::start(&["--datacenters", "tokyo", "--shards", "16"], &[]);
    write_to_me(&dev.tokyo, 200, &"x".repeat(60_000));
    let (mut listed, mut cursor, before) = (0, String::new(), reads(&dev.tokyo));
    for pages in 1.. {
        let page = dev.tokyo.get(&format!("/v1/users/me/chats?limit=1000{cursor}")).ok();
        listed += page["chats"].as_array().unwrap().len();
        if page["next"].is_null() {
            assert!(reads(&dev.tokyo) - before > f64::from(pages), "some were asked by themselves");
            break;
        }
        cursor = format!("&cursor={}", text(&page["next"]));
    }
    assert_eq!(listed, 200);
}

#[test]
fn a_badge_is_whole_while_a_node_is_dead() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 3");
    let nodes = ["tokyo-node0", "tokyo-node1", "tokyo-node2"];
    cluster.start(&nodes);
    cluster.start(&["tokyo-proxy0"]);
    let api = cluster.proxy(0);
    write_to_me(&api, 20, "hello");
    for node in &nodes[..2] {
        cluster.kill(node);
        for api in [&api, &api.with("Kidoku-Consistency", "fresh")] {
            assert_eq!(api.get("/v1/users/me/unread").ok()["unread"], 20);
        }
        cluster.start(&[node]);
    }
}
