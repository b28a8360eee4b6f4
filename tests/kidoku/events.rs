//! Server-sent events: filters, order and resumption.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::harness::{Api, Cluster, Dev, Process, assert_names, each, eventually, text};

#[test]
fn each_write_is_an_event_without_its_body() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let events = osaka.events("chat=lively");
    let chat = tokyo.group("lively", &["a"]);
    chat.fill(json!({"sender": "stranger", "imported": true}), [1]);
    chat.send("a", [2]);
    tokyo.patch(&chat.path("/messages/2"), json!({"body": "text again"})).ok();
    chat.read("a", None);
    chat.unsend(2);
    tokyo.delete(&chat.path("/messages?up_to=2")).is(204);
    tokyo.delete(&chat.path("/members/a")).is(204);
    let events: Value = events.take(7).collect();
    assert_eq!(
        each(&events, "type"),
        json!(["joined", "message", "edited", "read", "unsent", "cleared", "left"])
    );
    assert_eq!(each(&events, "origin"), json!(vec!["tokyo"; 7]));
    assert!(!events.to_string().contains("text "));
    osaka
        .with("Kidoku-Token", text(&events[6]["token"]))
        .get(&chat.path("/members/a"))
        .refused(404, "not_a_member");
}

#[test]
fn a_user_hears_a_group_only_while_in_it_live_or_resumed() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let (chat, live) = (tokyo.group("visited", &["a"]), tokyo.events("user=visitor"));
    let start = live.last_id.clone();
    for id in [1, 3] {
        chat.send("a", [id]);
        tokyo.put(&chat.path("/members/visitor"), json!({})).ok();
        chat.send("a", [id + 1]);
        tokyo.delete(&chat.path("/members/visitor")).is(204);
    }
    for events in [live, osaka.with("Last-Event-ID", &start).events("user=visitor")] {
        assert_eq!(
            each(&events.take(6).collect(), "id"),
            json!([null, "2", null, null, "4", null])
        );
    }
}

#[test]
fn a_stream_resumes_after_kill_9_with_nothing_skipped() {
    let mut dev = Dev::single(&[]);
    let mut events = dev.tokyo.events("");
    dev.tokyo.chat("dm:a,b").fill(json!({"sender": "a"}), 1..=1_500);
    assert_eq!(events.nth(9).unwrap()["id"], "10");
    dev.restart();
    let resumed = dev.tokyo.with("Last-Event-ID", &events.last_id).events("");
    dev.tokyo.chat("dm:a,b").send("a", [1_501]);
    assert!(
        resumed.take(1_491).map(|event| text(&event["id"]).parse().ok()).eq((11..=1_501).map(Some))
    );
}

#[test]
fn a_bad_filter_or_cursor_is_refused() {
    let tokyo = &Dev::shared().tokyo;
    tokyo.get("/v1/events?partition=2/2").invalid("partition");
    tokyo.get("/v1/events?user=a&chat=b").invalid("at most one");
    tokyo.with("Last-Event-ID", "7").get("/v1/events").invalid("Last-Event-ID");
    tokyo.get("/v1/events?lastEventId=7").invalid("lastEventId");
    tokyo.get("/v1/events?types=message,massage").invalid("`massage`, expected one of `message`");
    tokyo.get("/v1/events?types=").invalid("types");
    tokyo.get("/v1/events?origin=kyoto").invalid("tokyo or osaka");
}

#[test]
fn types_and_origin_narrow_a_stream_that_still_follows_joins() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let query = "user=choosy&types=message,unsent&origin=osaka";
    let live = tokyo.events(query);
    let start = live.last_id.clone();
    tokyo.group("narrowed", &["choosy"]).send("choosy", [1]);
    let chat = osaka.chat("narrowed");
    chat.send("choosy", [2]);
    chat.read("choosy", None);
    chat.unsend(2);
    for events in [live, osaka.events(&format!("{query}&lastEventId={start}"))] {
        let events = events.take(2).collect();
        assert_eq!(each(&events, "type"), json!(["message", "unsent"]));
        assert_eq!(each(&events, "id"), json!(["2", "2"]));
    }
}

#[test]
fn a_stream_resumes_from_the_later_of_header_and_parameter() {
    let tokyo = &Dev::shared().tokyo;
    let mut events = tokyo.events("chat=dm:twice,told&lastEventId=");
    let earlier = events.last_id.clone();
    tokyo.chat("dm:twice,told").send("told", [1, 2]);
    events.next();
    for [header, parameter] in [[&earlier, &events.last_id], [&events.last_id, &earlier]] {
        let query = format!("chat=dm:twice,told&lastEventId={parameter}");
        assert_eq!(tokyo.with("Last-Event-ID", header).events(&query).next().unwrap()["id"], "2");
    }
}

#[test]
fn a_chats_event_ids_name_one_shard_and_fit_no_other_stream() {
    let tokyo = &Dev::shared().tokyo;
    let wide = tokyo.events("").last_id;
    tokyo.chat("dm:one,shard").send("one", [1]);
    let mut narrow = tokyo.events(&format!("chat=dm:one,shard&lastEventId={wide}"));
    assert_eq!(narrow.next().unwrap()["id"], "1");
    assert_eq!(narrow.last_id.len(), 31);
    for other in ["", "user=one", "chat=dm:other,shard"] {
        let path = format!("/v1/events?{other}&lastEventId={}", narrow.last_id);
        tokyo.get(&path).invalid("another header or stream");
    }
}

