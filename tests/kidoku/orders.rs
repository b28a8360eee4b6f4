//! Whole orders, the books of a sale, and cart events.

use serde_json::{Value, json};

use crate::harness::{Api, Dev, at_once, each, eventually, text};

/// One held request of `user` for each of `count` new items, which so lie on several shards.
fn basket(api: &Api, user: &str, count: usize) -> Vec<Value> {
    let line = |n| {
        let item = format!("{user}-{n}");
        api.stock(&item, json!({"stock": 5}));
        api.waiting().order(user, &item).is(201)
    };
    (0..count).map(line).collect()
}

fn content(user: &str, lines: &[Value]) -> Value {
    json!({"user": user, "requests": each(&json!(lines), "id")})
}

fn holds(api: &Api, lines: &[Value]) -> Value {
    lines.iter().map(|line| api.global().request(line)["hold"].clone()).collect()
}

#[test]
fn an_order_locks_its_lines_then_sells_them_all() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let lines = basket(tokyo, "paying", 6);
    let order = osaka.put("/v1/orders/paid", content("paying", &lines)).is(201);
    assert_eq!(order["status"], "reserved");
    assert_eq!(osaka.get("/v1/orders/paid").ok(), order);
    assert_eq!(osaka.get("/v1/orders/never").refused(404, "order_not_found").get("stale"), None);
    assert_eq!(tokyo.put("/v1/orders/paid", content("paying", &lines)).is(200), order);
    tokyo.put("/v1/orders/paid", content("paying", &lines[1..])).refused(409, "id_taken");
    tokyo.step(&lines[0], "release", json!({})).refused(409, "invalid_transition");

    assert_eq!(osaka.post("/v1/orders/paid/confirm", json!({})).ok()["status"], "confirmed");
    assert_eq!(holds(osaka, &lines), json!(vec!["sold"; 6]));
    let late = tokyo.post("/v1/orders/paid/cancel", json!({})).refused(409, "invalid_transition");
    assert_eq!(late["order"]["status"], "confirmed");
}

#[test]
fn a_refused_order_names_its_lines_and_leaves_nothing() {
    let tokyo = &Dev::shared().tokyo;
    let mut lines = basket(tokyo, "careless", 4);
    tokyo.step(&lines[1], "release", json!({})).ok();
    lines.extend(basket(tokyo, "bystander", 1));
    let refused = tokyo.put("/v1/orders/bad", content("careless", &lines));
    let named = refused.refused(409, "lines_not_held")["requests"].take();
    assert_eq!(named, json!([lines[1]["id"], lines[4]["id"]]));
    tokyo.global().get("/v1/orders/bad").refused(404, "order_not_found");
    tokyo.step(&lines[0], "checkout", json!({})).ok();
    tokyo.put("/v1/orders/bad", content("careless", &[])).invalid("requests");
}

#[test]
fn of_orders_that_race_for_the_same_lines_one_wins() {
    let tokyo = &Dev::shared().tokyo;
    let lines = basket(tokyo, "hasty", 6);
    let place = |n| tokyo.put(&format!("/v1/orders/race{n}"), content("hasty", &lines)).status;
    let mut statuses = at_once(4, place);
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409]);
}

#[test]
fn an_order_that_nobody_confirms_frees_its_lines_even_after_kill_9() {
    let mut dev = Dev::single(&[]);
    let lines = basket(&dev.tokyo, "a", 6);
    let mut order = content("a", &lines);
    order["hold_seconds"] = json!(1);
    dev.tokyo.put("/v1/orders/left", order).is(201);
    dev.restart();
    let api = dev.tokyo.global();
    eventually("the lines are free", || {
        lines.iter().all(|line| api.request(line).get("order").is_none())
    });
    assert_eq!(api.get("/v1/orders/left").ok()["status"], "expired");
    assert_eq!(holds(&api, &lines), json!(vec!["held"; 6]));
}

#[test]
fn a_return_of_shipped_units_is_refused_until_some_have_shipped() {
    let tokyo = &Dev::shared().tokyo;
    let line = &basket(tokyo, "early", 1)[0];
    tokyo.step(line, "checkout", json!({})).ok();
    let take_back = || tokyo.keyed("r").step(line, "return", json!({"shipped": true}));
    assert_eq!(take_back().status, 409);
    tokyo.step(line, "ship", json!({})).ok();
    assert_eq!(take_back().ok()["hold"], "returned");
}

#[test]
fn cart_events_follow_a_line_from_its_hold_to_its_return() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let of_item = osaka.events("topic=carts&item=teller-0&types=stock,shipped,returned");
    let of_user = osaka.events("topic=carts&user=teller&types=held,changed,sold");
    let (start, of_chats) = (of_user.last_id.clone(), tokyo.events("user=teller"));
    let lines = basket(tokyo, "teller", 1);
    let path = format!("/v1/cart/requests/{}", text(&lines[0]["id"]));
    tokyo.patch(&path, json!({"quantity": 3})).ok();
    let mut order = content("teller", &lines);
    order["confirm"] = json!(true);
    tokyo.put("/v1/orders/told", order).is(201);
    tokyo.step(&lines[0], "ship", json!({"quantity": 2})).ok();
    tokyo.step(&lines[0], "return", json!({"quantity": 1})).ok();
    tokyo.chat("dm:a,teller").send("a", [1]);

    let events: Value = of_item.take(3).collect();
    assert_eq!(each(&events, "type"), json!(["stock", "shipped", "returned"]));
    assert_eq!(each(&events, "quantity"), json!([null, 2, 1]));
    let resumed = tokyo.with("Last-Event-ID", &start);
    for stream in [of_user, resumed.events("topic=carts&user=teller&types=held,changed,sold")] {
        let events: Value = stream.take(3).collect();
        assert_eq!(each(&events, "type"), json!(["held", "changed", "sold"]));
        assert_eq!(events[2]["order"], "told");
    }
    assert_eq!(each(&of_chats.take(1).collect(), "chat"), json!(["dm:a,teller"]));
}

#[test]
fn a_filter_of_the_other_topic_is_refused() {
    let tokyo = &Dev::shared().tokyo;
    tokyo.get("/v1/events?item=x").invalid("topic=carts");
    tokyo.get("/v1/events?topic=carts&chat=x").invalid("chat");
    tokyo.get("/v1/events?topic=carts&types=message").invalid("types");
    tokyo.get("/v1/events?topic=carts&item=x&user=a").invalid("at most one");
}
