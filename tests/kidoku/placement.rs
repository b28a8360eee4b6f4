//! The runbooks for changing the number of replicas, and for a node that stays down.

use serde_json::{Value, json};

use crate::harness::{
    Api, Cluster, Process, Traffic, assert_names, await_voters, each, eventually, refusal, run,
    success, text,
};

const NODES: [&str; 4] = ["tokyo-node0", "tokyo-node1", "tokyo-node2", "tokyo-node3"];

fn start(nodes: usize, replicas: usize, settings: &str) -> (Cluster, Api) {
    let mut cluster =
        Cluster::init(&format!("--datacenters tokyo --nodes {nodes} --replicas {replicas}"));
    cluster.edit_file(|file| file.replace("[cluster]\n", &format!("[cluster]\n{settings}\n")));
    cluster.start(&["tokyo-proxy0"]);
    cluster.start(&NODES[..nodes]);
    let api = cluster.proxy(0);
    (cluster, api)
}

fn deletions(cluster: &Cluster, node: &str) -> usize {
    cluster.processes[node].log().matches("deleted a replica").count()
}

#[test]
fn a_single_node_gains_two_more_and_then_any_one_can_be_lost() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 3 --replicas 1");
    let whole = std::fs::read_to_string(cluster.path("cluster.toml")).unwrap();
    let is_later = |entry: &&str| NODES[1..].iter().any(|node| entry.contains(node));
    let first: Vec<_> = whole.split("\n\n").filter(|entry| !is_later(entry)).collect();
    cluster.edit_file(|_| first.join("\n\n"));
    cluster.start(&["tokyo-proxy0", NODES[0]]);
    let api = cluster.proxy(0);
    let traffic = Traffic::start(&api);
    api.put("/v1/admin/replicas", json!({"count": 3})).invalid("lists 1 in tokyo");
    for count in [0, 2, 257] {
        api.put("/v1/admin/replicas", json!({"count": count})).invalid("must be 1 or 3");
    }
    assert_names(&refusal(&mut api.command(&["replicas", "5"])), "must be 1 or 3");

    cluster.edit_file(|_| whole.clone());
    cluster.start(&NODES[1..3]);
    assert_names(&success(&mut api.command(&["replicas", "3"])), "tokyo keeps 3 replicas");
    let again = api.command(&["replicas", "3", "--json"]).output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<Value>(&again).unwrap()["replicas"], 3);
    eventually("the replicas agree", || run(&mut api.command(&["verify"])).0);

    cluster.kill(NODES[0]);
    traffic.assert_nothing_lost_or_doubled();
    cluster.start(&[NODES[0]]);
    cluster.processes.get_mut(NODES[0]).unwrap().until("it warns of its file", |node| {
        node.log().contains("keeps 3 of each shard") && node.log().contains("kidoku replicas")
    });
}

#[test]
fn growth_waits_for_a_node_and_outlives_the_command_and_every_process() {
    let (mut cluster, api) = start(3, 1, "");
    let traffic = Traffic::start(&api);
    cluster.kill(NODES[2]);
    let command = Process::start(&mut api.command(&["replicas", "3"]));
    eventually("each shard has a learner", || {
        let shards = api.status()["shards"].take();
        shards.as_array().unwrap().iter().all(|shard| shard["replicas"][1].is_object())
    });
    drop(command);
    assert_eq!(api.status()["replicas"], 3);
    api.await_metrics(&[("shard_voters_missing{shard=\"0\"}", 2.0)]);

    let running = ["tokyo-proxy0", NODES[0], NODES[1]];
    running.iter().for_each(|name| cluster.kill(name));
    cluster.start(&running);
    cluster.start(&[NODES[2]]);
    await_voters(&api, 3);
    // A shard has no voters to show while its lead moves to a new one.
    eventually("none is missing", || {
        each(&api.status()["shards"], "missing_voters") == json!([0, 0])
    });
    cluster.kill(NODES[0]);
    traffic.assert_nothing_lost_or_doubled();
}

#[test]
fn three_replicas_become_one_on_different_nodes_and_the_others_are_deleted() {
    let (mut cluster, api) = start(3, 3, "");
    await_voters(&api, 3);
    let traffic = Traffic::start(&api);
    success(&mut api.command(&["replicas", "1"]));
    let nodes = await_voters(&api, 1);
    assert_ne!(nodes[0], nodes[1]);
    eventually("the other replicas are deleted", || {
        NODES[..3].iter().map(|node| deletions(&cluster, node)).sum::<usize>() == 4
    });

    NODES[..3].iter().for_each(|node| cluster.kill(node));
    cluster.start(&NODES[..3]);
    traffic.assert_nothing_lost_or_doubled();

    // A shard that is founded anew, by the file's three, gets the count from the other.
    let wiped = text(&nodes[1][0]);
    cluster.kill(wiped);
    std::fs::remove_dir_all(cluster.path(&format!("data/{wiped}"))).unwrap();
    cluster.start(&[wiped]);
    await_voters(&api, 1);
}

#[test]
fn a_node_that_stays_down_is_replaced_and_comes_back_empty() {
    // Shard 0 is on nodes 0 to 2, and shard 1 on nodes 1 to 3.
    let (mut cluster, api) = start(4, 3, "replace_after = \"3s\"");
    await_voters(&api, 3);
    let traffic = Traffic::start(&api);
    let ([first, lost, second, third], all_but_it) = (NODES, [NODES[0], NODES[2], NODES[3]]);
    cluster.kill(lost);
    eventually("it is replaced", || await_voters(&api, 3) == vec![json!(all_but_it); 2]);
    cluster.kill(first);
    traffic.advance();

    // Now that there is a node to take them, the replicas of the second loss are rebuilt too.
    cluster.start(&[lost]);
    eventually("it deletes its stale replicas", || deletions(&cluster, lost) == 2);
    assert_eq!(await_voters(&api, 3), vec![json!([lost, second, third]); 2]);
    traffic.assert_nothing_lost_or_doubled();
    eventually("the replicas agree", || run(&mut api.command(&["verify"])).0);
}