#[test]
fn a_stream_that_prefers_stale_goes_on_and_repeats_nothing_once_the_link_is_back() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    dev.cut();
    tokyo.chat("dm:a,b").send("a", [1]);
    let strict = osaka.with("Last-Event-ID", &tokyo.events("user=b").last_id);
    tokyo.chat("dm:a,b").send("a", [2]);
    osaka.chat("dm:a,b").send("a", [3]);
    assert_eq!(strict.get("/v1/events").refused(503, "token_not_reached")["stale"], true);

    let lenient = strict.with("Prefer", "stale");
    let opened = lenient.open("GET", "/v1/events", "").unwrap();
    assert_eq!(opened.headers()["preference-applied"], "stale");
    let mut events = lenient.events("user=b");
    assert_eq!(events.next().unwrap()["id"], "3");
    osaka
        .with("Last-Event-ID", &events.last_id)
        .get("/v1/events")
        .refused(503, "token_not_reached");
    dev.heal();
    assert_eq!(events.next().unwrap()["id"], "2");
}

#[test]
fn events_expire_after_events_keep() {
    let dev = Dev::single(&["events.keep=1s"]);
    let resuming = dev.tokyo.with("Last-Event-ID", &dev.tokyo.events("").last_id);
    dev.tokyo.chat("dm:a,b").send("a", [1]);
    eventually("the id has expired", || {
        resuming.open("GET", "/v1/events", "").unwrap().status() == 410
    });
}

#[test]
fn a_read_without_a_receipt_reaches_no_other_user() {
    let tokyo = &Dev::shared().tokyo;
    for chat in [tokyo.group("discreet", &["shy", "keen"]), tokyo.chat("dm:keen,shy")] {
        chat.send("keen", [1]);
        let (shy, keen) = (tokyo.events("user=shy"), tokyo.events("user=keen"));
        let start = keen.last_id.clone();
        tokyo.post(&chat.path("/read"), json!({"user": "shy", "receipt": false})).ok();
        chat.send("keen", [2]);
        chat.read("shy", None);
        assert_eq!(each(&shy.take(3).collect(), "receipt"), json!([false, null, true]));
        for keen in [keen, tokyo.with("Last-Event-ID", &start).events("user=keen")] {
            assert_eq!(each(&keen.take(2).collect(), "receipt"), json!([null, true]));
        }
    }
}

#[test]
fn a_stream_opens_unbuffered_with_a_cursor_to_resume_from() {
    let tokyo = &Dev::shared().tokyo;
    let response = tokyo.open("GET", "/v1/events?chat=dm:early,late", "").unwrap();
    assert_eq!(response.headers()["x-accel-buffering"], "no");
    let lines = BufReader::new(response.into_body().into_reader()).lines();
    let lines: Vec<_> = lines.take(4).map(Result::unwrap).collect();
    assert_eq!(
        [&lines[0], &lines[2], &lines[3]],
        ["event: cursor", r#"data: {"type":"cursor"}"#, ""]
    );
    tokyo.chat("dm:early,late").send("early", [1]);
    let resuming = tokyo.with("Last-Event-ID", lines[1].strip_prefix("id: ").unwrap());
    assert_eq!(resuming.events("chat=dm:early,late").next().unwrap()["id"], "1");
}

#[test]
fn an_event_source_is_told_to_come_back_after_a_passing_fault() {
    let cluster = Cluster::init("--datacenters tokyo --nodes 1");
    let serve = ["serve", "--set", "proxy.deadline=100ms", "tokyo-proxy0"];
    let mut without_nodes = Process::start(&mut cluster.command(&serve));
    without_nodes.until("it listens", |process| process.log().contains("is listening"));
    let api = Api::new(cluster.ports.base);
    api.get("/v1/events").refused(503, "unavailable");

    let source = api.with("Accept", "text/event-stream");
    let reply = source.get("/v1/events");
    assert_eq!((reply.status, reply.header("content-type")), (200, "text/event-stream"));
    assert!(reply.text.starts_with("retry: 1000\n: {"), "{}", reply.text);
    assert_names(&reply.text, "no leader");
    source.get("/v1/events?partition=2/2").invalid("partition");
}

#[test]
fn a_threads_events_have_the_type_thread_whatever_they_wrap() {
    let tokyo = &Dev::shared().tokyo;
    let chat = tokyo.group("threaded-types", &["a"]);
    let [mut threads, messages] = ["thread", "message"]
        .map(|types| tokyo.events(&format!("chat=threaded-types&types={types}")));
    chat.send("a", [1]);
    tokyo.post(&chat.path("/threads/1/messages"), json!({"sender": "a", "id": 7})).is(201);
    chat.send("a", [2]);
    assert_eq!(threads.next().unwrap()["root"], "1");
    assert_eq!(each(&messages.take(2).collect(), "id"), json!(["1", "2"]));
}
