//! The cache, consistency levels, tokens and insights.

use serde_json::json;

use crate::harness::{Dev, at_once, each, eventually};

#[test]
fn a_write_in_the_other_datacenter_replaces_a_cached_count() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let path = "/v1/chats/dm:a,cached/members/cached";
    eventually("a read hits", || tokyo.get(path).header("kidoku-cache") == "hit");
    assert_eq!(
        tokyo.with("Kidoku-Consistency", "fresh").get(path).header("kidoku-cache"),
        "bypass"
    );
    osaka.chat("dm:a,cached").send("a", [1]);
    eventually("the count follows", || tokyo.get(path).ok()["unread"] == 1);
}

#[test]
fn racing_fills_never_undo_a_write() {
    let chat = Dev::shared().tokyo.chat("dm:a,raced");
    at_once(4, |thread| match thread {
        0 => (1..=40).for_each(|id| {
            chat.send("a", [id]);
            assert_eq!(chat.unread("raced"), id);
        }),
        _ => (0..100).for_each(|_| assert!(chat.unread("raced") <= 40)),
    });
}

#[test]
fn a_token_carries_a_write_across_a_slow_link() {
    let dev = Dev::start(&["--wan-delay", "50ms"], &[]);
    dev.await_pair();
    let path = "/v1/chats/dm:a,b/messages";
    for sent in 1..=3 {
        let reply = dev.tokyo.post(path, json!({"sender": "a"}));
        let osaka = dev.osaka.with("Kidoku-Token", reply.header("kidoku-token"));
        assert_eq!(osaka.chat("dm:a,b").unread("b"), sent);
    }
    dev.tokyo.with("Kidoku-Durability", "remote").chat("dm:a,c").send("a", [1]);
    assert_eq!(dev.osaka.with("Kidoku-Consistency", "fresh").chat("dm:a,c").unread("c"), 1);
    dev.tokyo.group("new", &["a"]);
    dev.osaka.chat("new").send("a", [1]);

    dev.osaka.chat("dm:b,c").send("c", [1]);
    dev.tokyo.delete("/v1/users/c").is(204);
    assert_eq!(dev.tokyo.global().chat("dm:b,c").unread("b"), 0, "erasure missed a message");

    let foreign = Dev::shared().tokyo.get(path);
    dev.tokyo
        .with("Kidoku-Token", foreign.header("kidoku-token"))
        .get(path)
        .invalid("Kidoku-Token");
}

#[test]
fn a_bot_is_found_and_blocked_in_both_datacenters() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    tokyo.stock("botted", json!({"stock": 1}));
    let order = json!({"method": "POST", "path": "/v1/cart/requests", "body": {"user": "u", "item": "botted"}});
    tokyo.with("Kidoku-Source", "bot").batch(vec![order; 50]);
    eventually("the bot shows", || {
        let sources = each(&tokyo.get("/v1/insights/bots").ok()["sources"], "source");
        sources.as_array().unwrap().contains(&json!("bot"))
    });
    tokyo.put("/v1/admin/blocks/bot", json!({})).is(204);
    for api in [tokyo, osaka] {
        eventually("it is refused", || {
            api.with("Kidoku-Source", "bot").order("u", "botted").status == 429
        });
    }
    tokyo.order("u", "botted").is(201);
}
