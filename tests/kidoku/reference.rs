//! The examples of `/openapi.json`, run in the order in which `/docs` shows them.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::harness::{Api, Cluster, Dev, eventually, kidoku, success, text};

/// What these answer depends on the machine and the moment, so only its shape is compared.
const MEASURING_TAGS: [&str; 3] = ["insights", "admin", "backups"];
/// Fields that differ from run to run, as do the times that end in `_at`.
const PASSING_FIELDS: [&str; 4] = ["until", "cursor", "version", "claim"];

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The operation, and its example as a batch would write the call.
fn example<'a>(document: &'a Value, name: &str) -> (&'a Value, Value) {
    let mut operations = entries(&document["paths"])
        .flat_map(|(path, methods)| entries(methods).map(move |(method, it)| (path, method, it)));
    let (path, method, operation) = operations.find(|(.., it)| it["operationId"] == name).unwrap();
    let (mut path, mut headers) = (path.clone(), json!({}));
    for parameter in list(&operation["parameters"]) {
        let (name, Some(value)) = (text(&parameter["name"]), parameter.get("example")) else {
            continue;
        };
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let encoded = utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string();
        match text(&parameter["in"]) {
            "path" => path = path.replace(&format!("{{{name}}}"), &encoded),
            "query" if path.contains('?') => path += &format!("&{name}={encoded}"),
            "query" => path += &format!("?{name}={encoded}"),
            _ => headers[name] = value.into(),
        }
    }
    let body = &operation["requestBody"]["content"]["application/json"]["example"];
    (
        operation,
        json!({"method": method.to_uppercase(), "path": path, "headers": headers, "body": body}),
    )
}

/// Repeats it after a 503, as any caller should. Gives the status, and the body if that is JSON.
fn perform(api: &Api, call: &Value) -> (u16, Value) {
    let api =
        entries(&call["headers"]).fold(api.clone(), |api, (name, it)| api.with(name, text(it)));
    let body = if call["body"].is_null() { String::new() } else { call["body"].to_string() };
    let mut last = None;
    eventually(&format!("{call} is served"), || {
        let response = api.open(text(&call["method"]), text(&call["path"]), &body).unwrap();
        last.insert(response).status() != 503
    });
    let (head, mut body) = last.unwrap().into_parts();
    let is_json = body.mime_type().is_some_and(|media_type| media_type.ends_with("json"));
    let reply = is_json.then(|| serde_json::from_str(&body.read_to_string().unwrap()).unwrap());
    (head.status.as_u16(), reply.unwrap_or_default())
}

fn agrees(shown: &Value, real: &Value, is_exact: bool) -> bool {
    match (shown, real) {
        (Value::Object(shown), Value::Object(real)) => {
            let is_passing = |name: &str| name.ends_with("_at") || PASSING_FIELDS.contains(&name);
            let field_agrees = |(name, shown): (&String, &Value)| {
                agrees(shown, &real[name], is_exact && !is_passing(name))
            };
            shown.keys().eq(real.keys()) && shown.iter().all(field_agrees)
        }
        (Value::Array(shown), Value::Array(real)) => {
            (!is_exact || shown.len() == real.len())
                && shown.iter().zip(real).all(|(shown, real)| agrees(shown, real, is_exact))
        }
        _ if is_exact => shown == real,
        (Value::Null, _) | (_, Value::Null) => true,
        _ => std::mem::discriminant(shown) == std::mem::discriminant(real),
    }
}

fn check(api: &Api, document: &Value, name: &str) {
    let (operation, call) = example(document, name);
    for given in list(&operation["x-kidoku-given"]) {
        let (status, reply) = perform(api, given);
        assert!(status < 300, "before {name}: {reply}");
    }
    let (status, real) = perform(api, &call);
    assert_eq!(operation["x-kidoku-example-status"], status, "{name}: {real}");
    let shown =
        &operation["responses"][status.to_string()]["content"]["application/json"]["example"];
    if name == "get_openapi" {
        return assert_eq!((&shown["openapi"], &real), (&real["openapi"], document));
    }
    let is_exact = !MEASURING_TAGS.contains(&text(&operation["tags"][0]));
    assert!(agrees(shown, &real, is_exact), "{name} shows {shown}, but answers {real}");
}

fn printed_document() -> Value {
    serde_json::from_str(&success(&mut kidoku(&["openapi"]))).unwrap()
}

#[test]
fn every_example_gets_the_reply_that_it_shows() {
    let (dev, document) = (Dev::pair(&["insights.bot_per_minute=2"]), printed_document());
    for name in list(&document["tags"]).flat_map(|tag| list(&tag["x-kidoku-operations"])) {
        match text(name) {
            "restore_backup" => check(&Dev::single(&[]).tokyo, &document, "restore_backup"),
            "move_replica" => {
                let mut cluster = Cluster::init("--datacenters tokyo --nodes 2");
                cluster.start(&["tokyo-node0", "tokyo-node1", "tokyo-proxy0"]);
                check(&cluster.proxy(0), &document, "move_replica");
            }
            name => check(&dev.tokyo, &document, name),
        }
    }
}
