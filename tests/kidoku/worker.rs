//! The built-in worker, against a backend in the test.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Api, Backend, Dev, text};

fn start() -> (Backend, Dev) {
    let backend = Backend::start();
    let url = format!("cart.backend.url={}", backend.url);
    let dev = Dev::pair(&[&url, "cart.unknown_items=external", "cart.backend.headers.x-shop=s3"]);
    (backend, dev)
}

fn order(api: &Api, answers: Value) -> Value {
    let order = json!({"user": "a", "item": "x", "meta": answers, "timeout_seconds": 600});
    api.waiting().post("/v1/cart/requests", order).is(201)
}

#[test]
fn the_backends_answer_settles_a_request_and_only_429_is_tried_again() {
    let (backend, dev) = start();
    for (answers, status, result) in [
        (json!([201]), "succeeded", json!({"said": 201})),
        (json!([409]), "failed", json!({"said": 409})),
        (json!([429, 429, 200]), "succeeded", json!({"said": 200})),
        (json!([500]), "in_doubt", json!({"said": 500})),
        (json!([0]), "in_doubt", json!(null)),
    ] {
        let request = order(&dev.osaka, answers.clone());
        assert_eq!((text(&request["status"]), &request["result"]), (status, &result));
        let posts = backend.posts_of(&request);
        assert_eq!(posts.len(), answers.as_array().unwrap().len());
        assert_eq!(posts[0].headers["idempotency-key"], text(&request["id"]));
        assert_eq!(posts[0].headers["x-shop"], "s3");
    }
}

#[test]
fn an_idempotent_backend_is_asked_again_under_one_key_and_a_doubt_is_not_forgotten() {
    let backend = Backend::start();
    let url = format!("cart.backend.url={}", backend.url);
    let dev = Dev::single(&[&url, "cart.unknown_items=external", "cart.backend.idempotent=true"]);
    for (answers, status) in [
        (json!([500, 0, 409, 200]), "succeeded"),
        (json!([503, 422]), "failed"),
        (json!([409]), "failed"),
        (json!([500, [429, 300]]), "in_doubt"),
    ] {
        let request = order(&dev.tokyo, answers.clone());
        assert_eq!(request["status"], status, "after {answers}");
        let posts = backend.posts_of(&request);
        assert_eq!(posts.len(), answers.as_array().unwrap().len());
        assert!(posts.iter().all(|post| post.headers["idempotency-key"] == text(&request["id"])));
    }
}

#[test]
fn credentials_in_the_url_are_sent_and_retry_after_is_obeyed() {
    let backend = Backend::start();
    let url = format!("cart.backend.url={}", backend.url.replace("//", "//shop:p%40ss@"));
    let dev = Dev::single(&[&url, "cart.unknown_items=external"]);
    let request = order(&dev.tokyo, json!([[429, 1], 200]));
    let posts = backend.posts_of(&request);
    assert_eq!((text(&request["status"]), posts.len()), ("succeeded", 2));
    assert!(posts[1].at - posts[0].at >= Duration::from_secs(1));
    assert_eq!(posts[0].headers["authorization"], "Basic c2hvcDpwQHNz");
    assert!(!posts[0].headers["host"].contains("shop"));

    // The lease ends before this wait does. The backend has not run it, so nothing is in doubt.
    let request = order(&dev.tokyo, json!([[429, 300]]));
    assert_eq!([&request["status"], &request["reason"]], ["failed", "backend_unavailable"]);
    assert_eq!(backend.posts_of(&request).len(), 1);
}

#[test]
fn a_connection_that_hangs_or_fails_is_logged_and_tried_again() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("cart.backend.url=https://{}", listener.local_addr().unwrap());
    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, rcgen::generate_simple_self_signed([]).unwrap().cert.pem()).unwrap();
    let ca = format!("cart.backend.ca={}", authority.path().display());
    let mut dev =
        Dev::single(&[&url, &ca, "cart.backend.timeout=300ms", "cart.unknown_items=external"]);
    let order = json!({"user": "a", "item": "x", "timeout_seconds": 600});
    let request = dev.tokyo.post("/v1/cart/requests", order).ok();
    dev.process.until("it gives up connecting", |it| it.log().contains("no connection within"));

    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            stream.write_all(b"HTTP/1.1 400 This is not TLS\r\n\r\n").ok();
            stream.read_to_end(&mut Vec::new()).ok();
        }
    });
    dev.process.until("it names the cause", |it| it.log().contains("corrupt message"));
    assert_ne!(dev.tokyo.request(&request)["status"], "in_doubt");
}

#[test]
fn a_backend_that_keeps_failing_shows_in_the_metrics_until_it_answers() {
    let (_backend, dev) = start();
    (0..8).for_each(|_| drop(order(&dev.tokyo, json!([500]))));
    dev.tokyo.await_metrics(&[("backend_failing", 1.0), ("cart_in_doubt", 8.0)]);
    order(&dev.tokyo, json!([200]));
    dev.tokyo.await_metrics(&[("backend_failing", 0.0)]);
}

#[test]
fn work_follows_the_cart_home_there_and_back() {
    let (backend, dev) = start();
    for home in ["tokyo", "osaka", "tokyo"] {
        dev.tokyo.post("/v1/admin/failover", json!({"to": home})).ok();
        for api in [&dev.tokyo, &dev.osaka] {
            let request = order(api, json!([200]));
            assert_eq!(
                (text(&request["status"]), backend.posts_of(&request).len()),
                ("succeeded", 1)
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_that_is_no_longer_home_rests() {
    let (_backend, dev) = start();
    order(&dev.tokyo, json!([200]));
    dev.tokyo.post("/v1/admin/failover", json!({"to": "osaka"})).ok();
    order(&dev.tokyo, json!([200]));
    let hundredths_of_cpu = || -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", dev.process.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    };
    crate::harness::eventually("a second passes with little work", || {
        let before = hundredths_of_cpu();
        std::thread::sleep(Duration::from_secs(1));
        hundredths_of_cpu() - before < 20
    });
}
