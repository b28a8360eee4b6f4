//! Takes keys and users' text out of a call, and leaves its shape and size.
//!
//! What is kept is listed, so a new or misspelt field becomes filler rather than a leak.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use kidoku_model::Uid;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

pub const BATCH: &str = "/v1/batch";

pub const HEADERS: [&str; 7] = [
    "idempotency-key",
    "if-none-match",
    "kidoku-consistency",
    "kidoku-durability",
    "kidoku-source",
    "kidoku-token",
    "prefer",
];

/// Names, ids, numbers and switches, in a body or a query string.
const FIELDS: &str = "after around before by claim cursor default_role executor expires_in_seconds \
    for for_seconds hidden history hold_seconds id imported include item lane lease_seconds limit \
    limit_per_user marked_unread max_queue members mention_all mentions messages muted pinned \
    popular quantity rate receipt retention_seconds role sender sent_at silent since status stock \
    timeout_seconds to unread unread_for up_to user visible_after \
    confirm early max_queue_per_user on_hand opens_at restock shipped when_sold_out";

/// Whether the path is about chats or carts, rather than a stream, an insight or an operator's call.
pub fn is_traffic(path: &str) -> bool {
    ["/v1/chats", "/v1/users", "/v1/items", "/v1/cart", "/v1/orders", BATCH]
        .iter()
        .any(|start| path.starts_with(start))
}

fn is_kept(field: &str) -> bool {
    FIELDS.split(' ').any(|kept| kept == field)
}

/// JSON of the same length. Equal texts get equal filler, so that a repeat stays a repeat; the
/// hash's key never leaves the process, so a guess at a text cannot be checked against it.
fn filler(text: &[u8]) -> Value {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let Some(length) = text.len().checked_sub(2) else { return 0.into() };
    format!("{:016x}", KEY.hash_one(text)).chars().cycle().take(length).collect::<String>().into()
}

fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

pub fn body(json: &[u8]) -> Value {
    let Ok(fields) = serde_json::from_slice::<BTreeMap<String, &RawValue>>(without_mark(json))
    else {
        return filler(json);
    };
    let fields = fields.into_iter().map(|(name, value)| {
        let text = value.get();
        // An order's `requests` are ids. A batch's are whole calls, with their keys and text.
        let is_lines = name == "requests" && serde_json::from_str::<Vec<Uid>>(text).is_ok();
        let kept =
            (is_kept(&name) || is_lines || text == "null").then(|| serde_json::from_str(text).ok());
        (name, kept.flatten().unwrap_or_else(|| filler(text.as_bytes())))
    });
    Value::Object(fields.collect())
}

pub fn path(path: &str) -> String {
    let Some((path, query)) = path.split_once('?') else { return path.to_owned() };
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, _)) if is_kept(name) => pair.to_owned(),
        _ => "x".repeat(pair.len()),
    });
    format!("{path}?{}", pairs.collect::<Vec<_>>().join("&"))
}

pub fn headers<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    let kept = headers.filter_map(|(name, value)| {
        let name = HEADERS.into_iter().find(|kept| kept.eq_ignore_ascii_case(name))?;
        let value = match (name, value.trim().trim_matches('"')) {
            // It is good only in this cluster; a replay sends one of its own.
            ("kidoku-token", _) => "-".to_owned(),
            // A tag is a hash of users' text, and matches nothing once that is filler.
            ("if-none-match", tags) if tags != "*" => return None,
            ("idempotency-key", key) if (1..=255).contains(&key.len()) => {
                format!("{:032x}", xxh3_128(key.as_bytes()))
            }
            ("idempotency-key", invalid) => "x".repeat(invalid.len()),
            _ => value.to_owned(),
        };
        Some((name.to_owned(), value.into()))
    });
    Value::Object(kept.collect())
}

/// Each call of a batch, or `None` in place of one that is not recorded.
pub fn batch(json: &[u8]) -> Option<Vec<Option<Value>>> {
    #[derive(Deserialize)]
    struct Batch<'a> {
        #[serde(borrow)]
        requests: Vec<Call<'a>>,
    }
    #[derive(Deserialize)]
    struct Call<'a> {
        method: String,
        path: String,
        headers: Option<BTreeMap<String, String>>,
        #[serde(borrow)]
        body: Option<&'a RawValue>,
    }
    let batch: Batch<'_> = serde_json::from_slice(without_mark(json)).ok()?;
    let calls = batch.requests.into_iter().map(|call| {
        let sent = call.headers.iter().flatten().map(|(name, value)| (&**name, &**value));
        is_traffic(&call.path).then(|| {
            json!({
                "method": call.method.to_ascii_uppercase(),
                "path": path(&call.path),
                "headers": headers(sent),
                "body": call.body.map(|json| body(json.get().as_bytes())),
            })
        })
    });
    Some(calls.collect())
}
