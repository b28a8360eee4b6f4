//! Finding a slow or failed call in the log by its ids.

use crate::harness::{Dev, assert_names};

const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

#[test]
fn a_request_id_is_echoed_on_any_reply() {
    let tokyo = &Dev::shared().tokyo;
    for path in ["/v1/chats/dm:a,b", "/v1/chats/nowhere", "/no/route", "/v1/events"] {
        let reply = tokyo.with("X-Request-Id", "a <b> \"c\"").open("GET", path, "").unwrap();
        assert_eq!(reply.headers()["x-request-id"], "a <b> \"c\"", "{path}");
    }
    assert!(!tokyo.get("/healthz").headers.contains_key("x-request-id"));
}

#[test]
fn a_slow_or_failed_call_is_logged_with_its_ids_as_text() {
    let mut dev = Dev::start(&["--wan-delay", "600ms", "--shards", "1"], &[]);
    dev.await_pair();
    let named = |id| dev.tokyo.with("X-Request-Id", id).with("traceparent", TRACE);
    named("far").global().get("/v1/chats/dm:secret,b").ok();
    dev.cut();
    named("x\" status=200\ty")
        .global()
        .get("/v1/chats/dm:secret,b")
        .refused(503, "peer_unreachable");

    dev.process.until("it is logged", |process| process.log().contains("{chat} failed"));
    let log = dev.process.log();
    let line = |what| log.lines().find(|line| line.contains(what)).unwrap();
    let (slow, failed) = (line("GET /v1/chats/{chat} was slow"), line("{chat} failed"));
    assert_names(slow, &format!(r#"request_id="far" traceparent="{TRACE}""#));
    assert_names(failed, "status=503 code=PeerUnreachable");
    assert_names(failed, r#"request_id="x\" status=200\ty""#);
    assert!(!log.contains("secret"), "{log}");
}
