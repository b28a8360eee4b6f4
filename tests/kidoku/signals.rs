//! What status, `/readyz` and `/metrics` tell an operator.

use serde_json::{Value, json};

use crate::harness::{Api, Cluster, Dev, assert_names, each, eventually, refusal, success, text};

const FOR_CARTS: &str = "/readyz?for=carts";

#[track_caller]
fn await_carts(api: &Api, deciding: bool, in_sync: bool) {
    let carts = json!({"deciding": deciding, "in_sync": in_sync, "witness": "none"});
    eventually(&format!("carts are {carts}"), || api.status()["carts"] == carts);
}

#[test]
fn status_and_readiness_follow_the_way_to_the_cart_home() {
    let mut dev = Dev::pair(&[]);
    await_carts(&dev.tokyo, true, true);
    await_carts(&dev.osaka, false, true);
    eventually("Osaka is ready for carts", || dev.osaka.get(FOR_CARTS).status == 200);
    eventually("Tokyo sees Osaka as that sees itself", || {
        let peer = dev.tokyo.get("/v1/admin/peer").ok();
        peer["carts"]["in_sync"] == true && peer["carts_unserved"].is_null()
    });
    assert_eq!(each(&dev.tokyo.status()["shards"], "slots"), json!([[0, 2047], [2048, 4095]]));
    dev.osaka.await_metrics(&[("carts_served", 1.0), ("carts_in_sync", 1.0), ("cart_homes", 1.0)]);
    dev.osaka.get("/readyz?for=chats").invalid("carts");

    dev.cut();
    await_carts(&dev.tokyo, true, false);
    await_carts(&dev.osaka, false, false);
    let problem = dev.osaka.get(FOR_CARTS).refused(503, "home_unreachable");
    assert_names(text(&problem["detail"]), "cannot reach a cart home");
    assert_names(&success(&mut dev.osaka.command(&["status"])), "not served, standby not in sync");
    dev.osaka.await_metrics(&[("carts_served", 0.0), ("carts_deciding", 0.0)]);
    dev.tokyo.await_metrics(&[("carts_in_sync", 0.0), ("carts_deciding", 1.0)]);
    dev.osaka.get("/readyz").ok();
    dev.tokyo.get(FOR_CARTS).ok();

    // The cut outlasts a restart, so Tokyo cannot learn that Osaka has not taken over.
    dev.restart();
    eventually("Tokyo serves chats", || dev.tokyo.is_ready());
    let problem = dev.tokyo.get(FOR_CARTS).refused(503, "home_unreachable");
    assert_names(text(&problem["detail"]), "cannot know that it is still the cart home");
}

#[test]
fn status_counts_what_the_lists_of_doubts_and_conflicts_hold() {
    let mut dev = Dev::pair(&[]);
    let counts = |api: &Api| ["in_doubt", "conflicts"].map(|count| api.status()[count].clone());
    let await_counts = |api: &Api, expected: [u64; 2]| {
        eventually(&format!("the counts are {expected:?}"), || counts(api) == expected);
    };
    dev.tokyo.stock("ticket", json!({"executor": "external"}));
    let order = |user| {
        let request = json!({"user": user, "item": "ticket", "timeout_seconds": 600});
        dev.tokyo.post("/v1/cart/requests", request).ok()
    };
    let abandoned = order("a");
    dev.tokyo.waiting().post("/v1/cart/claims", json!({"lease_seconds": 0.01})).ok();
    order("b");
    await_counts(&dev.osaka, [1, 0]);
    dev.tokyo.await_same_data(&dev.osaka);

    dev.cut();
    for (api, body) in [(&dev.tokyo, "one"), (&dev.osaka, "other")] {
        for id in [1, 2] {
            let message = json!({"sender": "a", "id": id, "body": body});
            api.post("/v1/chats/dm:a,b/messages", message).ok();
        }
    }
    success(&mut dev.osaka.command(&["failover", "--to", "osaka", "--force"]));
    assert_eq!(counts(&dev.osaka), [2, 0]);
    dev.osaka.await_metrics(&[("cart_in_doubt", 2.0), ("conflicts", 0.0)]);
    dev.heal();
    dev.osaka.await_metrics(&[("conflicts", 2.0)]);
    await_counts(&dev.tokyo, [2, 2]);

    let listed: Value = dev.tokyo.get("/v1/admin/conflicts").ok();
    dev.tokyo.delete(&format!("/v1/admin/conflicts/{}", text(&listed["conflicts"][0]["id"]))).ok();
    dev.osaka.step(&abandoned, "transitions", json!({"to": "failed"})).ok();
    await_counts(&dev.osaka, [1, 1]);
    dev.restart();
    dev.await_pair();
    await_counts(&dev.tokyo, [1, 1]);
    assert_names(&success(&mut dev.tokyo.command(&["status"])), "in doubt    1\nconflicts   1\n");
}

#[test]
fn a_node_can_be_watched_without_a_proxy() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 3");
    let (name, port) = ("name = \"tokyo-node0\"\n", cluster.ports.base + 30);
    cluster.edit_file(|text| {
        text.replace(name, &format!("{name}http = '127.0.0.1:{port}'\n"))
            + "[auth]\nadmin_key_file = 'elsewhere'\n"
    });
    assert_names(&refusal(&mut cluster.command(&["serve", "tokyo-node0"])), "auth.metrics_key");
    cluster.edit_file(|text| text + "metrics_key_file = 'key'\n");
    std::fs::write(cluster.path("key"), "old").unwrap();
    cluster.start(&["tokyo-node0"]);
    let node = Api::new(port);
    let bearing = |key| node.with("Authorization", &format!("Bearer {key}"));
    node.get("/healthz").ok();
    assert_names(text(&node.get("/readyz").refused(503, "unavailable")["detail"]), "no leader");
    node.get("/metrics").refused(401, "unauthorized");
    node.get("/v1/items").refused(404, "not_found");
    node.get(FOR_CARTS).invalid("query");
    node.delete("/healthz").refused(405, "method_not_allowed");
    assert_eq!(node.call("HEAD", "/healthz", "").status, 200);

    cluster.start(&["tokyo-node1", "tokyo-node2"]);
    eventually("it is ready", || node.is_ready());
    let ready = r#"node_ready{node="tokyo-node0"}"#;
    let unreached = r#"node_unreached{node="tokyo-node0",kind="proxy"}"#;
    bearing("old").await_metrics(&[(ready, 1.0), (unreached, 1.0), ("reload_failed", 0.0)]);
    for (content, key, failed) in [("", "old", 1.0), ("new", "new", 0.0)] {
        std::fs::write(cluster.path("key"), content).unwrap();
        cluster.processes["tokyo-node0"].signal("HUP");
        bearing(key).await_metrics(&[("reload_failed", failed)]);
    }

    cluster.kill("tokyo-node1");
    cluster.kill("tokyo-node2");
    bearing("new").await_metrics(&[(ready, 0.0)]);
    node.get("/readyz").refused(503, "unavailable");
}
