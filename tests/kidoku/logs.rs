//! Finding a slow or failed call in the log by its ids, as text or as JSON.

use serde_json::Value;

use crate::harness::{Api, Cluster, Dev, Process, assert_names, refusal, text};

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

#[track_caller]
fn objects(log: &str) -> Vec<Value> {
    let object = |line: &str| {
        let object: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}"));
        assert!(["time", "level", "message"].iter().all(|name| object[name].is_string()), "{line}");
        object
    };
    log.lines().map(object).collect()
}

#[test]
fn a_json_log_holds_only_objects_from_a_refused_start_to_the_end() {
    let cluster = Cluster::init("--datacenters tokyo --nodes 1");
    cluster.edit_file(|text| text + "[log]\nformat = 'json'\n");
    let serve = || cluster.command(&["serve", "tokyo-proxy0", "--set", "proxy.deadline=100ms"]);
    let mut proxy = Process::start(&mut serve());
    proxy.until("it listens", |proxy| proxy.log().contains("is listening"));
    let id = "call \"7\" \\";
    Api::new(cluster.ports.base).with("X-Request-Id", id).get("/v1/items").is(503);
    proxy.signal("TERM");
    assert!(proxy.wait().success());
    let lines = objects(&proxy.log());
    let failed = lines.iter().find(|line| line["request_id"] == id).unwrap();
    assert_eq!([&failed["level"], &failed["message"]], ["warn", "GET /v1/items failed"]);
    assert_eq!(failed["status"], 503);

    let last_message = |log: String| text(&objects(&log).last().unwrap()["message"]).to_owned();
    let wrong = refusal(serve().args(["--set", "cache.ttl=soon"]).env("KIDOKU_LOG", "off"));
    assert_names(&last_message(wrong), "cache.ttl");
    cluster.edit_file(|text| text + "not TOML");
    assert_names(&last_message(refusal(serve().env("KIDOKU__LOG__FORMAT", "json"))), "not valid");
}
