//! Large replies and large uploads keep to their limits, and leave room for everyone else.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::{Api, Dev, each, text};

fn large(sender: &str) -> Value {
    json!({"sender": sender, "body": "x".repeat(65_000)})
}

/// The statuses of a batch of `count` of one call, whose reply must keep to the limit.
fn repeat(api: &Api, call: Value, count: usize) -> Vec<u64> {
    let requests = json!({"requests": vec![call; count]}).to_string();
    let mut body = api.open("POST", "/v1/batch", &requests).unwrap().into_body();
    let reply = body.with_config().limit(64 << 20).read_to_string().unwrap();
    let statuses = reply.split(r#"{"status":"#).skip(1);
    statuses.map(|rest| rest[..3].parse().unwrap()).collect()
}

#[test]
fn heavy_pages_stop_short_and_say_that_there_is_more() {
    let dev = Dev::single(&["proxy.deadline=60s"]);
    let chat = dev.tokyo.chat("dm:a,b");
    chat.fill(large("a"), 1..=35);
    chat.fill(large("a"), 36..=70);
    let page = chat.get("/messages?limit=1000");
    assert_eq!((&page["messages"][0]["id"], &page["has_older"]), (&json!("6"), &json!(true)));
    assert_eq!(chat.ids("limit=1000&before=6"), [1, 2, 3, 4, 5]);

    let first = chat.get("/changes?limit=1000");
    assert_eq!(first["has_more"], true);
    let rest = chat.get(&format!("/changes?since={}", text(&first["cursor"])));
    assert_eq!(each(&rest["changes"], "id"), json!(["66", "67", "68", "69", "70"]));

    let read = json!({"method": "GET", "path": chat.path("/messages?limit=1000")});
    assert_eq!(repeat(&dev.tokyo, read, 40), [vec![200; 15], vec![413; 25]].concat());
}

#[test]
fn a_batch_of_writes_with_large_replies_stops_before_its_limit() {
    let dev = Dev::single(&["proxy.deadline=60s"]);
    // A repeat is answered with the message as it is now, so a small call has a large reply.
    let (path, message) = ("/v1/chats/dm:a,b/messages", json!({"sender": "a", "id": 1}));
    dev.tokyo.post(path, message.clone()).is(201);
    dev.tokyo.patch(&format!("{path}/1"), json!({"body": "x".repeat(65_000)})).ok();
    let send = json!({"method": "POST", "path": path, "body": message});
    let mut statuses = repeat(&dev.tokyo, send, 1_000);
    statuses.dedup();
    assert_eq!(statuses, [200, 413]);
}

#[test]
fn a_send_is_served_while_stalled_uploads_use_up_their_budget() {
    let dev = Dev::single(&["proxy.deadline=60s"]);
    let head = "POST /v1/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4194304\r\n\r\n";
    let upload = [head.as_bytes(), &vec![b' '; (4 << 20) - 1]].concat();
    let stall = |_| {
        let mut socket = dev.tokyo.connect();
        // Those past the budget are refused part way.
        socket.write_all(&upload).ok();
        socket
    };
    let _stalled: Vec<_> = (0..40).map(stall).collect();
    dev.tokyo.post("/v1/chats/dm:a,b/messages", large("a")).is(201);
}
