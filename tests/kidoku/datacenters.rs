//! Cutting the link, merging afterwards, failing over, and losing a site.

use serde_json::json;

use crate::harness::{Cluster, Dev, each, eventually, success};

#[test]
fn both_sides_of_a_cut_take_chats_and_then_merge() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    let (east, west) = (tokyo.chat("dm:a,b"), osaka.chat("dm:a,b"));
    tokyo.with("Kidoku-Durability", "remote").chat("dm:a,b").send("a", [1]);
    dev.cut();
    east.send("a", 2..=3);
    east.unsend(2);
    east.unsend(1);
    osaka.patch(&west.path("/messages/1"), json!({"body": "edited"})).ok();
    west.send("a", 3..=4);
    let unshipped = tokyo.post(&east.path("/messages"), json!({"sender": "b", "id": 4}));
    assert_eq!(tokyo.status()["link"]["pending"], 5);

    osaka
        .with("Kidoku-Token", unshipped.header("kidoku-token"))
        .get(&west.path(""))
        .refused(503, "token_not_reached");
    osaka.global().get(&west.path("")).refused(503, "peer_unreachable");
    osaka.order("a", "x").refused(503, "home_unreachable");
    assert_eq!(osaka.get("/v1/chats/unknown").refused(404, "chat_not_found")["stale"], true);

    dev.heal();
    assert_eq!(osaka.global().chat("dm:a,b").ids(""), [3, 4]);
    assert_eq!(
        each(&tokyo.get("/v1/admin/conflicts").ok()["conflicts"], "kind"),
        json!(["message_id"])
    );
    success(&mut osaka.command(&["verify"]));
}

#[test]
fn a_forced_failover_reports_what_was_oversold() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    tokyo.with("Kidoku-Durability", "remote").stock("last", json!({"stock": 1}));
    dev.cut();
    osaka.post("/v1/admin/failover", json!({"to": "osaka"})).refused(503, "peer_unreachable");
    success(&mut osaka.command(&["failover", "--to", "osaka", "--force"]));
    for (api, user) in [(tokyo, "a"), (osaka, "b")] {
        assert_eq!(api.waiting().order(user, "last").ok()["status"], "succeeded");
    }
    dev.heal();
    assert_eq!(tokyo.status()["cart_home"], "osaka");
    assert_eq!(tokyo.global().get("/v1/items/last").ok()["oversold"], 1);
    assert_eq!(
        each(&tokyo.global().get("/v1/admin/conflicts").ok()["conflicts"], "kind"),
        json!(["oversold"])
    );
}

#[test]
fn a_site_put_back_to_old_data_or_none_is_refilled() {
    let mut cluster = Cluster::init("--nodes 1");
    cluster.start(&["osaka-proxy0", "tokyo-proxy0", "osaka-node0", "tokyo-node0"]);
    let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
    let (data, old) = (cluster.path("data/osaka-node0"), cluster.path("old"));
    osaka.chat("dm:a,b").send("a", [1]);
    tokyo.await_same_data(&osaka);

    cluster.kill("osaka-node0");
    std::fs::rename(&data, &old).unwrap();
    tokyo.chat("dm:a,b").send("a", [2]);
    cluster.start(&["osaka-node0"]);
    tokyo.await_same_data(&osaka);
    osaka.chat("dm:a,b").send("a", [3]);
    tokyo.await_same_data(&osaka);

    cluster.kill("osaka-node0");
    std::fs::remove_dir_all(&data).and_then(|()| std::fs::rename(&old, &data)).unwrap();
    cluster.start(&["osaka-node0"]);
    tokyo.await_same_data(&osaka);
    eventually("Osaka has everything", || osaka.chat("dm:a,b").ids("") == [1, 2, 3]);
}

#[test]
fn a_peer_that_needs_log_that_is_gone_still_gets_everything() {
    let dev @ Dev { tokyo, osaka, .. } =
        &Dev::pair(&["wal.keep=64KiB", "wal.segment=64KiB", "storage.memtables=64KiB"]);
    let start = tokyo.events("").last_id;
    dev.cut();
    let (resuming, mut sent) = (tokyo.with("Last-Event-ID", &start), 0);
    eventually("the log is trimmed", || {
        tokyo
            .chat("dm:a,b")
            .fill(json!({"sender": "a", "body": "x".repeat(8_000)}), sent + 1..=sent + 10);
        sent += 10;
        resuming.open("GET", "/v1/events", "").unwrap().status() == 410
    });
    dev.heal();
    assert_eq!(osaka.global().chat("dm:a,b").unread("b"), sent);
}
