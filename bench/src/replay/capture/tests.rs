use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Capture, play::play};
use crate::http::mock;
use crate::report::Report;

const HEADER: &str = r#"{"kidoku_capture":1}"#;

/// Calls 100 ms apart, each a method and path, a body and a reply, and each answered with 200.
fn file(calls: &[(&str, Value, Value)]) -> String {
    let lines = calls.iter().zip(0..).map(|((call, body, reply), index)| {
        let (method, path) = call.split_once(' ').unwrap();
        json!({"at": 5_000_000 + index * 100_000, "took": 50, "method": method, "route": path,
            "path": path, "body": body, "status": 200, "reply": reply})
    });
    lines.fold(format!("{HEADER}\n"), |file, line| format!("{file}{line}\n"))
}

fn reads(count: usize) -> String {
    file(&vec![("GET /v1/chats/a", Value::Null, json!({})); count])
}

/// The report, and each path and body that the server was sent.
async fn replay(
    file: &str,
    speed: f64,
    status: u16,
    reply: Value,
) -> (Report, Vec<(String, Value)>) {
    let (seen, mut report) = (Arc::new(Mutex::new(Vec::new())), Report::default());
    let log = seen.clone();
    let target = mock::serve(move |request| {
        log.lock().push((request.path, request.body));
        (status, reply.clone())
    })
    .await;
    play(Capture::parse(file.as_bytes()).unwrap(), &target, 8, speed, &mut report).await.unwrap();
    (report, seen.lock().clone())
}

#[tokio::test]
async fn flat_out_a_call_still_gets_the_id_that_an_earlier_one_was_assigned() {
    let file = file(&[
        ("POST /v1/chats/dm:a,b/messages", json!({"sender": "a"}), json!({"id": "7"})),
        ("POST /v1/chats/dm:b%2Ca/read", json!({"up_to": 7}), json!({})),
        ("GET /v1/chats/dm:a,b/messages?before=7&cursor=old", Value::Null, json!({})),
        ("DELETE /v1/chats/dm:a,b/messages/7", Value::Null, json!({})),
        ("PUT /v1/chats/dm:a,b/pins/7", Value::Null, json!({})),
        ("POST /v1/chats/dm:a,b/threads/7/messages", json!({"sender": "a"}), json!({"id": "8"})),
        ("PUT /v1/chats/dm:a,b/threads/7/messages/8/reactions/7/7", Value::Null, json!({})),
    ]);
    let (report, seen) = replay(&file, f64::INFINITY, 200, json!({"id": "90"})).await;
    assert!(report.passed());
    assert_eq!(seen[1].1, json!({"up_to": "90"}));
    assert_eq!(seen[2].0, "/v1/chats/dm:a,b/messages?before=90");
    assert_eq!(seen[3].0, "/v1/chats/dm:a,b/messages/90");
    assert_eq!(seen[4].0, "/v1/chats/dm:a,b/pins/90");
    assert_eq!(seen[6].0, "/v1/chats/dm:a,b/threads/90/messages/90/reactions/7/7");
}

#[tokio::test]
async fn a_thread_hangs_from_its_replayed_root_and_has_ids_of_its_own() {
    let delete = |path| (path, Value::Null, json!({}));
    let file = file(&[
        ("POST /v1/chats/g/messages", json!({"sender": "a"}), json!({"id": "7"})),
        ("POST /v1/chats/g/threads/7/messages", json!({"sender": "a"}), json!({"id": "8"})),
        delete("DELETE /v1/chats/g/threads/7/messages/8/reactions/7/8"),
        delete("DELETE /v1/chats/g/pins/7"),
        delete("DELETE /v1/chats/g/threads/7/messages/7"),
        delete("DELETE /v1/chats/g/messages/8"),
    ]);
    let (_, seen) = replay(&file, f64::INFINITY, 200, json!({"id": "90"})).await;
    let paths: Vec<_> = seen[1..].iter().map(|(path, _)| &path["/v1/chats/g/".len()..]).collect();
    let reaction = "threads/90/messages/90/reactions/7/8";
    let untouched = ["threads/90/messages/7", "messages/8"];
    assert_eq!(paths, [&["threads/90/messages", reaction, "pins/90"][..], &untouched].concat());
}

