//! Stock, holds, queues and claims.

use serde_json::json;

use crate::harness::{Dev, at_once, each, eventually, text};

#[test]
fn one_of_two_hundred_buyers_gets_the_last_unit() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    tokyo.stock("last", json!({"stock": 1}));
    let sold = at_once(20, |thread| {
        let api = [tokyo, osaka][thread % 2].waiting();
        let requests = (0..10).map(|n| api.order(&format!("buyer{thread}-{n}"), "last").is(201));
        requests.filter(|request| request["status"] == "succeeded").count()
    });
    assert_eq!(sold.iter().sum::<usize>(), 1);
    let item = osaka.global().get("/v1/items/last").ok();
    assert_eq!([&item["available"], &item["held"], &item["oversold"]], [0, 1, 0]);
}

#[test]
fn a_limit_counts_all_of_a_users_requests() {
    let tokyo = Dev::shared().tokyo.waiting();
    tokyo.stock("limited", json!({"stock": 9, "limit_per_user": 2}));
    let requests = (0..3).map(|_| tokyo.order("a", "limited").ok()).collect();
    assert_eq!(each(&requests, "reason"), json!([null, null, "limit_reached"]));
}

#[test]
fn a_hold_is_sold_returned_or_expires() {
    let osaka = Dev::shared().osaka.waiting();
    osaka.stock("held", json!({"stock": 2}));
    let [sold, expiring] = [(); 2].map(|()| osaka.order("holder", "held").ok());
    assert_eq!(
        each(&osaka.get("/v1/users/holder/cart").ok()["lines"], "item"),
        json!(["held", "held"])
    );
    osaka.put("/v1/items/held", json!({"stock": 1})).refused(409, "stock_in_use");

    assert_eq!(osaka.step(&sold, "checkout", json!({})).ok()["hold"], "sold");
    osaka.step(&sold, "release", json!({})).refused(409, "invalid_transition");
    assert_eq!(osaka.step(&sold, "return", json!({})).ok()["hold"], "returned");
    osaka.step(&expiring, "extend", json!({"hold_seconds": 0.05})).ok();
    eventually("the hold expires", || osaka.request(&expiring)["hold"] == "expired");
    let problem = osaka.step(&expiring, "checkout", json!({})).refused(409, "invalid_transition");
    assert_eq!(problem["request"]["hold"], "expired");
    assert_eq!(osaka.get("/v1/items/held").ok()["available"], 2);
}

#[test]
fn a_retry_in_the_other_datacenter_is_the_same_request() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    tokyo.stock("retried", json!({"stock": 5}));
    let first = tokyo.keyed("k").order("a", "retried").is(201);
    assert_eq!(osaka.keyed("\"k\"").order("a", "retried").is(200)["id"], first["id"]);
    for api in [tokyo, osaka] {
        assert_eq!(
            api.keyed("k").post("/v1/items/retried/restock", json!({"quantity": 3})).ok()["stock"],
            8
        );
    }
}

#[test]
fn a_paused_item_queues_up_to_its_bound_then_serves_in_order() {
    let tokyo = &Dev::shared().tokyo;
    tokyo.stock("doors", json!({"stock": 1, "rate": 0, "max_queue": 2}));
    let order = |user| {
        tokyo.post(
            "/v1/cart/requests",
            json!({"user": user, "item": "doors", "timeout_seconds": 600}),
        )
    };
    let queued = ["first", "second"].map(|user| order(user).is(201));
    order("third").refused(429, "throttled");
    tokyo.stock("doors", json!({"rate": null}));
    let outcomes = queued.iter().map(|request| tokyo.waiting().request(request)).collect();
    assert_eq!(each(&outcomes, "status"), json!(["succeeded", "failed"]));
}

#[test]
fn a_request_starts_once_and_never_after_its_deadline() {
    let tokyo = &Dev::shared().tokyo;
    tokyo.stock("delivered", json!({"executor": "external"}));
    let order = |seconds| json!({"user": "a", "item": "delivered", "timeout_seconds": seconds});
    let start = |request| tokyo.step(request, "transitions", json!({"to": "is_requested"})).status;
    let twice = tokyo.post("/v1/cart/requests", order(600.0)).ok();
    assert_eq!([start(&twice), start(&twice)], [200, 409]);
    let late = tokyo.waiting().post("/v1/cart/requests", order(0.05)).ok();
    assert_eq!((&late["status"], start(&late)), (&json!("timed_out"), 409));
}

#[test]
fn a_worker_that_outlives_its_lease_keeps_the_request() {
    let dev = Dev::single(&["cart.unknown_items=external"]);
    let tokyo = &dev.tokyo;
    let request = tokyo
        .post("/v1/cart/requests", json!({"user": "a", "item": "x", "timeout_seconds": 600}))
        .ok();
    let claim = || tokyo.keyed("k").post("/v1/cart/claims", json!({"lease_seconds": 0.1})).ok();
    let claimed = claim()["requests"][0].take();
    assert_eq!(claim()["requests"][0]["id"], request["id"]);
    assert_eq!(tokyo.waiting().request(&request)["status"], "in_doubt");
    assert_eq!(tokyo.post("/v1/cart/claims", json!({})).ok()["requests"], json!([]));
    let report = json!({"to": "succeeded", "claim": claimed["claim"], "result": 7});
    assert_eq!(tokyo.step(&request, "transitions", report).ok()["result"], 7);
}

#[test]
fn a_429_tells_the_real_wait() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    tokyo.stock("paced", json!({"stock": 9, "rate": 0.001, "max_queue": 0}));
    tokyo.order("a", "paced").is(201);
    osaka.put("/v1/admin/blocks/scalper", json!({"for_seconds": 1000})).is(204);
    for refused in [osaka.order("b", "paced"), osaka.order("scalper", "anything")] {
        let wait: u64 = refused.header("retry-after").parse().unwrap();
        assert!((900..=1000).contains(&wait), "{wait}");
        assert_eq!(refused.refused(429, "throttled")["retry_after_seconds"], wait);
    }
    osaka.delete("/v1/admin/blocks/scalper").is(204);
    osaka.order("scalper", "anything").refused(404, "item_not_found");
}

#[test]
fn ended_blocks_and_requests_behind_a_hold_go_in_both_datacenters() {
    let Dev { tokyo, osaka, .. } = &Dev::pair(&["cart.keep=1s"]);
    osaka.put("/v1/admin/blocks/gone-for-good", json!({"for_seconds": 0.1})).is(204);
    tokyo.stock("x", json!({"stock": 1}));
    let [held, failed] = ["a", "b"].map(|user| tokyo.order(user, "x").ok());
    let path = format!("/v1/cart/requests/{}", text(&failed["id"]));
    eventually("the failed request is gone", || osaka.global().get(&path).status == 404);
    assert_eq!(osaka.request(&held)["hold"], "held");
    tokyo.await_same_data(osaka);
    // Each shard forgets in rounds of its own.
    eventually("the block is gone", || {
        let mut backup = osaka.open("GET", "/v1/admin/backup", "").unwrap();
        assert_eq!(backup.status(), 200);
        let backup = backup.body_mut().read_to_vec().unwrap();
        !String::from_utf8_lossy(&backup).contains("gone-for-good")
    });
}
