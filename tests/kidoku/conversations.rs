//! Reactions, threads, pins, roles and bans: their routes, and their place in the cache, events,
//! backups and captures.

use serde_json::{Value, json};

use crate::harness::{Api, Dev, assert_names, each, eventually, success, text};

/// A group with one of everything. `send` makes the calls, and returns their statuses.
#[track_caller]
fn furnish(api: &Api, name: &str, send: fn(&Api, Vec<Value>) -> Value) {
    let reply = json!({"sender": "b", "id": 2, "body": "secret reply", "mention_all": true});
    let calls = [
        ("PUT", "", json!({"members": ["a", "b", "c"], "meta": {"secret": 1, "old": 2}}), 200),
        ("PATCH", "", json!({"meta": {"old": null, "title": "secret title"}}), 200),
        ("PATCH", "/members/a", json!({"role": "admin", "meta": {"draft": "secret"}}), 200),
        ("POST", "/messages", json!({"sender": "a", "id": 1, "expires_in_seconds": 3600}), 201),
        ("PATCH", "/messages/1?by=a", json!({"body": "secret edit", "mentions": ["b"]}), 200),
        ("PUT", "/messages/1/reactions/%F0%9F%91%8D/b", json!({}), 204),
        ("PUT", "/messages/1/reactions/%F0%9F%91%8D/c", json!({}), 204),
        ("PUT", "/messages/1/reactions/no/a", json!({}), 204),
        ("DELETE", "/messages/1/reactions/no/a", json!(null), 204),
        ("POST", "/threads/1/messages", reply, 201),
        ("PUT", "/threads/1/messages/2/reactions/ok/a", json!({}), 204),
        ("PUT", "/pins/1?by=b", json!({}), 403),
        ("PUT", "/pins/1?by=a", json!({}), 204),
        ("PUT", "/bans/c?by=a", json!({}), 204),
        ("PUT", "/bans/d", json!({"for_seconds": 60}), 204),
        ("DELETE", "/bans/d", json!(null), 204),
        ("PUT", "", json!({"default_role": "reader"}), 200),
    ];
    let requests = calls.iter().map(|(method, rest, body, _)| {
        json!({"method": method, "path": format!("/v1/chats/{name}{rest}"), "body": body})
    });
    assert_eq!(send(api, requests.collect()), Value::from_iter(calls.map(|call| call.3)));
}

fn one_by_one(api: &Api, calls: Vec<Value>) -> Value {
    let send =
        |it: &Value| api.call(text(&it["method"]), text(&it["path"]), &it["body"].to_string());
    calls.iter().map(|call| send(call).status).collect()
}

fn batched(api: &Api, calls: Vec<Value>) -> Value {
    each(&api.batch(calls), "status")
}

#[track_caller]
fn assert_furnished(api: &Api, name: &str) {
    let chat = api.chat(name);
    assert_eq!(chat.get("")["meta"], json!({"secret": 1, "title": "secret title"}));
    assert_eq!(each(&chat.get("/members")["members"], "role"), json!(["admin", "reader"]));
    let root = chat.get("/messages/1?for=a&include=reactions,thread");
    assert_eq!(root["reactions"], json!([{"reaction": "👍", "count": 2, "mine": false}]));
    assert_eq!(root["thread"], json!({"count": 1, "last_id": "2", "unread": 1}));
    assert_eq!((&root["mentions"], root["expires_at"].is_string()), (&json!(["b"]), true));
    assert_eq!(
        chat.get("/pins?for=a&include=reactions,thread"),
        json!({"messages": [root], "next": null})
    );
    assert_eq!(
        chat.get("/messages/1/reactions/%F0%9F%91%8D"),
        json!({"count": 2, "users": ["b", "c"], "next": null})
    );
    assert_eq!(chat.get("/bans"), json!({"bans": [{"user": "c", "until": null}], "next": null}));
    let reply = &chat.get("/threads/1/messages?include=reactions")["messages"][0];
    assert_eq!(
        json!([reply["chat"], reply["root"], reply["mention_all"], reply["reactions"]]),
        json!([name, "1", true, [{"reaction": "ok", "count": 1}]])
    );
    assert_eq!(each(&chat.get("/threads/1/members")["members"], "mentions"), json!([1, 0]));
    api.put(&chat.path("/members/c"), json!({})).refused(403, "banned");
    api.post(&chat.path("/messages"), json!({"sender": "b"})).refused(403, "forbidden");
}

