//! Processes whose files disagree on the cluster's shape, or on who is in it.

use serde_json::json;

use crate::harness::{Api, Cluster, Process, assert_names, each, eventually, success, text};

/// The cluster's file without the entries of the processes whose names start with `name`.
fn without(file: &str, name: &str) -> String {
    let entries = file.split("\n\n").filter(|entry| !entry.contains(&format!("name = \"{name}")));
    entries.collect::<Vec<_>>().join("\n\n")
}

fn await_refusal(api: &Api, reason: &str, detail: &str) {
    eventually("status lists the refusal", || {
        let refused = &api.status()["refused"];
        let is_it = |it: &serde_json::Value| it["reason"] == reason && it["detail"] == detail;
        refused.as_array().unwrap().iter().any(is_it)
    });
}

#[test]
fn a_proxy_with_another_number_of_shards_is_refused_and_says_why() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1 --proxies 2");
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    let serve = ["serve", "--set", "cluster.shards=1", "--set", "proxy.deadline=500ms"];
    let mut process = Process::start(cluster.command(&serve).arg("tokyo-proxy1"));
    let why = "tokyo's node tokyo-node0 has `cluster.shards` = 2, and this process has 1";
    process.until("it logs why", |process| process.log().contains(why));

    let wrong = Api::new(cluster.ports.base + 1);
    let send = wrong.post("/v1/chats/dm:a,b/messages", json!({"sender": "a"}));
    assert_names(text(&send.is(503)["detail"]), why);
    let why = "tokyo's proxy tokyo-proxy1 has `cluster.shards` = 1, and this process has 2";
    await_refusal(&cluster.proxy(0), "shape", why);
}

#[test]
fn sites_that_list_the_datacenters_in_different_orders_do_not_link() {
    let mut cluster = Cluster::init("--nodes 1");
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    cluster.edit_file(|file| file.replace(r#"["tokyo", "osaka"]"#, r#"["osaka", "tokyo"]"#));
    cluster.start(&["osaka-node0"]);
    let tokyo = Api::new(cluster.ports.base);
    let why = r#"osaka's node osaka-node0 has `cluster.datacenters` = ["osaka", "tokyo"], and this process has ["tokyo", "osaka"]"#;
    await_refusal(&tokyo, "shape", why);
    assert_eq!(tokyo.status()["link"]["state"], "down");

    // Nor does a running process take up such a file.
    let node = cluster.processes.get_mut("tokyo-node0").unwrap();
    node.until("it ignores the file", |node| node.log().contains("has changed since the start"));
}

#[test]
fn a_second_datacenter_that_is_added_in_place_links_and_is_filled() {
    let mut cluster = Cluster::init("--nodes 1");
    let both = std::fs::read_to_string(cluster.path("cluster.toml")).unwrap();
    cluster.edit_file(|file| without(&file, "osaka").replace(r#", "osaka"]"#, "]"));
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    let tokyo = cluster.proxy(0);
    tokyo.chat("dm:a,b").send("a", 1..=3);
    tokyo.stock("boots", json!({"stock": 5}));

    ["tokyo-node0", "tokyo-proxy0"].into_iter().for_each(|name| cluster.kill(name));
    cluster.edit_file(|_| both);
    cluster.start(&["osaka-node0", "osaka-proxy0", "tokyo-node0", "tokyo-proxy0"]);
    let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
    tokyo.await_same_data(&osaka);
    assert_eq!(osaka.global().chat("dm:a,b").ids(""), [1, 2, 3]);
    assert_eq!(osaka.waiting().order("a", "boots").ok()["status"], "succeeded");
    success(&mut osaka.command(&["verify"]));
}

#[test]
fn a_running_process_that_is_taken_out_of_the_file_is_shut_out() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1 --proxies 2");
    cluster.start(&["tokyo-node0", "tokyo-proxy0", "tokyo-proxy1"]);
    let (kept, removed) = (cluster.proxy(0), cluster.proxy(1));
    removed.chat("dm:a,b").send("a", [1]);
    cluster.edit_file(|file| without(&file, "tokyo-proxy1"));
    await_refusal(&kept, "identity", "the process tokyo-proxy1 is not in the cluster's file");
    assert_eq!(each(&kept.status()["refused"], "peer"), json!(["tokyo-proxy1"]));
    eventually("it serves nothing", || !removed.is_ready());
}