#[tokio::test]
async fn the_filler_of_a_merge_patch_is_an_object_of_its_size_also_in_batches() {
    let (filler, patch) = (json!({"meta": "0123456789"}), json!({"meta": {"x": "6789"}}));
    let batch = json!({"requests": [{"method": "PATCH", "path": "/v1/chats/g", "body": filler}]});
    let file = file(&[
        ("PUT /v1/chats/g", filler.clone(), json!({})),
        ("PATCH /v1/chats/g/members/a", filler.clone(), json!({})),
        ("POST /v1/batch", batch, json!({"responses": [{"status": 200}]})),
    ]);
    let (_, seen) = replay(&file, f64::INFINITY, 200, json!({})).await;
    assert_eq!(
        [&seen[0].1, &seen[1].1, &seen[2].1["requests"][0]["body"]],
        [&filler, &patch, &patch]
    );
    assert_eq!(filler.to_string().len(), patch.to_string().len());
}

#[tokio::test]
async fn a_worker_reports_on_what_it_claimed_this_time_also_in_batches() {
    let batch = |path, body| json!({"requests": [{"method": "POST", "path": path, "body": body}]});
    let claimed = |id, claim| json!({"responses": [{"status": 200, "body": {"requests": [{"id": id, "claim": claim}]}}]});
    let report =
        |id, claim| batch(format!("/v1/cart/requests/{id}/transitions"), json!({"claim": claim}));
    let file = file(&[
        ("POST /v1/batch", batch("/v1/cart/claims".to_owned(), json!({})), claimed("r1", "c1")),
        ("POST /v1/batch", report("r1", "c1"), json!({"responses": [{"status": 200}]})),
    ]);
    let (_, seen) = replay(&file, f64::INFINITY, 200, claimed("r2", "c2")).await;
    assert_eq!(seen[1].1, report("r2", "c2"));
}

#[test]
fn a_repeat_gets_the_filler_of_its_first_attempt_also_in_batches() {
    let (chat, cart) = ("/v1/chats/dm:a,b/messages", "/v1/cart/requests");
    let thread = "/v1/chats/dm:a,b/threads/7/messages";
    // Each has filler of its own, its number here, and must be sent with that of the last column.
    let calls = [
        (chat, Some("k"), json!({"sender": "a", "id": 7}), 201, 0),
        ("/v1/chats/dm:b%2Ca/messages", None, json!({"sender": "a", "id": "7"}), 200, 0),
        (chat, Some("k"), json!({"sender": "a"}), 200, 0),
        (chat, None, json!({"sender": "a", "id": 7}), 409, 3),
        (chat, Some("k"), json!({"sender": "b"}), 503, 4),
        (chat, Some("k"), json!({"sender": "b"}), 200, 4),
        ("/v1/chats/other/messages", None, json!({"sender": "a", "id": 7}), 200, 6),
        (chat, None, json!({"sender": "a", "id": 7}), 201, 7),
        (chat, None, json!({"sender": "a", "id": 7}), 200, 7),
        (cart, Some("k"), json!({"user": "a", "item": "x"}), 201, 9),
        (cart, Some("k"), json!({"user": "a", "item": "y"}), 200, 10),
        (cart, Some("k"), json!({"user": "a", "item": "x"}), 200, 9),
        (thread, None, json!({"sender": "a", "id": 7}), 503, 12),
        (thread, None, json!({"sender": "a", "id": 7}), 200, 12),
    ];
    for batched in 0..2 {
        let mut file = format!("{HEADER}\n");
        for (index, (path, key, mut body, status, _)) in calls.clone().into_iter().enumerate() {
            body[if path == cart { "meta" } else { "body" }] = json!(index);
            let headers = key.map_or(json!({}), |key| json!({"idempotency-key": key}));
            let mut call = json!({"method": "POST", "path": path, "headers": headers, "body": body,
                "status": status});
            if index % 2 == batched {
                call = json!({"method": "POST", "path": "/v1/batch", "body": {"requests": [call]},
                    "status": 200, "reply": {"responses": [{"status": status}]}});
            }
            (call["at"], call["took"], call["route"]) = (json!(index), json!(1), json!(""));
            file += &format!("{call}\n");
        }
        let mut capture = Capture::parse(file.as_bytes()).unwrap();
        super::repeats::align(&mut capture.calls);
        for (call, (.., first)) in capture.calls.iter().zip(&calls) {
            let body = call.body.pointer("/requests/0/body").unwrap_or(&call.body);
            assert_eq!(body.get("meta").unwrap_or(&body["body"]), first, "line {}", call.line);
        }
    }
}