#[test]
fn each_route_works_alone_and_in_a_batch_and_reaches_the_other_datacenter() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    furnish(tokyo, "furnished", one_by_one);
    furnish(tokyo, "furnished-at-once", batched);
    for name in ["furnished", "furnished-at-once"] {
        assert_furnished(&osaka.global(), name);
    }
}

#[test]
fn all_of_it_survives_a_backup_and_passes_verify() {
    let (source, target) = (Dev::single(&[]), Dev::start(&["--shards", "3"], &[]));
    furnish(&source.tokyo, "saved", batched);
    success(source.tokyo.command(&["backup"]).arg(source.path("backup")));
    target.await_pair();
    success(target.tokyo.command(&["restore"]).arg(source.path("backup")));
    target.tokyo.await_same_data(&target.osaka);
    target.await_pair();
    for api in [&target.tokyo, &target.osaka] {
        assert_furnished(&api.global(), "saved");
        success(&mut api.command(&["verify"]));
        assert_eq!(
            each(&api.get("/v1/users/a/threads?unread=true").ok()["threads"], "root"),
            json!(["1"])
        );
        assert_eq!(
            api.get("/v1/users/a/unread").ok(),
            json!({"unread": 0, "mentions": 0, "chats": 0, "threads": 1})
        );
    }
}

#[test]
fn a_capture_keeps_the_new_switches_and_none_of_the_text() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let dev = Dev::single(&[&format!("proxy.capture={}", file.path().display())]);
    furnish(&dev.tokyo, "alone", one_by_one);
    furnish(&dev.tokyo, "together", batched);
    let capture = || std::fs::read_to_string(file.path()).unwrap();
    eventually("the batch is recorded", || capture().contains("together/bans/d"));
    let capture = capture();
    assert!(!capture.contains("secret"), "{capture}");
    let kept = [r#""role":"admin""#, r#""mention_all":true"#, r#""for_seconds":60"#, "pins/1?by=a"];
    assert_eq!(kept.map(|kept| capture.matches(kept).count()), [2; 4], "{capture}");
}

#[test]
fn a_cached_page_follows_its_reactions_and_threads() {
    let api = &Dev::shared().tokyo;
    let (chat, thread) = (api.group("kept", &["a", "b"]), api.chat("kept/threads/1"));
    chat.send("a", [1]);
    let cache = |path: &str| {
        eventually("a read hits", || api.get(path).header("kidoku-cache") == "hit");
    };
    let (page, replies) =
        (chat.path("/messages?for=a&include=reactions,thread"), thread.path("/messages"));
    let root = || api.get(&page).ok()["messages"][0].take();

    cache(&page);
    api.put(&chat.path("/messages/1/reactions/ok/a"), json!({})).is(204);
    assert_eq!(root()["reactions"], json!([{"reaction": "ok", "count": 1, "mine": true}]));
    cache(&page);
    thread.send("b", [2]);
    assert_eq!(root()["thread"]["unread"], 1);
    cache(&page);
    thread.read("a", None);
    assert_eq!(root()["thread"]["unread"], 0);

    cache(&replies);
    assert_eq!((chat.ids(""), thread.ids("")), (vec![1], vec![2]));
    api.delete(&chat.path("/messages?up_to=1")).is(204);
    api.get(&replies).refused(404, "message_not_found");
}

#[test]
fn a_thread_has_no_threads_pins_or_roles() {
    let api = &Dev::shared().tokyo;
    api.group("flat", &["a"]).send("a", [1]);
    let thread = api.chat("flat/threads/1");
    thread.send("a", [2]);
    api.post(&thread.path("/threads/2/messages"), json!({"sender": "a"})).refused(404, "not_found");
    api.get("/v1/chats/flat/threads/2/messages").refused(404, "message_not_found");
    api.put(&thread.path("/pins/2"), json!({})).refused(404, "not_found");
    api.patch(&thread.path("/members/a"), json!({"role": "admin"})).invalid("roles");
}

