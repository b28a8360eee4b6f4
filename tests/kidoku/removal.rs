//! Clearing, deleting, retention and erasure, as both datacenters see them.

use serde_json::json;

use crate::harness::{Dev, each, eventually, text};

#[test]
fn clearing_leaves_only_the_newest_and_tells_devices() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let chat = tokyo.group("cleared", &["a", "b"]);
    chat.fill(json!({"sender": "a"}), 1..=1_000);
    let since = format!("/changes?since={}", text(&chat.get("/messages")["cursor"]));
    tokyo.delete(&chat.path("/messages?up_to=999")).is(204);
    for chat in [chat, osaka.global().chat("cleared")] {
        assert_eq!((chat.ids(""), chat.unread("b")), (vec![1_000], 1));
        assert_eq!(chat.get(&since)["changes"][0]["type"], "cleared");
    }
}

#[test]
fn deleting_a_group_empties_it() {
    let tokyo = &Dev::shared().tokyo;
    let chat = tokyo.group("deleted", &["a", "abandoned"]);
    chat.send("a", [1]);
    tokyo.delete(&chat.path("")).is(204);
    assert_eq!(tokyo.get("/v1/users/abandoned/chats").ok()["chats"], json!([]));
    assert!(tokyo.group("deleted", &["a"]).ids("").is_empty());
    tokyo.delete("/v1/chats/dm:a,b").refused(400, "invalid_request");
}

#[test]
fn retention_clears_messages_in_both_datacenters() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    tokyo.put("/v1/chats/brief", json!({"members": ["a", "b"], "retention_seconds": 0.2})).ok();
    tokyo.chat("brief").send("a", 1..=2);
    for chat in [tokyo.chat("brief"), osaka.global().chat("brief")] {
        eventually("the messages are gone", || chat.ids("").is_empty());
        assert_eq!(chat.unread("b"), 0);
    }
}

#[test]
fn erasure_reaches_what_the_user_wrote_in_either_datacenter() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let group = tokyo.group("erasure", &["erased", "b"]);
    group.send("erased", [1]);
    group.send("b", [2]);
    osaka.chat("dm:b,erased").send("erased", [1]);
    tokyo.delete("/v1/users/erased").is(204);
    for api in [tokyo.clone(), osaka.global()] {
        assert_eq!(api.chat("erasure").ids(""), [2]);
        assert_eq!(each(&api.chat("erasure").get("/members")["members"], "user"), json!(["b"]));
        assert_eq!(api.chat("dm:b,erased").unread("b"), 0);
    }
}

#[test]
fn erasure_reaches_what_the_other_datacenter_took_during_a_cut() {
    let Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    tokyo.put("/v1/admin/link", json!({"state": "cut"})).ok();
    osaka.chat("dm:b,gone").send("gone", [1]);
    osaka.chat("dm:b,gone").send("b", [2]);
    tokyo.delete("/v1/users/gone").is(204);
    tokyo.put("/v1/admin/link", json!({"state": "up"})).ok();
    for api in [tokyo, osaka] {
        let chat = api.chat("dm:b,gone");
        eventually("only the other's message is left", || {
            chat.ids("") == [2] && chat.unread("gone") == 0
        });
    }
}
