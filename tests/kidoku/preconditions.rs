//! `ETag`, `If-Match` and `If-None-Match`.

use serde_json::{Value, json};

use crate::harness::{Api, Dev, at_once, each, eventually};

fn tag(api: &Api, path: &str) -> String {
    let reply = api.global().get(path);
    reply.ok();
    assert_eq!(reply.header("etag").len(), 18);
    reply.header("etag").to_owned()
}

#[test]
fn an_items_tag_follows_its_terms_and_stock_but_not_sales() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let (path, absent) = ("/v1/items/tagged", osaka.with("If-None-Match", "*"));
    osaka.with("If-Match", "*").put(path, json!({})).refused(412, "precondition_failed");
    let made = absent.put(path, json!({"stock": 5}));
    absent.put(path, json!({"stock": 6})).refused(412, "precondition_failed");
    assert_eq!(tokyo.waiting().order("buyer", "tagged").ok()["status"], "succeeded");
    assert_eq!([tag(tokyo, path), tag(osaka, path)], [made.header("etag"); 2]);

    let restocked = tokyo.post(&format!("{path}/restock"), json!({"quantity": 1}));
    let outdated = tokyo.with("If-Match", made.header("etag"));
    outdated.put(path, json!({"stock": 9})).refused(412, "precondition_failed");
    outdated.get(path).refused(412, "precondition_failed");
    let limited = tokyo.with("If-Match", restocked.header("etag")).put(path, json!({"rate": 3}));
    assert_eq!(limited.ok()["stock"], 6);
    assert_ne!(limited.header("etag"), restocked.header("etag"));
}

#[test]
fn of_writers_in_both_datacenters_who_hold_one_tag_of_an_item_one_wins() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let path = "/v1/items/contested";
    tokyo.stock("contested", json!({"stock": 100}));
    let held = tag(tokyo, path);
    let statuses = at_once(8, |n| {
        [tokyo, osaka][n % 2].with("If-Match", &held).put(path, json!({"stock": n})).status
    });
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(statuses.iter().filter(|status| **status == 412).count(), 7);
    assert_eq!(tokyo.global().get(path).ok()["stock"], winner);
}

#[test]
fn a_cached_reply_has_its_tag_and_is_never_a_304() {
    let tokyo = &Dev::shared().tokyo;
    let path = "/v1/items/revalidated";
    let made = tokyo.put(path, json!({"stock": 2}));
    tokyo.waiting().order("buyer", "revalidated").ok();
    eventually("it is a hit", || {
        let reply = tokyo.with("If-None-Match", made.header("etag")).get(path);
        assert_eq!(
            (&reply.is(200)["held"], reply.header("etag")),
            (&json!(1), made.header("etag"))
        );
        reply.header("kidoku-cache") == "hit"
    });
}

#[test]
fn a_batch_takes_preconditions_and_gives_tags() {
    let tokyo = &Dev::shared().tokyo;
    let path = "/v1/items/batch-tagged";
    let put = |stock: u64, headers: Value| json!({"method": "PUT", "path": path, "body": {"stock": stock}, "headers": headers});
    let absent = tokyo.with("If-None-Match", "*");
    let replies = absent.batch([put(1, json!({})), put(2, json!({}))]);
    assert_eq!(each(&replies, "status"), json!([200, 412]));
    assert_eq!(replies[0]["headers"], json!({"ETag": tag(tokyo, path)}));

    let held = json!({"If-Match": tag(tokyo, path)});
    let get = json!({"method": "GET", "path": path, "headers": {"if-match": "*"}});
    let replies = absent.batch([put(3, held.clone()), put(4, held), get]);
    assert_eq!(each(&replies, "status"), json!([200, 412, 200]));
    assert_eq!(replies[2], replies[0]);
}

#[test]
fn a_write_that_cannot_keep_a_precondition_refuses_it() {
    let tokyo = &Dev::shared().tokyo;
    let chat = tokyo.group("unconditional", &["a"]);
    tokyo.with("If-Match", "\"1\"").delete(&chat.path("")).invalid("If-Match");
    tokyo.with("If-Match", "").put("/v1/items/untagged", json!({})).invalid("If-Match");
    assert_eq!(chat.get("")["member_count"], 1);
}

#[test]
fn a_chats_tag_follows_its_settings_and_lets_one_writer_win() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let (path, absent) = ("/v1/chats/tagged", tokyo.with("If-None-Match", "*"));
    tokyo.with("If-Match", "*").put(path, json!({})).refused(412, "precondition_failed");
    tokyo.with("If-Match", "*").patch(path, json!({})).refused(404, "chat_not_found");
    let made = absent.put(path, json!({"members": ["a"], "meta": {"title": "Lunch"}}));
    let refused = absent.put(path, json!({"members": ["b"]})).refused(412, "precondition_failed");
    assert_eq!(refused["stale"], Value::Null);
    tokyo.group("tagged", &["c"]).send("a", [1]);
    assert_eq!([tag(tokyo, path), tag(osaka, path)], [made.header("etag"); 2]);

    let holder = osaka.with("If-Match", made.header("etag"));
    let statuses = at_once(8, |n| holder.patch(path, json!({"meta": {"n": n}})).status);
    assert_eq!(statuses.iter().filter(|status| **status == 412).count(), 7);
    let (chat, winner) = (osaka.get(path).ok(), statuses.iter().position(|status| *status == 200));
    assert_eq!((&chat["meta"]["n"], &chat["member_count"]), (&json!(winner), &json!(2)));
    for setting in [json!({"retention_seconds": 1_000}), json!({"default_role": "reader"})] {
        let held = tag(tokyo, path);
        let changed = tokyo.with("If-Match", &held).put(path, setting);
        changed.ok();
        assert_ne!(changed.header("etag"), held);
    }
}

#[test]
fn a_conditional_write_to_a_chat_catches_up_with_the_other_datacenter_if_it_can() {
    let dev @ Dev { tokyo, osaka, .. } =
        &Dev::start(&["--wan-delay", "100ms", "--shards", "1"], &[]);
    dev.await_pair();
    let (path, titled) = ("/v1/chats/far", |title: &str| json!({"meta": {"title": title}}));
    let first = tokyo.put(path, titled("first"));
    osaka.with("If-None-Match", "*").put(path, titled("rival")).refused(412, "precondition_failed");
    let second = tokyo.put(path, titled("second"));
    let outdated = osaka.with("If-Match", first.header("etag"));
    outdated.patch(path, titled("lost")).refused(412, "precondition_failed");

    dev.cut();
    assert_eq!(
        outdated.patch(path, titled("lost")).refused(412, "precondition_failed")["stale"],
        true
    );
    osaka.with("If-Match", second.header("etag")).patch(path, titled("alone")).ok();
}
