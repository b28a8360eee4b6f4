//! Messages, pages, unread counts and the inbox.

use serde_json::json;

use crate::harness::{Api, Dev, at_once, each, text};

fn tokyo() -> &'static Api {
    &Dev::shared().tokyo
}

#[test]
fn unsend_lowers_unread() {
    let chat = tokyo().group("unsend", &["a", "b"]);
    chat.send("a", 1..=3);
    chat.unsend(2);
    assert_eq!(chat.unread("b"), 2);
}

#[test]
fn sending_marks_nothing_read() {
    let chat = tokyo().group("crossing", &["a", "b"]);
    chat.send("a", 1..=2);
    chat.send("b", [3]);
    assert_eq!((chat.unread("a"), chat.unread("b")), (1, 2));
}

#[test]
fn a_partial_read_answers_with_what_is_left() {
    let chat = tokyo().group("partial", &["a", "b"]);
    chat.send("a", 1..=5);
    assert_eq!(chat.read("b", Some(3))["unread"], 2);
    assert_eq!(chat.ids("unread_for=b"), [4, 5]);
}

#[test]
fn unsending_what_was_read_leaves_zero() {
    let chat = tokyo().group("zero", &["a", "b"]);
    chat.send("a", 1..=3);
    chat.read("b", None);
    (1..=3).for_each(|id| chat.unsend(id));
    assert_eq!(chat.unread("b"), 0);
}

#[test]
fn a_late_lower_id_is_unread_until_the_next_read() {
    let chat = tokyo().group("late", &["a", "b"]);
    chat.send("a", [10, 12]);
    chat.read("b", None);
    chat.send("a", [11]);
    assert_eq!(chat.unread("b"), 1);
    let member = chat.read("b", Some(11));
    assert_eq!((&member["unread"], &member["read_up_to"]), (&json!(0), &json!("12")));
}

#[test]
fn marking_unread_keeps_the_receipt() {
    let chat = tokyo().group("marked", &["a", "marker"]);
    chat.send("a", [1]);
    chat.read("marker", None);
    assert_eq!(chat.prefer("marker", json!({"marked_unread": true}))["marked_unread"], true);
    assert_eq!(chat.get("/messages/1/readers")["users"], json!(["marker"]));
    assert_eq!(tokyo().get("/v1/users/marker/unread").ok()["chats"], 1);
    assert_eq!(chat.read("marker", None)["marked_unread"], false);
}

#[test]
fn a_hidden_chat_comes_back_with_only_the_new_message() {
    let chat = tokyo().chat("dm:a,hider");
    let inbox = || each(&tokyo().get("/v1/users/hider/chats").ok()["chats"], "unread");
    chat.send("a", 1..=2);
    chat.prefer("hider", json!({"hidden": true}));
    assert_eq!(inbox(), json!([]));
    assert_eq!(tokyo().get("/v1/users/hider/unread").ok()["unread"], 0);
    chat.send("a", [3]);
    assert_eq!(inbox(), json!([1]));
}

#[test]
fn muting_keeps_only_mentions_in_the_badge() {
    let chat = tokyo().group("muted", &["a", "muter"]);
    chat.fill(json!({"sender": "a", "mentions": ["muter", "muter"]}), [1]);
    chat.fill(json!({"sender": "a", "silent": true}), [2]);
    chat.send("a", [3]);
    let badge = || tokyo().get("/v1/users/muter/unread").ok();
    assert_eq!(badge(), json!({"unread": 2, "mentions": 1, "chats": 1, "threads": 0}));
    chat.prefer("muter", json!({"muted": true}));
    assert_eq!(badge(), json!({"unread": 0, "mentions": 1, "chats": 0, "threads": 0}));
}

