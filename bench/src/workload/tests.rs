//! Workloads against a server that keeps count, and against ones that cheat.

use std::collections::HashMap;
use std::time::Duration;

use clap::Parser;
use serde_json::{Value, json};

use super::*;
use crate::http::Consistency;
use crate::http::mock::{self, Request};
use crate::load::{Pace, Plan, Until};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    shape: Shape,
}

/// Messages and how many of them are read, by chat.
#[derive(Default)]
struct Chats(HashMap<String, (u64, u64)>);

impl Chats {
    fn answer(&mut self, request: &Request) -> (u16, Value) {
        let parts: Vec<_> = request.path.split('/').skip(2).collect();
        match parts[..] {
            ["batch"] => {
                let responses = request.body["requests"].as_array().unwrap().iter().map(|inner| {
                    let path = inner["path"].as_str().unwrap().into();
                    let inner = Request {
                        method: "POST".into(),
                        path,
                        key: None,
                        body: inner["body"].clone(),
                    };
                    let (status, body) = self.answer(&inner);
                    json!({"status": status, "body": body})
                });
                (200, json!({"responses": Vec::from_iter(responses)}))
            }
            ["users", owner, _] => {
                let chats =
                    self.0.iter().filter(|(chat, (total, _))| chat.ends_with(owner) && *total > 0);
                let rows = chats
                    .map(|(chat, (total, read))| json!({"chat": chat, "unread": total - read}));
                (200, json!({"chats": Vec::from_iter(rows)}))
            }
            _ => self.chat(&request.method, parts[1], parts.get(2).copied()),
        }
    }

    fn chat(&mut self, method: &str, chat: &str, route: Option<&str>) -> (u16, Value) {
        let (total, read) = self.0.entry(chat.to_owned()).or_default();
        match (method, route) {
            ("POST", Some("messages")) => {
                *total += 1;
                return (201, json!({"id": total.to_string()}));
            }
            ("GET", Some("messages")) => {
                let sender = chat.split([':', ',']).nth(1);
                let page = (total.saturating_sub(PAGE) + 1..=*total)
                    .map(|id| json!({"id": id.to_string(), "sender": sender, "body": "xx"}));
                return (200, json!({"messages": Vec::from_iter(page)}));
            }
            ("POST", _) => *read = *total,
            _ => {}
        }
        (200, json!({"unread": *total - *read, "message_count": total}))
    }
}

/// Runs 200 calls against a server whose honest answers pass through `tamper`.
async fn run_against(
    workload: Workload,
    mut tamper: impl FnMut(&mut Value) + Send + 'static,
) -> Report {
    let mut chats = Chats::default();
    let target = mock::serve(move |request| {
        let (status, mut body) = chats.answer(&request);
        tamper(&mut body);
        (status, body)
    })
    .await;
    let flags = " --chats=5 --inbox-size=3 --batch-size=4 --history=50 --body-bytes=2";
    let flags = Flags::parse_from(flags.split(' '));
    let dataset = Dataset::new(&flags.shape);
    let stores = KidokuStore::many(&target, &dataset, 4);
    let mut session = Session::new("mock", dataset, stores);
    session.prepare(&[workload]).await.unwrap();
    let plan = Plan { pace: Pace::Closed, warm_up: Duration::ZERO, until: Until::Turns(200) };
    let mut report = Report::new("");
    report.measurements = session.measure(workload, Consistency::Cached, plan).await.unwrap();
    report.require_clean_calls();
    session.audit(&mut report).await;
    report
}

#[tokio::test]
async fn a_correct_server_passes_every_chat_workload() {
    use Workload::*;
    for workload in [Sends, Batches, Unread, Pages, Reads, Inboxes, Mix] {
        let report = run_against(workload, |_| {}).await;
        assert!(report.passed(), "{workload:?}: {report}");
    }
}

#[tokio::test]
async fn a_wrong_count_is_not_throughput() {
    let report = run_against(Workload::Unread, |body| body["unread"] = json!(3)).await;
    assert_eq!((report.measurements[0].operations, report.measurements[0].wrong), (0, 200));
    assert!(!report.passed());
}

#[tokio::test]
async fn a_stale_page_is_wrong_although_it_is_full() {
    let mut cache = HashMap::new();
    let report = run_against(Workload::Mix, move |body| {
        if let Some(sender) = body["messages"][0]["sender"].as_str() {
            *body = cache.entry(sender.to_owned()).or_insert(body.clone()).clone();
        }
    })
    .await;
    let page = report.measurements.iter().find(|calls| calls.name == "page").unwrap();
    assert!(page.wrong > page.operations, "{report}");
}

#[tokio::test]
async fn a_wrong_row_is_not_throughput() {
    for (workload, pointer, value) in [
        (Workload::Pages, "/messages/49/id", json!("51")),
        (Workload::Pages, "/messages/0/id", json!("x")),
        (Workload::Pages, "/messages/7/body", Value::Null),
        (Workload::Pages, "/messages/7/body", json!("xy")),
        (Workload::Inboxes, "/chats/0", Value::Null),
        (Workload::Inboxes, "/chats/0/chat", json!("dm:a-c0,a-o0")),
        (Workload::Inboxes, "/chats/0/unread", Value::Null),
        (Workload::Batches, "/responses/3/body", json!({})),
    ] {
        let report = run_against(workload, move |body| {
            if let Some(found) = body.pointer_mut(pointer) {
                *found = value.clone();
            }
        })
        .await;
        assert_eq!(report.measurements[0].wrong, 200, "{pointer}: {report}");
    }
}

#[tokio::test]
async fn a_send_that_is_answered_without_an_id_is_wrong() {
    let dataset = Dataset::new(&Flags::parse_from(["", "--chats=1"]).shape);
    for body in ["<html>", "{}"] {
        let reply = format!("HTTP/1.1 201 X\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        let target = mock::serve_raw(move |_| reply.clone()).await;
        let sent = KidokuStore::many(&target, &dataset, 1)[0].perform(Op::Send(0)).await;
        assert!(matches!(sent, Err(crate::Failure::Wrong(_))), "{body}");
    }
}

#[tokio::test]
async fn a_failure_inside_a_batch_is_not_throughput() {
    let report =
        run_against(Workload::Batches, |body| body["responses"] = json!([{"status": 503}])).await;
    assert_eq!((report.measurements[0].operations, report.measurements[0].errors), (0, 200));
}

#[tokio::test]
async fn the_audit_finds_a_send_that_was_acknowledged_and_lost() {
    let report = run_against(Workload::Sends, |body| body["message_count"] = json!(2)).await;
    assert_eq!(Vec::from_iter(report.checks.iter().map(|check| check.passed)), [true, false]);
}
