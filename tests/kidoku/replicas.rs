//! Three replicas, each a process of its own.

use serde_json::json;

use crate::harness::{Api, Cluster, each, eventually, success, text};

const NODES: [&str; 3] = ["tokyo-node0", "tokyo-node1", "tokyo-node2"];

fn start() -> (Cluster, Api) {
    let mut cluster = Cluster::init("--datacenters tokyo");
    cluster.start(&["tokyo-proxy0"]);
    cluster.start(&NODES);
    let api = cluster.proxy(0);
    await_voters(&api);
    (cluster, api)
}

fn await_voters(api: &Api) {
    eventually("every replica votes", || {
        let shards = api.status()["shards"].take();
        shards
            .as_array()
            .unwrap()
            .iter()
            .all(|shard| each(&shard["replicas"], "state") == json!(vec!["voter"; 3]))
    });
}

/// Sends to eight chats, so as to reach every shard, repeating each send until it is taken.
fn send_everywhere(api: &Api, key: &str) {
    for n in 0..8 {
        let path = format!("/v1/chats/dm:a,{n}/messages");
        eventually("a send is taken", || {
            api.keyed(key).post(&path, json!({"sender": "a"})).status < 300
        });
    }
}

fn assert_unread(api: &Api, unread: u64) {
    (0..8).for_each(|n| assert_eq!(api.chat(&format!("dm:a,{n}")).unread(&n.to_string()), unread));
}

#[test]
fn losing_a_leader_and_its_disk_loses_and_doubles_nothing() {
    let (mut cluster, api) = start();
    send_everywhere(&api, "before");
    let leader = text(&api.status()["shards"][0]["leader"]).to_owned();
    cluster.kill(&leader);
    send_everywhere(&api, "before");
    send_everywhere(&api, "after");
    assert_unread(&api, 2);

    std::fs::remove_dir_all(cluster.path(&format!("data/{leader}"))).unwrap();
    cluster.start(&[&leader]);
    await_voters(&api);
    success(&mut api.command(&["verify"]));
}

#[test]
fn reads_are_answered_whichever_replica_is_frozen() {
    let (cluster, api) = start();
    for (sent, node) in (1..).zip(NODES) {
        send_everywhere(&api, node);
        cluster.processes[node].signal("STOP");
        assert_unread(&api, sent);
        cluster.processes[node].signal("CONT");
    }
}

#[test]
fn the_replica_with_routes_to_the_proxy_and_the_other_datacenter_takes_over() {
    let osaka = ["osaka-node0", "osaka-node1", "osaka-node2"];
    let mut cluster = Cluster::init("--datacenters tokyo,osaka");
    cluster.start(&osaka);
    cluster.start_without_routes("tokyo-proxy0", &["tokyo-node1"]);
    cluster.start_without_routes("tokyo-node0", &osaka);
    cluster.start_without_routes("tokyo-node1", &["tokyo-proxy0"]);
    cluster.start(&["tokyo-node2"]);
    let api = cluster.proxy(0);
    eventually("the node with both routes leads", || {
        each(&api.status()["shards"], "leader") == json!(vec!["tokyo-node2"; 2])
    });
    api.await_link("up");
    send_everywhere(&api, "through");
}
