//! What clients do with their connections, and what becomes of those when a proxy stops.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use bytes::Bytes;
use http::Request;
use http_body_util::{BodyExt, Empty};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::json;

use crate::harness::{Api, Dev, Http2, assert_names, text};

/// Sends the head of an HTTP/1.1 request, and `start` of its body.
fn post(api: &Api, path: &str, header: &str, length: usize, start: &str) -> TcpStream {
    let mut socket = api.connect();
    let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}");
    socket.write_all(format!("{head}\r\n{header}\r\n\r\n{start}").as_bytes()).unwrap();
    socket
}

fn rest_of(mut socket: TcpStream) -> String {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_client_that_half_closes_gets_its_reply() {
    let (tokyo, body) = (&Dev::shared().tokyo, r#"{"sender":"half"}"#);
    let socket = post(tokyo, "/v1/chats/dm:half,b/messages", "Accept: */*", body.len(), body);
    socket.shutdown(Shutdown::Write).unwrap();
    assert_names(&rest_of(socket), "HTTP/1.1 201");
}

#[test]
fn a_claim_stops_waiting_when_its_worker_hangs_up() {
    let dev = Dev::single(&[]);
    dev.tokyo.stock("boots", json!({"executor": "external"}));
    let socket = post(&dev.tokyo, "/v1/cart/claims", "Prefer: wait=60", 0, "");
    socket.shutdown(Shutdown::Write).unwrap();
    // Less than the wait, which would also end in a reply without work.
    socket.set_read_timeout(Some(Duration::from_secs(25))).unwrap();
    assert_names(&rest_of(socket), r#"{"requests":[]}"#);
    let order = dev.tokyo.order("a", "boots").is(201);
    assert_eq!(dev.tokyo.post("/v1/cart/claims", json!({})).ok()["requests"][0]["id"], order["id"]);
}

#[test]
fn a_read_ends_when_its_client_gives_up_but_outlives_a_half_close() {
    let dev = Dev::single(&[]);
    dev.tokyo.stock("boots", json!({"executor": "external"}));
    let order = json!({"user": "a", "item": "boots", "timeout_seconds": 600});
    let order = dev.tokyo.post("/v1/cart/requests", order).is(201);
    let read = |seconds: u64| {
        let (mut socket, id) = (dev.tokyo.connect(), text(&order["id"]));
        let headers = format!("Host: localhost\r\nPrefer: wait={seconds}\r\nConnection: close");
        let head = format!("GET /v1/cart/requests/{id} HTTP/1.1\r\n{headers}\r\n\r\n");
        socket.write_all(head.as_bytes()).unwrap();
        socket
    };
    // So that the half-close arrives with its request, however slow this thread is.
    dev.process.signal("STOP");
    let (impatient, half_closed) = (read(30), read(2));
    half_closed.shutdown(Shutdown::Write).unwrap();
    dev.process.signal("CONT");
    assert_names(&rest_of(half_closed), "is_queuing");
    impatient.shutdown(Shutdown::Write).unwrap();
    assert_names(&rest_of(impatient), "closed its connection");
}

#[tokio::test]
async fn head_over_http_2_has_the_headers_of_a_get_and_no_body() {
    let tokyo = &Dev::shared().tokyo;
    let client = Client::builder(TokioExecutor::new()).http2_only(true).build_http();
    for path in ["/healthz", "/v2", "/v1/events"] {
        let request = Request::head(format!("{}{path}", tokyo.url)).body(Empty::<Bytes>::new());
        let (head, body) = client.request(request.unwrap()).await.unwrap().into_parts();
        let get = tokyo.open("GET", path, "").unwrap();
        assert_eq!(head.status, get.status());
        assert_eq!(head.headers.get("content-length"), get.headers().get("content-length"));
        assert_eq!(body.collect().await.unwrap().to_bytes(), "");
    }
}

#[test]
fn an_http_2_connection_outlives_many_quick_cancellations() {
    let mut client = Http2::connect(&Dev::shared().tokyo);
    for _ in 0..100 {
        let stream = client.get("/healthz");
        client.cancel(stream);
    }
    let stream = client.get("/v2");
    assert_names(&client.body_of(stream), "not_found");
}

#[test]
fn sigterm_lets_uploads_long_replies_and_http_2_calls_finish() {
    let mut dev = Dev::single(&[]);
    let (chat, message) = (dev.tokyo.chat("dm:a,b"), r#"{"sender":"a"}"#);
    chat.fill(json!({"sender": "a", "body": "x".repeat(60_000)}), 1..=5);
    let messages = chat.path("/messages");

    let mut upload = post(&dev.tokyo, &messages, "Expect: 100-continue", message.len(), "");
    upload.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    // The page is larger than HTTP/2's first window, so it stays under way until that is widened.
    let mut client = Http2::connect(&dev.tokyo);
    let page = client.get(&messages);
    client.await_headers(page);

    dev.process.signal("TERM");
    client.await_goaway();
    upload.write_all(message.as_bytes()).unwrap();
    assert_names(&rest_of(upload), "HTTP/1.1 201");
    client.widen(page);
    let page: serde_json::Value = serde_json::from_str(&client.body_of(page)).unwrap();
    assert_eq!(page["messages"][4]["id"], "5");
    drop(client);
    assert!(dev.process.wait().success());
}