#[tokio::test]
async fn another_status_fails_the_replay_and_names_its_line() {
    let (report, _) = replay(&reads(2), f64::INFINITY, 404, json!({})).await;
    assert!(!report.passed());
    assert_eq!(report.notes[0], "GET /v1/chats/a: 200 became 404, 2 times, first at line 2");
}

#[tokio::test]
async fn no_call_is_sent_before_its_time() {
    let began = Instant::now();
    replay(&reads(5), 2.0, 200, json!({})).await;
    assert!(began.elapsed() >= Duration::from_millis(200));
}

#[test]
fn ordinary_variants_hold_the_same_calls() {
    let plain = reads(2);
    for variant in [
        format!("\u{feff}{plain}"),
        format!("Friday's traffic\n\n{plain}"),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', " \n\n"),
        plain.trim_end().to_owned(),
        format!("{plain}{{\"at\":5"),
        format!("{}{{\"at\":5\n{}", reads(1), reads(1)),
    ] {
        assert!(Capture::is_one(variant.as_bytes()), "{variant}");
        assert_eq!(Capture::parse(variant.as_bytes()).unwrap().calls.len(), 2, "{variant}");
    }
    assert!(!Capture::is_one(b"sender,chat,body\na,b,\"kidoku_capture\""));
}

#[test]
fn a_file_that_cannot_be_played_is_refused_with_its_cause() {
    let plain = reads(1);
    let headless = plain.replace(HEADER, "");
    for (file, cause) in [
        (headless.clone(), "line 2: a capture starts with {\"kidoku_capture\":1}"),
        (format!("Friday{headless}{plain}"), "line 2: a capture starts with"),
        (format!("{{\"dropped\":1}}\n{plain}"), "line 1: a capture starts with"),
        (plain.replace(":1}", ":2}"), "version 2"),
        (HEADER.to_owned(), "no calls"),
        (plain.replace("\"took\"", "\"tok\""), "line 2: missing field `took`"),
        (plain.replace("/v1/chats/a", "/v1/admin/drill"), "line 2: an operator's"),
        (plain.replace("/v1/chats/a", "/v1/a b"), "line 2: `path`"),
        (format!("{plain}{}\n{plain}", "[".repeat(100_000)), "line 3: not one whole JSON"),
    ] {
        assert!(Capture::is_one(file.as_bytes()), "{cause}");
        let error = Capture::parse(file.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let wide: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(Capture::is_one(&wide));
    assert!(Capture::parse(&wide).unwrap_err().to_string().contains("not UTF-8"));
}

#[tokio::test]
async fn an_order_takes_the_lines_that_were_held_this_time_and_its_repeat_stays_one() {
    let order = |line, meta| json!({"user": "a", "requests": [line], "meta": meta});
    let put = json!({"method": "PUT", "path": "/v1/orders/o", "body": order("r1", "bb")});
    let file = file(&[
        ("POST /v1/cart/requests", json!({"user": "a", "item": "i"}), json!({"id": "r1"})),
        ("PUT /v1/orders/o", order("r1", "aa"), json!({})),
        ("POST /v1/batch", json!({"requests": [put]}), json!({"responses": [{"status": 200}]})),
    ]);
    let reply = json!({"id": "r2", "responses": [{"status": 200, "body": order("r2", "aa")}]});
    let (report, seen) = replay(&file, f64::INFINITY, 200, reply).await;
    assert!(report.passed(), "{report}");
    assert_eq!([&seen[1].1, &seen[2].1["requests"][0]["body"]], [&order("r2", "aa"); 2]);
}
