//! The built-in worker, against a backend in the test.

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
        std::thread::sleep(std::time::Duration::from_secs(1));
        hundredths_of_cpu() - before < 20
    });
}
