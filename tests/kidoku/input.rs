//! Bad input is refused by name and changes nothing; odd but valid input is kept as it is.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::json;

use crate::harness::Dev;

#[test]
fn a_bad_message_is_refused_by_its_field() {
    let tokyo = &Dev::shared().tokyo;
    let chat = tokyo.group("strict", &["a"]);
    let deep = format!(r#"{{"sender":"a","body":{}{}}}"#, "[".repeat(64), "]".repeat(64));
    for (body, cause) in [
        ("", "sender"),
        ("[]", "object"),
        (r#"{"sender":"a""#, "EOF"),
        (r#"{"sender":"a"} x"#, "trailing"),
        (r#"{"sender":""}"#, "sender"),
        (r#"{"sender":"a,b"}"#, "sender"),
        (r#"{"sender":"a","colour":1}"#, "colour"),
        (r#"{"sender":"a","id":0}"#, "id"),
        (r#"{"sender":"a","id":1.5}"#, "id"),
        (r#"{"sender":"a","id":9223372036854775808}"#, "id"),
        (r#"{"sender":"a","sent_at":"noon"}"#, "sent_at"),
        (&json!({"sender": "a", "mentions": vec!["b"; 1_001]}).to_string(), "mentions"),
        (&deep, "64"),
    ] {
        tokyo.call("POST", &chat.path("/messages"), body).invalid(cause);
    }
    for bytes in [64 << 10, 4 << 20] {
        let message = json!({"sender": "a", "body": "x".repeat(bytes)});
        tokyo.post(&chat.path("/messages"), message).refused(413, "too_large");
    }
    assert_eq!(chat.get("")["message_count"], 0);
}

#[test]
fn a_bad_path_query_or_header_is_refused_by_name() {
    let tokyo = &Dev::shared().tokyo;
    let page = "/v1/chats/dm:a,b/messages";
    for (query, cause) in [
        ("limit=0", "limit"),
        ("limit=1001", "limit"),
        ("page=2", "page"),
        ("include=all", "include"),
        ("around=1&after=1", "around"),
    ] {
        tokyo.get(&format!("{page}?{query}")).invalid(cause);
    }
    for name in ["%ff", &"x".repeat(256)] {
        tokyo.get(&format!("/v1/chats/{name}")).invalid("chat");
    }
    for header in ["Kidoku-Token", "Kidoku-Consistency", "Kidoku-Durability", "Idempotency-Key"] {
        tokyo.with(header, &"x".repeat(256)).get(page).invalid(header);
    }
    tokyo.get("/v1/items?cursor=x").invalid("cursor");
    tokyo.get("/v2").refused(404, "not_found");
    assert_eq!(tokyo.delete("/v1/batch").header("allow"), "POST");
}

#[test]
fn a_bad_amount_is_refused_by_name() {
    let tokyo = &Dev::shared().tokyo;
    for value in [json!(-1), json!(1e30), json!("many")] {
        for field in ["stock", "rate", "max_queue", "limit_per_user", "hold_seconds"] {
            tokyo.put("/v1/items/strict", json!({field: value})).invalid(field);
        }
        for field in ["quantity", "timeout_seconds"] {
            tokyo
                .post("/v1/cart/requests", json!({"user": "a", "item": "strict", field: value}))
                .invalid(field);
        }
    }
    tokyo.get("/v1/items/strict").refused(404, "item_not_found");
}

#[test]
fn names_are_opaque() {
    let tokyo = &Dev::shared().tokyo;
    let chat = tokyo.group("a%2Fb%20%25%00%E6%97%A2+", &["7"]);
    let sent = tokyo.post(&chat.path("/messages"), json!({"sender": 7, "id": null})).is(201);
    assert_eq!((&sent["chat"], &sent["sender"]), (&json!("a/b %\0既+"), &json!("7")));
}

#[test]
fn half_an_emoji_is_replaced_in_values_and_names() {
    let tokyo = &Dev::shared().tokyo;
    let chat = r#"{"members":["cut\ud83d"],"meta":{"\udc4b":1}}"#;
    assert_eq!(tokyo.call("PUT", "/v1/chats/halves", chat).ok()["meta"], json!({"\u{fffd}": 1}));
    let batch = r#"{"requests":[{"method":"POST","path":"/v1/chats/halves/messages",
        "headers":{"Idempotency-Key":"k\ud83d"},
        "body":{"sender":"cut\ud83d","body":"\ud83d\udc4b\ud83d"}}]}"#;
    assert_eq!(tokyo.call("POST", "/v1/batch", batch).ok()["responses"][0]["status"], 201);
    let inbox = tokyo.get("/v1/users/cut%EF%BF%BD/chats").ok();
    assert_eq!(inbox["chats"][0]["last_message"]["body"], "👋\u{fffd}");
}

#[test]
fn a_gzip_body_is_read_up_to_the_limit_on_what_it_unpacks_to() {
    let gzip = |text: &str| {
        let mut packed = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    };
    let send = |encoding: &str, body: &[u8]| {
        let api = Dev::shared().tokyo.with("Content-Encoding", encoding);
        api.call("POST", "/v1/chats/dm:packer,b/messages", body)
    };
    let message = r#"{"sender":"packer","body":"hello"}"#;
    let packed = gzip(message);
    assert_eq!(send("GZIP", &packed).is(201)["body"], "hello");
    send("identity", message.as_bytes()).is(201);
    send("gzip", message.as_bytes()).invalid("gzip");
    send("gzip", &packed[..packed.len() - 1]).invalid("gzip");
    let padded = [packed.clone(), gzip(&" ".repeat(64 << 10)).repeat(64)].concat();
    send("gzip", &padded).refused(413, "too_large");
    for encoding in ["br", "gzip, gzip"] {
        let reply = send(encoding, &packed);
        reply.refused(415, "unsupported_encoding");
        assert_eq!(reply.header("accept-encoding"), "gzip");
    }
}
