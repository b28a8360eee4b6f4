//! Three replicas, each a process of its own.

use std::fs;
use std::sync::mpsc;

use serde_json::json;

use crate::harness::{Api, Cluster, Files, each, eventually, files, put_files, run, success, text};

const NODES: [&str; 3] = ["tokyo-node0", "tokyo-node1", "tokyo-node2"];

fn start() -> (Cluster, Api) {
    let mut cluster = Cluster::init("--datacenters tokyo");
    cluster.start(&["tokyo-proxy0"]);
    cluster.start(&NODES);
    let api = cluster.proxy(0);
    await_voters(&api);
    (cluster, api)
}

fn all_vote(api: &Api) -> bool {
    let shards = api.status()["shards"].take();
    let mut shards = shards.as_array().unwrap().iter();
    shards.all(|shard| each(&shard["replicas"], "state") == json!(vec!["voter"; 3]))
}

fn await_voters(api: &Api) {
    eventually("every replica votes", || all_vote(api));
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

    fs::remove_dir_all(cluster.path(&format!("data/{leader}"))).unwrap();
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

/// Waits until that many new replicas on `node` vote, and finds all whole.
fn assert_rebuilt(cluster: &Cluster, api: &Api, node: &str, shards: usize) {
    eventually("the new replicas vote", || {
        let logs = NODES.map(|name| cluster.processes[name].log()).concat();
        logs.matches(&format!("the replica on {node} has caught up")).count() >= shards
    });
    await_voters(api);
    success(&mut api.command(&["verify"]));
}

/// Breaks the folder of a node that is down, and sees that many of its shards rebuilt.
fn assert_rebuilt_after_emptying(file: &str, shards: usize) {
    let ((mut cluster, api), node) = (start(), NODES[2]);
    send_everywhere(&api, "before");
    cluster.kill(node);
    fs::write(cluster.path(&format!("data/{node}/{file}")), "").unwrap();
    cluster.start(&[node]);
    assert_rebuilt(&cluster, &api, node, shards);
    assert_unread(&api, 1);
}

#[test]
fn a_damaged_shard_is_rebuilt_from_the_other_replicas() {
    assert_rebuilt_after_emptying("shard-0/replica.json", 1);
}

#[test]
fn a_damaged_wal_is_rebuilt_from_the_other_replicas() {
    assert_rebuilt_after_emptying(&format!("wal/{:020}.wal", 0), 2);
}

/// Copies a node's folder between two sends to every chat, both of which it acknowledges.
fn old_copy(cluster: &mut Cluster, api: &Api, node: &str) -> Files {
    send_everywhere(api, "before");
    cluster.kill(node);
    let old = files(&cluster.path(&format!("data/{node}")));
    cluster.start(&[node]);
    send_everywhere(api, "after");
    await_agreement(api);
    old
}

fn await_agreement(api: &Api) {
    eventually("the replicas agree", || run(&mut api.command(&["verify"])).0);
    await_voters(api);
}

fn assert_an_old_copy_catches_up(restarted: &[&str]) {
    let ((mut cluster, api), node) = (start(), NODES[2]);
    let old = old_copy(&mut cluster, &api, node);
    cluster.kill(node);
    put_files(&cluster.path(&format!("data/{node}")), &old);
    restarted.iter().for_each(|other| cluster.kill(other));
    cluster.start(restarted);
    cluster.start(&[node]);
    await_agreement(&api);
    assert_unread(&api, 2);
}

#[test]
fn a_follower_put_back_to_an_old_copy_catches_up() {
    assert_an_old_copy_catches_up(&[]);
}

#[test]
fn a_follower_put_back_to_an_old_copy_catches_up_with_new_leaders_too() {
    assert_an_old_copy_catches_up(&NODES[..2]);
}

#[test]
fn a_leader_keeps_its_majority_when_its_only_follower_is_an_old_copy() {
    let ((mut cluster, api), node) = (start(), NODES[2]);
    let old = old_copy(&mut cluster, &api, node);
    cluster.kill(NODES[1]);
    cluster.kill(node);
    put_files(&cluster.path(&format!("data/{node}")), &old);
    cluster.start(&[node]);
    send_everywhere(&api, "with its vote");
    assert_unread(&api, 3);
}

#[test]
fn a_replica_stops_rather_than_follow_a_leader_that_lacks_what_it_applied() {
    let ((mut cluster, api), [witness, absent, copied]) = (start(), NODES);
    await_agreement(&api);
    cluster.kill(absent);
    cluster.kill(copied);
    let folder = cluster.path(&format!("data/{copied}"));
    let old = files(&folder);
    cluster.start(&[copied]);
    ["lost", "lost too", "and this"].iter().for_each(|key| send_everywhere(&api, key));

    cluster.processes[witness].signal("STOP");
    cluster.kill(copied);
    put_files(&folder, &old);
    cluster.start(&[absent, copied]);
    send_everywhere(&api, "in their place");
    cluster.processes[witness].signal("CONT");
    // Either side may win a shard's next election.
    eventually("a node stops, and says why", || {
        cluster.processes.values_mut().any(|node| {
            node.exit().is_some() && node.log().contains("that the other replicas have lost")
        })
    });
}

#[test]
fn a_write_pending_in_a_shard_without_a_majority_does_not_keep_the_wal() {
    // Shard 0 is on nodes 0 to 2, and shard 1 on nodes 1 to 3.
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 4 --replicas 3");
    cluster.edit_file(|file| file + "\n[wal]\nsegment = \"64KiB\"\nkeep = \"256KiB\"\n");
    cluster.start(&["tokyo-proxy0", "tokyo-node3"]);
    cluster.start(&NODES);
    let api = cluster.proxy(0);
    await_voters(&api);
    cluster.kill(NODES[0]);
    send_everywhere(&api, "before");
    let leader = text(&api.status()["shards"][0]["leader"]).to_owned();
    cluster.kill(if leader == NODES[1] { NODES[2] } else { NODES[1] });

    // Only the sends to shard 1 return.
    let (taken, paths) = mpsc::sync_channel(8);
    for path in (0..8).map(|n| format!("/v1/chats/dm:a,{n}/messages")) {
        let (api, taken) = (api.clone(), taken.clone());
        std::thread::spawn(move || {
            let reply = api.keyed("pending").attempt("POST", &path, r#"{"sender": "a"}"#);
            reply.is_ok_and(|reply| reply.status < 300).then(|| taken.send(path))
        });
    }
    drop(taken);
    let (path, message) =
        (paths.recv().unwrap(), json!({"sender": "a", "body": "x".repeat(50_000)}));
    let first_segment = cluster.path(&format!("data/{leader}/wal/{:020}.wal", 0));
    eventually("the WAL is trimmed", || {
        api.post(&path, message.clone());
        !first_segment.exists()
    });
}

#[test]
fn a_replica_is_rebuilt_while_more_is_written_than_the_wal_keeps() {
    let mut cluster = Cluster::init("--datacenters tokyo");
    cluster.edit_file(|file| file + "\n[wal]\nsegment = \"64KiB\"\nkeep = \"256KiB\"\n");
    cluster.start(&["tokyo-proxy0"]);
    cluster.start(&NODES);
    let (api, mut random) = (cluster.proxy(0), fastrand::Rng::with_seed(1));
    await_voters(&api);
    let mut send = || {
        let body = String::from_iter((0..50_000).map(|_| random.alphanumeric()));
        api.post("/v1/chats/dm:a,b/messages", json!({"sender": "a", "body": body}));
    };
    (0..200).for_each(|_| send());
    cluster.kill(NODES[2]);
    fs::remove_dir_all(cluster.path(&format!("data/{}", NODES[2]))).unwrap();
    cluster.start(&[NODES[2]]);
    eventually("it is rebuilt", || {
        (0..4).for_each(|_| send());
        all_vote(&api)
    });
}
