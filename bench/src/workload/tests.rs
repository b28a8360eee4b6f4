//! Workloads against a server that keeps count, and against ones that cheat.

use std::collections::HashMap;
use std::time::Duration;

use clap::Parser;
use serde_json::{Value, json};

use super::*;
use crate::http::mock::{self, Request};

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
                    json!({"status": self.answer(&inner).0})
                });
                (200, json!({"responses": Vec::from_iter(responses)}))
            }
            ["users", owner, _] => {
                let chats =
                    self.0.iter().filter(|(chat, (total, _))| chat.ends_with(owner) && *total > 0);
                (200, json!({"chats": Vec::from_iter(chats)}))
            }
            _ => self.chat(&request.method, parts[1], parts.get(2).copied()),
        }
    }

    fn chat(&mut self, method: &str, chat: &str, route: Option<&str>) -> (u16, Value) {
        let (total, read) = self.0.entry(chat.to_owned()).or_default();
        match (method, route) {
            ("POST", Some("messages")) => {
                *total += 1;
                return (201, json!({}));
            }
            ("GET", Some("messages")) => {
                let sender = chat.split([':', ',']).nth(1);
                let page = (total.saturating_sub(PAGE)..*total)
                    .map(|id| json!({"id": id.to_string(), "sender": sender}));
                return (200, json!({"messages": Vec::from_iter(page)}));
            }
            ("POST", _) => *read = *total,
            _ => {}
        }
        (200, json!({"unread": *total - *read, "message_count": total}))
    }
}

/// Runs 200 calls against a server whose honest answers pass through `tamper`.
async fn run_against(workload: Workload, tamper: fn(&mut Value)) -> Report {
    let mut chats = Chats::default();
    let target = mock::serve(move |request| {
        let (status, mut body) = chats.answer(&request);
        tamper(&mut body);
        (status, body)
    })
    .await;
    let flags =
        Flags::parse_from(["", "--chats=5", "--inbox-size=3", "--batch-size=4", "--history=2"]);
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
