//! Many calls in one request.

use serde_json::{Value, json};

use crate::harness::{Dev, each, eventually};

fn call(method: &str, path: &str, body: Value) -> Value {
    json!({"method": method, "path": path, "body": body})
}

#[test]
fn a_batch_keeps_its_order_and_goes_on_past_a_refusal() {
    let replies = Dev::shared().tokyo.batch([
        call("PUT", "/v1/chats/batched", json!({"members": ["a", "b"]})),
        call("POST", "/v1/chats/batched/messages", json!({"sender": "a", "id": 1})),
        call("POST", "/v1/chats/batched/messages", json!({"sender": "b", "id": 1})),
        call("GET", "/v1/chats/batched/members/b", json!(null)),
        call("DELETE", "/v1/chats/batched/messages/1", json!(null)),
        call("GET", "/v1/chats/batched/members/b", json!(null)),
        call("GET", "/nowhere", json!(null)),
        call("GET", "/v1/events", json!(null)),
        call("POST", "/v1/batch", json!({"requests": []})),
    ]);
    assert_eq!(each(&replies, "status"), json!([200, 201, 409, 200, 204, 200, 404, 400, 400]));
    assert_eq!([&replies[3]["body"]["unread"], &replies[5]["body"]["unread"]], [1, 0]);
}

#[test]
fn a_batch_that_is_too_long_does_nothing() {
    let tokyo = &Dev::shared().tokyo;
    let requests = vec![call("PUT", "/v1/chats/overlong", json!({})); 1_001];
    tokyo.post("/v1/batch", json!({"requests": requests})).invalid("1000");
    tokyo.get("/v1/chats/overlong").refused(404, "chat_not_found");
}

#[test]
fn calls_that_follow_a_long_wait_still_get_their_time() {
    let dev = Dev::single(&["proxy.deadline=2s"]);
    eventually("every shard answers", || dev.tokyo.is_ready());
    let mut claim = call("POST", "/v1/cart/claims", json!({}));
    claim["headers"] = json!({"Prefer": "wait=2.1"});
    let replies = dev.tokyo.batch([claim, call("PUT", "/v1/items/x", json!({}))]);
    assert_eq!(each(&replies, "status"), json!([200, 200]));
}

#[test]
fn a_cart_call_that_cannot_reach_the_home_spares_the_rest_of_its_batch() {
    let dev = Dev::start(&["--shards", "1"], &[]);
    dev.await_pair();
    dev.osaka.put("/v1/admin/link", json!({"state": "cut"})).ok();
    let send = call("POST", "/v1/chats/dm:a,b/messages", json!({"sender": "a"}));
    let order = call("POST", "/v1/cart/requests", json!({"user": "a", "item": "x"}));
    let replies = dev.osaka.batch([send.clone(), order.clone(), send, order]);
    assert_eq!(each(&replies, "status"), json!([201, 503, 201, 503]));
    assert_eq!(replies[1]["body"]["code"], "home_unreachable");
}
