//! The headers that each route takes and gives.

use http::Method;
use kidoku_model::Code;
use serde_json::{Map, Value, json};

use crate::api::route::Route;
use crate::observe::is_traffic;

const STALE: &str = "`stale`: if the link is down, and a token, cursor or event id names writes that \
    have not arrived, go on with what is here.";

fn header(name: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "header", "description": description, "schema": schema })
}

/// Any call may have these.
pub fn tracing() -> Vec<Value> {
    let text = json!({ "type": "string" });
    vec![
        header("X-Request-Id", "Echoed, and logged if the call is slow or fails.", text.clone()),
        header("traceparent", "W3C Trace Context. Logged if the call is slow or fails.", text),
    ]
}

pub fn of_request(route: &Route) -> Vec<Value> {
    let (text, name) = (
        json!({ "type": "string" }),
        json!({ "type": "string", "minLength": 1, "maxLength": 255 }),
    );
    let one_of = |words: &[&str]| json!({ "type": "string", "enum": words });
    let (is_read, is_batch) = (route.method == Method::GET, route.is_batch());
    let is_claim = route.path == "/v1/cart/claims";
    if route.path == "/v1/events" {
        let last = header("Last-Event-ID", "The `id` of the last event that was handled.", text);
        return vec![last, header("Prefer", STALE, one_of(&["stale"]))];
    }
    if !is_traffic(route.path) {
        return Vec::new();
    }
    let is_keyed = is_claim
        || route.refusals.contains(&Code::IdempotencyKeyReused)
        || route.path.ends_with("/transitions");
    let may_wait = is_claim
        || (route.path, is_read) == ("/v1/cart/requests", false)
        || route.path == "/v1/cart/requests/{id}";
    let wait = json!({
        "type": "string", "pattern": "^(stale|(stale, )?wait=[0-9]+)$", "examples": ["wait=1"],
    });
    let wait_or_stale =
        format!("`wait=N`: wait up to 30 seconds for an outcome, or for work. {STALE}");
    let all = [
        (
            true,
            header(
                "Kidoku-Token",
                "From an earlier reply; this call sees at least that state. Several, with commas between them, are merged.",
                text.clone(),
            ),
        ),
        (true, header("Kidoku-Source", "Who is behind the call, for bot detection.", name.clone())),
        (
            true,
            header(
                "Kidoku-Monitor",
                "Keeps a monitor's own call out of the insights.",
                one_of(&["1"]),
            ),
        ),
        (
            is_read || is_batch,
            header(
                "Kidoku-Consistency",
                "Which writes a read must see.",
                one_of(&["cached", "fresh", "global"]),
            ),
        ),
        (
            !is_read,
            header(
                "Kidoku-Durability",
                "Where a write must be before it is acknowledged.",
                one_of(&["local", "remote"]),
            ),
        ),
        (
            route.is_conditional() || is_batch,
            header("If-Match", "Only if it has one of these `ETag`s or, with `*`, exists.", text),
        ),
        (
            route.is_conditional() || is_batch,
            header("If-None-Match", "Only if it does not exist.", one_of(&["*"])),
        ),
        (is_keyed, header("Idempotency-Key", "Makes a retry harmless.", name)),
        (may_wait, header("Prefer", &wait_or_stale, wait)),
        (!may_wait, header("Prefer", STALE, one_of(&["stale"]))),
    ];
    all.into_iter().filter_map(|(applies, header)| applies.then_some(header)).collect()
}

pub fn of_reply(route: &Route, status: u16) -> Map<String, Value> {
    let is_data = status < 300 && is_traffic(route.path);
    let all = [
        (
            is_data,
            "Kidoku-Token",
            "Send it with a later call, which then sees at least this state.",
        ),
        (is_data && route.method == Method::GET, "Kidoku-Cache", "`hit`, `miss` or `bypass`."),
        (
            is_data || (status == 200 && route.streams_events()),
            "Preference-Applied",
            "`stale`, if this answer lacks some of what the token, cursor or event id stands for.",
        ),
        (
            is_data && (route.is_conditional() || route.path.ends_with("/restock")),
            "ETag",
            "For `If-Match`. It follows what callers set, not messages or sales.",
        ),
        (status == 201 && route.path == "/v1/cart/requests", "Location", "The new request."),
        (matches!(status, 429 | 503), "Retry-After", "In seconds."),
        (true, "X-Request-Id", "The request's own, if it had one."),
    ];
    let sent = all.into_iter().filter(|(applies, ..)| *applies).map(|(_, name, description)| {
        (name.to_owned(), json!({ "description": description, "schema": { "type": "string" } }))
    });
    sent.collect()
}