#[test]
fn openapi_describes_a_threads_routes_and_events() {
    let file = Dev::shared().tokyo.get("/openapi.json").ok();
    let (paths, schemas) = (&file["paths"], &file["components"]["schemas"]);
    let reply = |path: &str| {
        &paths[path]["post"]["responses"]["201"]["content"]["application/json"]["schema"]
    };
    assert!(reply("/v1/chats/{chat}/messages").is_object());
    assert_eq!(
        reply("/v1/chats/{chat}/threads/{root}/messages"),
        reply("/v1/chats/{chat}/messages")
    );
    let wrapper = &schemas["ThreadEvent"]["properties"];
    assert_eq!(wrapper["type"]["const"], "thread");
    assert_eq!(wrapper["event"]["$ref"], "#/components/schemas/ThreadActivity");
    assert_names(text(&schemas["Message"]["description"]), "A message");
}

/// Each event's type and user, up to the message with the id 99. A thread's own type is in brackets.
fn heard(events: impl Iterator<Item = Value>) -> Vec<String> {
    let describe = |event: Value| {
        let user = |event: &Value| event["user"].as_str().unwrap_or("-").to_owned();
        match event.get("event") {
            Some(inner) => format!("[{}] {}", text(&inner["type"]), user(inner)),
            None => format!("{} {}", text(&event["type"]), user(&event)),
        }
    };
    events.take_while(|event| event["id"] != "99").map(describe).collect()
}

#[test]
fn a_user_hears_the_threads_that_they_follow_and_only_their_own_settings() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let chat = tokyo.group("heard", &["author", "bystander", "replier"]);
    chat.send("author", [1]);
    let [author, bystander, all, mut wrapped] =
        ["user=author", "user=bystander", "chat=heard", "chat=heard"].map(|it| tokyo.events(it));
    let start = author.last_id.clone();
    tokyo.chat("heard/threads/1").send("replier", [2]);
    chat.prefer("author", json!({"pinned": true}));
    tokyo.put(&chat.path("/messages/1/reactions/ok/replier"), json!({})).is(204);
    tokyo.put(&chat.path("/pins/1"), json!({})).is(204);
    tokyo.patch(&chat.path(""), json!({"meta": {"title": "New"}})).ok();
    chat.send("author", [99]);

    let expected = [
        "[joined] author",
        "[joined] replier",
        "[message] replier",
        "member_updated author",
        "reacted replier",
        "pinned -",
        "chat_updated -",
    ];
    let resumed = osaka.with("Last-Event-ID", &start).events("user=author");
    for events in [author, resumed, all] {
        assert_eq!(heard(events), expected);
    }
    assert_eq!(heard(bystander), expected[4..]);
    let reply = wrapped.nth(2).unwrap();
    assert_eq!(
        json!([reply["type"], reply["chat"], reply["root"], reply["origin"], reply["event"]]),
        json!(["thread", "heard", "1", "tokyo", {"type": "message", "chat": "heard", "id": "2", "user": "replier"}])
    );
}

#[test]
fn a_banned_users_stream_goes_quiet_in_the_group_and_its_threads() {
    let api = &Dev::shared().tokyo;
    let (chat, thread) = (api.group("moderated", &["a", "troll"]), api.chat("moderated/threads/1"));
    chat.send("a", [1]);
    thread.send("troll", [2]);
    let live = api.events("user=troll");
    let start = live.last_id.clone();
    api.put(&chat.path("/bans/troll"), json!({})).is(204);
    chat.send("a", [3]);
    thread.send("a", [4]);
    // In the same shard, and so after all of the above.
    api.delete(&chat.path("/bans/troll")).is(204);
    api.put(&chat.path("/members/troll"), json!({})).ok();
    chat.send("a", [99]);
    for events in [live, api.with("Last-Event-ID", &start).events("user=troll")] {
        assert_eq!(heard(events), ["banned troll", "left troll", "[left] troll", "joined troll"]);
    }
}
