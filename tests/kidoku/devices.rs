//! What is asked about one user: their changes, inbox and messages, and whom to notify.

use serde_json::{Value, json};

use crate::harness::{Api, Cluster, Dev, each, eventually, success, text};

/// A user's changes since an earlier reply of theirs.
#[track_caller]
fn wake(api: &Api, user: &str, earlier: &Value) -> Value {
    let since = text(&earlier["cursor"]);
    api.global().get(&format!("/v1/users/{user}/changes?messages=2&since={since}")).ok()
}

/// The entry for one chat in a user's changes, whose order goes by shards.
#[track_caller]
fn entry<'a>(reply: &'a Value, chat: &str) -> &'a Value {
    let found = reply["changes"].as_array().unwrap().iter().find(|entry| entry["chat"] == chat);
    found.unwrap_or_else(|| panic!("{chat} is not in {reply}"))
}

#[test]
fn a_device_wakes_with_one_call_in_either_datacenter() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let [busy, _, old] = ["busy", "still", "old"].map(|name| {
        let chat = tokyo.group(&format!("waking-{name}"), &["a", "waker"]);
        chat.send("a", [1]);
        chat
    });
    let first = tokyo.get("/v1/users/waker/changes").ok();
    assert_eq!(each(&first["changes"], "type"), json!(["chat", "chat", "chat"]));
    assert_eq!(entry(&first, "waking-busy").get("changes"), None);

    busy.send("a", 2..=4);
    tokyo.delete(&old.path("/members/waker")).is(204);
    tokyo.group("waking-new", &["waker"]);
    let woken = wake(osaka, "waker", &first);
    assert_eq!(woken["changes"].as_array().unwrap().len(), 3);
    assert_eq!((&woken["has_more"], woken.get("reset")), (&json!(false), None));
    assert_eq!(*entry(&woken, "waking-old"), json!({"type": "left", "chat": "waking-old"}));
    assert_eq!(entry(&woken, "waking-new")["changes"], json!([{"type": "cleared"}]));
    let listed = entry(&woken, "waking-busy");
    assert_eq!(
        (each(&listed["changes"], "id"), &listed["has_more"], &listed["row"]["unread"]),
        (json!(["2", "3"]), &json!(true), &json!(4))
    );
    let rest = busy.get(&format!("/changes?for=waker&since={}", text(&listed["cursor"])));
    assert_eq!(each(&rest["changes"], "id"), json!(["4"]));
    assert_eq!(wake(tokyo, "waker", &woken)["changes"], json!([]));

    tokyo.delete(&busy.path("/messages?up_to=2")).is(204);
    busy.send("a", [5]);
    let woken = wake(tokyo, "waker", &woken);
    let changes = &entry(&woken, "waking-busy")["changes"];
    assert_eq!(changes[0], json!({"type": "cleared", "up_to": "2"}));
    assert_eq!(changes[1]["message"]["body"], "text 5");
}

#[test]
fn the_lists_about_a_user_answer_alike_alone_and_in_a_batch() {
    let dev = Dev::single(&[]);
    let api = &dev.tokyo;
    let team = api.group("team", &["a", "b", "c", "d"]);
    api.patch(&team.path(""), json!({"meta": {"title": "Team"}})).ok();
    team.prefer("b", json!({"pinned": true, "meta": {"draft": "so"}}));
    for muted in ["c", "d"] {
        team.prefer(muted, json!({"muted": true}));
    }
    api.post(&team.path("/messages"), json!({"sender": "a", "id": 1, "mentions": ["d"]})).is(201);
    api.chat("team/threads/1").send("a", [2]);
    api.chat("dm:a,b").send("b", [3]);

    let paths = [
        "/v1/users/b/chats?pinned=true",
        "/v1/users/a/messages",
        "/v1/chats",
        "/v1/chats/team/messages/1/recipients",
        "/v1/users/b/changes?limit=1&messages=1",
    ];
    let replies = paths.map(|path| api.get(path).ok());
    let batched = api.batch(paths.map(|path| json!({"method": "GET", "path": path})));
    assert_eq!(each(&batched, "body"), json!(replies));

    let [inbox, sent, chats, recipients, changes] = replies;
    let row = &inbox["chats"][0];
    assert_eq!(each(&inbox["chats"], "chat"), json!(["team"]));
    assert_eq!(
        json!([row["chat_meta"], row["meta"], row["member_count"], row["pinned"]]),
        json!([{"title": "Team"}, {"draft": "so"}, 4, true])
    );
    assert_eq!(each(&sent["messages"], "root"), json!([null, "1"]));
    assert_eq!(each(&chats["chats"], "message_count"), json!([1, 1]));
    assert_eq!(recipients, json!({"users": ["b", "d"], "next": null}));
    assert_eq!(changes["has_more"], true);

    let version = || api.get(paths[0]).ok()["chats"][0]["version"].take();
    api.chat("dm:a,b").send("a", [4]);
    assert_eq!(version(), row["version"]);
    team.send("a", [5]);
    assert_ne!(version(), row["version"]);
}