#[test]
fn ids_and_bodies_come_back_exactly() {
    let body = r#"{"z":1.10,"a":123456789012345678901234567890}"#;
    let message = format!(r#"{{"sender":"a","id":9007199254740993,"body":{body}}}"#);
    tokyo().call("POST", "/v1/chats/dm:exact,a/messages", &message).is(201);
    let reply = Dev::shared().osaka.get("/v1/chats/dm:a,exact/messages/9007199254740993");
    assert_eq!(reply.ok()["id"], "9007199254740993");
    assert!(reply.text.contains(body), "{}", reply.text);
}

#[test]
fn paging_gives_each_of_many_simultaneous_messages_once() {
    let chat = tokyo().group("simultaneous", &["a"]);
    chat.fill(json!({"sender": "a", "sent_at": "2024-01-01T09:00:00+09:00"}), 1..=120);
    let pages = ["before=21", "before=71", ""].map(|query| chat.ids(query));
    assert_eq!(pages.concat(), Vec::from_iter(1..=120));
    assert_eq!(chat.ids("around=60&limit=3"), [59, 60, 61]);
    assert!(text(&chat.get("/messages/1")["sent_at"]).starts_with("2024-01-01T00:00:00"));
}

#[test]
fn paging_goes_on_past_unsent_messages() {
    let chat = tokyo().group("holes", &["a"]);
    chat.fill(json!({"sender": "a"}), 1..=9);
    (3..=7).for_each(|id| chat.unsend(id));
    assert_eq!(chat.ids("before=8&limit=3"), [1, 2]);
    assert_eq!(chat.ids("after=2&limit=3"), [8, 9]);
}

#[test]
fn concurrent_sends_under_one_key_make_one_message() {
    let (chat, api) = (tokyo().group("one-key", &["a"]), tokyo().keyed("k"));
    let statuses =
        at_once(20, |_| api.post(&chat.path("/messages"), json!({"sender": "a"})).status);
    assert_eq!(statuses.iter().filter(|status| **status == 201).count(), 1);
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 19);
    assert_eq!(chat.get("")["message_count"], 1);
    let other = json!({"sender": "a", "body": "other"});
    api.post(&chat.path("/messages"), other).refused(422, "idempotency_key_reused");
}

#[test]
fn a_member_who_rejoins_has_neither_unread_nor_read_what_they_missed() {
    let chat = tokyo().group("rejoin", &["a", "b"]);
    tokyo().delete(&chat.path("/members/b")).is(204);
    tokyo().post(&chat.path("/messages"), json!({"sender": "b"})).refused(403, "not_a_member");
    chat.send("a", 1..=3);
    tokyo().put(&chat.path("/members/b"), json!({})).ok();
    chat.send("a", [4]);
    assert_eq!(chat.unread("b"), 1);
    assert_eq!(chat.get("/messages/2/readers")["count"], 0);
    chat.read("b", None);
    assert_eq!(chat.get("/messages/2/readers")["count"], 1);
}

#[test]
fn no_route_serves_the_text_of_an_unsent_message() {
    let chat = tokyo().chat("dm:a,secretive");
    chat.send("a", [1]);
    tokyo().patch(&chat.path("/messages/1"), json!({"body": "text again"})).ok();
    let mut paths = ["", "/messages?include=unsent", "/messages/1", "/changes"]
        .map(|rest| chat.path(rest))
        .to_vec();
    paths.push("/v1/users/secretive/chats".to_owned());
    let shown = || paths.iter().filter(|path| tokyo().get(path).text.contains("\"text ")).count();
    assert_eq!(shown(), paths.len());
    chat.unsend(1);
    assert_eq!(shown(), 0);
    let repeat =
        tokyo().post(&chat.path("/messages"), json!({"sender": "a", "id": 1, "body": "text 1"}));
    assert_eq!((&repeat.is(200)["unsent"], &repeat.json()["body"]), (&json!(true), &json!(null)));
}

#[test]
fn a_device_catches_up_in_the_other_datacenter() {
    let chat = tokyo().group("device", &["a"]);
    chat.send("a", 1..=2);
    let since = format!("/changes?since={}", text(&chat.get("/messages")["cursor"]));
    chat.unsend(1);
    chat.send("a", [3]);
    let changes = Dev::shared().osaka.global().chat("device").get(&since)["changes"].take();
    assert_eq!(each(&changes, "type"), json!(["unsent", "message"]));
    assert_eq!(each(&changes, "id"), json!(["1", "3"]));
    tokyo().get(&format!("/v1/chats/dm:a,other{since}")).invalid("since");
}

#[test]
fn the_inbox_pages_across_shards_newest_first() {
    for n in 0..7 {
        let message =
            json!({"sender": format!("f{n}"), "sent_at": format!("2024-01-01T00:00:0{n}Z")});
        tokyo().chat(&format!("dm:f{n},popular")).fill(message, [1]);
    }
    let (mut path, mut senders) = ("/v1/users/popular/chats?limit=3".to_owned(), Vec::new());
    loop {
        let page = tokyo().get(&path).ok();
        senders.extend(
            page["chats"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["last_message"]["sender"].clone()),
        );
        let Some(next) = page["next"].as_str() else { break };
        path = format!("/v1/users/popular/chats?limit=3&cursor={next}");
    }
    assert_eq!(senders, ["f6", "f5", "f4", "f3", "f2", "f1", "f0"]);
}
