use std::path::Path;
use std::time::Duration;

use http::{Request, StatusCode};
use serde_json::{Value, json};
use tokio_util::task::TaskTracker;

use super::{Capture, CaptureSettings, scrub};
use crate::http::HttpReply;

/// Each call is a route, the body that is posted to it, and the reply.
async fn capture(file: &Path, max_bytes: u64, calls: &[(&'static str, Value, Value)]) -> String {
    let (settings, work) = (CaptureSettings { file: file.into(), max_bytes }, TaskTracker::new());
    let capture = Capture::start(&settings, &work).unwrap();
    for (route, body, reply) in calls {
        let request = Request::post(format!("{route}?key=secret&limit=5"))
            .header("authorization", "Bearer secret")
            .header("idempotency-key", "secret");
        let (head, ()) = request.body(()).unwrap().into_parts();
        let served = HttpReply::json(StatusCode::OK, reply.to_string().into());
        capture.record(route, &head, body.to_string().as_bytes(), &served, Duration::ZERO);
    }
    work.close();
    work.wait().await;
    std::fs::read_to_string(file).unwrap()
}

fn send() -> (&'static str, Value, Value) {
    let body = json!({"sender": "alice", "body": {"text": "secret"}, "misspelt": "secret"});
    ("/v1/chats/a/messages", body, json!({"id": "7", "body": "secret", "key": "secret"}))
}

#[tokio::test]
async fn no_key_or_text_is_written_even_from_a_batch() {
    let (path, body, reply) = send();
    let requests = json!([
        {"method": "PUT", "path": "/v1/admin/link", "body": {"state": "cut"}},
        {"method": "post", "path": path, "body": body, "headers": {"Authorization": "secret"}},
    ]);
    let responses = json!([{"status": 200, "body": {}}, {"status": 201, "body": reply}]);
    let calls = [
        send(),
        ("/v1/cart/requests", json!("secret"), json!({"detail": "secret"})),
        ("/v1/admin/drill", json!({}), json!({})),
        ("/v1/batch", json!({"requests": requests}), json!({"responses": responses})),
    ];
    let folder = tempfile::tempdir().unwrap();
    let text = capture(&folder.path().join("capture"), 1 << 20, &calls).await;
    assert!(!text.contains("secret") && !text.contains("admin"), "{text}");
    let batch: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(batch["body"]["requests"][0]["body"]["sender"], "alice");
    assert_eq!(batch["reply"], json!({"responses": [{"status": 201, "body": {"id": "7"}}]}));
}

#[tokio::test]
async fn an_order_keeps_its_lines_and_no_batch_passes_for_one() {
    let ((path, body, reply), lines) = (send(), json!(["0123456789abcdef0123456789abcdef"]));
    let send = json!({"method": "POST", "path": path, "body": body, "headers": {"Authorization": "secret"}});
    let order = json!({"user": "alice", "requests": lines, "meta": "secret"});
    let put = json!({"method": "PUT", "path": "/v1/orders/a", "body": order});
    let nested = json!({"method": "POST", "path": "/v1/batch", "body": {"requests": [send]}});
    let responses = json!([{"status": 201, "body": reply}, {"status": 201, "body": order}]);
    let calls = [
        ("/v1/batch", json!({"requests": [send, {"method": "GET"}]}), json!({})),
        ("/v1/batch", json!({"requests": [nested]}), json!({"responses": [{"status": 400}]})),
        ("/v1/batch", json!({"requests": [send, put]}), json!({"responses": responses})),
    ];
    let folder = tempfile::tempdir().unwrap();
    let text = capture(&folder.path().join("capture"), 1 << 20, &calls).await;
    assert!(!text.contains("secret"), "{text}");
    let batch: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(batch["body"]["requests"][1]["body"]["requests"], lines);
    assert_eq!(batch["reply"]["responses"][0]["body"]["id"], "7");
}

#[test]
fn filler_keeps_sizes_and_tells_a_repeat_from_another_text() {
    for value in ["1", "12", "null", r#""既読""#, r#"{"text": [1, 2]}"#] {
        let scrubbed = scrub::body(format!(r#"{{"meta":{value}}}"#).as_bytes());
        assert_eq!(scrubbed["meta"].to_string().len(), value.len());
    }
    let of = |text| scrub::body(json!({"body": text}).to_string().as_bytes());
    assert_eq!(of("good morning"), of("good morning"));
    assert_ne!(of("good morning"), of("good evening"));
}

#[tokio::test]
async fn a_capture_stops_at_its_size_on_a_whole_line_also_across_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("capture");
    let first = capture(&file, 4_000, &[send()]).await;
    let second = capture(&file, 4_000, &vec![send(); 100]).await;
    assert!(second.starts_with(&first) && second.ends_with("}\n"));
    assert!((3_500..=4_000).contains(&second.len()));
}

#[test]
fn another_file_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "[cluster]").unwrap();
    let settings = CaptureSettings { file: file.path().into(), max_bytes: 1 << 20 };
    let error = Capture::start(&settings, &TaskTracker::new()).err().unwrap();
    assert!(error.to_string().contains("is not a capture"), "{error}");
    assert_eq!(std::fs::read(&file).unwrap(), b"[cluster]");
}