#[test]
fn a_cursor_that_is_damaged_or_made_for_something_else_is_refused() {
    let (api, foreign) = (&Dev::shared().tokyo, Dev::single(&[]));
    for api in [api, &foreign.tokyo] {
        api.group("sealed", &["sealer", "other"]).send("sealer", 1..=2);
    }
    let cursor = |api: &Api, path: &str| text(&api.get(path).ok()["cursor"]).to_owned();
    let paths = [
        "/v1/users/sealer/changes",
        "/v1/users/other/changes",
        "/v1/chats/sealed/changes",
        "/v1/chats/sealed/threads/1/changes",
        "/v1/chats/sealed/threads/2/changes",
        "/v1/chats/dm:other,sealer/changes",
    ];
    for path in paths {
        let own = cursor(api, path);
        api.get(&format!("{path}?since={own}")).ok();
        let others = paths.iter().filter(|other| **other != path).map(|other| cursor(api, other));
        let damaged = [own[1..].to_owned(), own[..own.len() - 4].to_owned(), String::new()];
        for since in others.chain(damaged).chain([cursor(&foreign.tokyo, path)]) {
            api.get(&format!("{path}?since={since}")).invalid("`since`");
        }
    }
    api.get("/v1/users/sealer/changes?messages=101").invalid("`messages`");
}

#[test]
fn a_device_that_saw_what_a_wiped_site_lost_starts_over() {
    let mut cluster = Cluster::init("--nodes 1");
    cluster.start(&["osaka-proxy0", "tokyo-proxy0", "osaka-node0", "tokyo-node0"]);
    let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
    // Osaka's confirmation may be all that Tokyo has of it, and only a moment old at the wipe.
    tokyo.with("Kidoku-Durability", "remote").chat("dm:a,b").send("a", [1]);
    tokyo.put("/v1/admin/link", json!({"state": "cut"})).ok();
    osaka.await_link("down");
    osaka.chat("dm:a,b").send("a", [2]);
    osaka.chat("dm:b,c").send("c", [1]);
    let seen = osaka.get("/v1/users/b/changes").ok();
    let since = text(&entry(&seen, "dm:a,b")["row"]["cursor"]);

    cluster.kill("osaka-node0");
    std::fs::remove_dir_all(cluster.path("data/osaka-node0")).unwrap();
    tokyo.put("/v1/admin/link", json!({"state": "up"})).ok();
    cluster.start(&["osaka-node0"]);
    tokyo.await_same_data(&osaka);
    for api in [&tokyo, &osaka] {
        eventually("it serves", || api.global().get("/v1/users/b/unread").status == 200);
        let woken = wake(api, "b", &seen);
        assert_eq!(woken["reset"], true, "{woken}");
        assert_eq!(each(&woken["changes"], "chat"), json!(["dm:a,b"]));
        assert_eq!(woken["changes"][0]["changes"], json!([{"type": "cleared"}]));
        assert_eq!(wake(api, "b", &woken).get("reset"), None);
        let own = api.chat("dm:a,b").get(&format!("/changes?since={since}"));
        assert_eq!(own["changes"], json!([{"type": "cleared"}]));
    }
}

#[test]
fn a_device_starts_over_after_a_restore_into_the_same_cluster() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1");
    let processes = ["tokyo-node0", "tokyo-proxy0"];
    cluster.start(&processes);
    let (api, file) = (cluster.proxy(0), cluster.path("backup"));
    api.chat("dm:a,b").send("a", [1]);
    success(api.command(&["backup"]).arg(&file));
    api.chat("dm:a,b").send("a", [2]);
    let seen = api.get("/v1/users/b/changes").ok();

    processes.iter().for_each(|name| cluster.kill(name));
    std::fs::remove_dir_all(cluster.path("data/tokyo-node0")).unwrap();
    cluster.start(&processes);
    let api = cluster.proxy(0);
    success(api.command(&["restore"]).arg(&file));
    let woken = wake(&api, "b", &seen);
    assert_eq!(woken["reset"], true, "{woken}");
    assert_eq!(entry(&woken, "dm:a,b")["row"]["last_message"]["id"], "1");
    let since = text(&entry(&seen, "dm:a,b")["row"]["cursor"]);
    let own = api.chat("dm:a,b").get(&format!("/changes?since={since}"));
    assert_eq!(own["changes"], json!([{"type": "cleared"}]));
}
