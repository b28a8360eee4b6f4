//! Tokens that name writes which cannot arrive, and tokens that have shed what has.

use serde_json::{Value, json};

use crate::harness::{Api, Dev, each, eventually, text};

const CHAT: &str = "/v1/chats/dm:a,b";
const MESSAGES: &str = "/v1/chats/dm:a,b/messages";
const BADGE: &str = "/v1/users/b/unread";

fn send(api: &Api, id: u64) -> String {
    let reply = api.post(MESSAGES, json!({"sender": "a", "id": id}));
    reply.is(201);
    reply.header("kidoku-token").to_owned()
}

#[test]
fn a_call_that_prefers_stale_goes_on_and_its_token_still_waits() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    dev.cut();
    let strict = osaka.with("Kidoku-Token", &send(tokyo, 1));
    let lenient = strict.with("Prefer", "stale");
    let message = json!({"sender": "a", "id": 2});
    assert_eq!(
        strict.post(MESSAGES, message.clone()).refused(503, "token_not_reached")["stale"],
        true
    );

    let sent = lenient.post(MESSAGES, message);
    let [chat, badge, missing] =
        [CHAT, BADGE, &format!("{MESSAGES}/1")].map(|path| lenient.get(path));
    assert_eq!((&chat.ok()["message_count"], &badge.ok()["unread"]), (&json!(1), &json!(1)));
    assert_eq!((sent.status, missing.status), (201, 404));
    for reply in [&sent, &chat, &badge, &missing] {
        assert_eq!(reply.header("preference-applied"), "stale");
    }
    for (reply, path) in [(&sent, CHAT), (&chat, CHAT), (&badge, BADGE)] {
        let later = osaka.with("Kidoku-Token", reply.header("kidoku-token")).get(path);
        assert_eq!(later.refused(503, "token_not_reached")["stale"], true);
    }
    lenient.global().get(CHAT).refused(503, "peer_unreachable");
    assert_eq!(osaka.with("Prefer", "stale").get(CHAT).header("preference-applied"), "");

    dev.heal();
    let whole = lenient.get(CHAT);
    assert_eq!((&whole.ok()["message_count"], whole.header("preference-applied")), (&json!(2), ""));
}

#[test]
fn a_list_of_tokens_is_merged_into_one() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    dev.cut();
    let (east, west) = (send(tokyo, 1), send(osaka, 2));
    let list = format!("{east}, {west},{east}");
    let batch = tokyo.with("Kidoku-Token", &list).post("/v1/batch", json!({"requests": []}));
    assert_eq!(batch.ok()["responses"], json!([]));
    let merged = batch.header("kidoku-token");
    assert_eq!(merged.len(), east.len());
    for (api, own) in [(tokyo, &east), (osaka, &west)] {
        api.with("Kidoku-Token", own).get(CHAT).ok();
        for both in [&list, merged] {
            api.with("Kidoku-Token", both).get(CHAT).refused(503, "token_not_reached");
        }
    }
    tokyo.with("Kidoku-Token", &format!("{east},oops")).get(CHAT).invalid("Kidoku-Token");
}

#[test]
fn a_batch_or_any_of_its_calls_may_prefer_stale() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    dev.cut();
    let strict = osaka.with("Kidoku-Token", &send(tokyo, 1));
    let calls = |headers| {
        let body = json!({"sender": "a"});
        [
            json!({"method": "POST", "path": MESSAGES, "body": body, "headers": headers}),
            json!({"method": "GET", "path": BADGE, "headers": headers}),
        ]
    };
    let replies = strict.batch([calls(json!({"Prefer": "stale"})), calls(json!({}))].concat());
    assert_eq!(each(&replies, "status"), json!([201, 200, 503, 503]));
    let applied = json!({"Preference-Applied": "stale"});
    assert_eq!(each(&replies, "headers"), json!([applied, applied, null, null]));

    let all =
        strict.with("Prefer", "stale").post("/v1/batch", json!({"requests": calls(json!({}))}));
    assert_eq!(each(&all.ok()["responses"], "status"), json!([201, 200]));
    assert_eq!(all.header("preference-applied"), "stale");
}

#[test]
fn a_token_sheds_what_both_datacenters_hold_and_nothing_else() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    let sends = (0..40).map(|n| {
        let path = format!("/v1/chats/dm:b,x{n}/messages");
        json!({"method": "POST", "path": path, "body": {"sender": format!("x{n}")}})
    });
    let remote = tokyo.with("Kidoku-Durability", "remote");
    let batch = remote.post("/v1/batch", json!({"requests": Vec::from_iter(sends)}));
    dev.cut();
    let (one_shard, all_shards) = (send(tokyo, 1).len(), batch.header("kidoku-token"));
    assert!(all_shards.len() > one_shard);

    let mut token = all_shards.to_owned();
    eventually("only the unshipped write is named", || {
        token = tokyo.with("Kidoku-Token", &token).get(BADGE).header("kidoku-token").to_owned();
        token.len() <= one_shard
    });
    osaka.with("Kidoku-Token", &token).get(BADGE).refused(503, "token_not_reached");
    dev.heal();
    assert_eq!(osaka.with("Kidoku-Token", &token).get(BADGE).ok()["unread"], 41);
}

#[test]
fn a_stale_answer_to_changes_is_not_cached_and_what_it_lacked_comes_later() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    dev.cut();
    send(tokyo, 1);
    let paths = [format!("{CHAT}/changes"), "/v1/users/b/changes".to_owned()];
    let since = |path: &str, reply: Value| format!("{path}?since={}", text(&reply["cursor"]));
    let fallen_back = paths.map(|path| {
        let ahead = since(&path, tokyo.get(&path).ok());
        let stale = osaka.with("Prefer", "stale").get(&ahead);
        assert_eq!(stale.header("preference-applied"), "stale");
        assert_eq!(osaka.get(&ahead).refused(503, "token_not_reached")["stale"], true);
        (since(&path, stale.ok()), ahead)
    });
    dev.heal();
    for (fallen_back, ahead) in fallen_back {
        let sent_again = osaka.with("Kidoku-Consistency", "fresh").get(&fallen_back).ok();
        assert_eq!(sent_again["changes"].as_array().unwrap().len(), 1, "{sent_again}");
        let whole = osaka.get(&ahead);
        assert_eq!((&whole.ok()["changes"], whole.header("kidoku-cache")), (&json!([]), "miss"));
    }
}
