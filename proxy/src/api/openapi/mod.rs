//! `/openapi.json`, worked out from the table of routes and the types that they take and give.

pub mod examples;
mod unions;

use std::collections::BTreeMap;

use http::Method;
use kidoku_model::chat::{ChatName, MessageId, ReactionName};
use kidoku_model::{Code, Name, Uid, User};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::input::Describe;
use super::route::{Route, Success};
use crate::events::{CartEventView, EventView};
use crate::http::{Access, PROBLEM_TYPE, Problem};
use crate::observe::is_traffic;

const SCHEMAS: &str = "/components/schemas";
const STALE: &str = "`stale`: if the link is down, and a token, cursor or event id names writes that \
    have not arrived, go on with what is here.";

/// A type that is both taken and given has the same shape either way, so they share one list.
struct Schemas {
    taken: SchemaGenerator,
    given: SchemaGenerator,
}

pub fn describe(routes: &[Route]) -> Value {
    // Generators of clients stumble over `true` as a schema, and over enums in several parts.
    let mut no_booleans = ReplaceBoolSchemas::default();
    no_booleans.skip_additional_properties = true;
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = SCHEMAS.into())
        .with_transform(no_booleans)
        .with_transform(RecursiveTransform(join_words));
    let mut schemas = Schemas {
        taken: settings.clone().into_generator(),
        given: settings.for_serialize().into_generator(),
    };
    let mut paths = BTreeMap::<_, Map<_, _>>::new();
    for route in routes.iter().filter(|route| route.name.is_some()) {
        paths
            .entry(route.path)
            .or_default()
            .insert(route.method.as_str().to_lowercase(), schemas.operation(route));
    }
    schemas.given.subschema_for::<EventView<'_>>();
    schemas.given.subschema_for::<CartEventView<'_>>();
    let mut components = schemas.taken.take_definitions(true);
    components.extend(schemas.given.take_definitions(true));
    unions::name_variants(&mut components);
    unions::add_stream_event(&mut components);
    for (name, example) in examples::replies() {
        components[name]["examples"] = json!([example]);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Kidoku",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Chats with exact unread counts, and carts that never oversell.",
            "license": { "name": "Apache-2.0", "identifier": "Apache-2.0" },
        },
        "paths": paths,
        "components": { "schemas": components, "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } } },
    })
}

/// Makes one enum of a choice between words, and keeps what is said of each in its description.
fn join_words(schema: &mut Schema) {
    let Some(choices) = schema.get("oneOf").and_then(Value::as_array) else { return };
    if choices.iter().any(|choice| choice["type"] != "string") {
        return;
    }
    let mut description =
        Vec::from_iter(schema.get("description").and_then(Value::as_str).map(str::to_owned));
    let mut words = Vec::new();
    for choice in choices {
        words.extend(choice["enum"].as_array().into_iter().flatten().chain(choice.get("const")));
        if let (Some(word), Some(said)) = (choice["const"].as_str(), choice["description"].as_str())
        {
            description.push(format!("`{word}`: {said}"));
        }
    }
    *schema =
        json_schema!({ "type": "string", "enum": words, "description": description.join("\n\n") });
}

fn tag(route: &Route) -> &'static str {
    let tags = [
        ("/threads/", "threads"),
        ("/v1/users", "users"),
        ("/members", "members"),
        ("/bans", "members"),
        ("}/read", "members"),
        ("/messages", "messages"),
        ("/pins", "messages"),
        ("/changes", "messages"),
        ("/v1/chats", "chats"),
        ("/v1/events", "events"),
        ("/v1/batch", "batch"),
        ("/v1/items", "items"),
        ("/v1/cart", "requests"),
        ("/v1/orders", "orders"),
        ("/v1/insights", "insights"),
        ("/v1/admin", "admin"),
    ];
    tags.iter().find(|(part, _)| route.path.contains(part)).map_or("service", |(_, tag)| tag)
}

fn header(name: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "header", "description": description, "schema": schema })
}

/// Any call may have these.
fn tracing_headers() -> Vec<Value> {
    let text = json!({ "type": "string" });
    vec![
        header("X-Request-Id", "Echoed, and logged if the call is slow or fails.", text.clone()),
        header("traceparent", "W3C Trace Context. Logged if the call is slow or fails.", text),
    ]
}

fn headers(route: &Route) -> Vec<Value> {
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

fn reply_headers(route: &Route, status: u16) -> Map<String, Value> {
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

impl Schemas {
    fn operation(&mut self, route: &Route) -> Value {
        let parameters = [
            self.path_parameters(route),
            self.query_parameters(route),
            headers(route),
            tracing_headers(),
        ]
        .concat();
        let mut operation = json!({
            "operationId": route.name,
            "summary": route.summary,
            "tags": [tag(route)],
            "parameters": parameters,
            "responses": self.responses(route),
        });
        if route.access != Access::Anyone {
            // A cluster without keys takes calls without one.
            operation["security"] = json!([{ "key": [] }, {}]);
            operation["description"] = format!("Needs {}.", route.access.keys()).into();
        }
        if let Some(field) = self.items_field(route) {
            operation["x-kidoku-items"] = field.into();
        }
        if let Some((media_type, describe)) = route.body {
            let (schema, is_required) = self.body(describe);
            operation["requestBody"] =
                json!({ "required": is_required, "content": { media_type: { "schema": schema } } });
        }
        operation
    }

    /// With whether it is required.
    fn body(&mut self, describe: Describe) -> (Value, bool) {
        let schema = describe(&mut self.taken).to_value();
        let resolved = self.taken.definitions().get(name_of(&schema)).unwrap_or(&schema);
        let is_required = resolved.get("required").is_some();
        (schema, is_required)
    }

    /// The field that holds the rows, if the reply is one page of a list.
    fn items_field(&mut self, route: &Route) -> Option<String> {
        let Success::Json(describe, _) = route.success else { return None };
        let reply = describe(&mut self.given).to_value();
        let fields = self.given.definitions().get(name_of(&reply))?["properties"].as_object()?;
        let (rows, _) = fields.iter().find(|(_, field)| field["type"] == "array")?;
        fields.contains_key("next").then(|| rows.clone())
    }

    fn path_parameters(&mut self, route: &Route) -> Vec<Value> {
        let names =
            route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters = names.map(|name| {
            let (schema, example) = match name {
                "chat" => (self.taken.subschema_for::<ChatName>(), "dm:alice,bob"),
                "user" => (self.taken.subschema_for::<User>(), "bob"),
                "reaction" => (json_schema!({ "type": "string", "minLength": 1, "maxLength": ReactionName::MAX_BYTES }), "ok"),
                "id" | "root" if route.path.starts_with("/v1/chats/") => (self.taken.subschema_for::<MessageId>(), "1"),
                "id" => (self.taken.subschema_for::<Uid>(), "0123456789abcdef0123456789abcdef"),
                _ => (self.taken.subschema_for::<Name>(), "sneakers"),
            };
            json!({ "name": name, "in": "path", "required": true, "schema": schema, "example": example })
        });
        parameters.collect()
    }

    fn query_parameters(&mut self, route: &Route) -> Vec<Value> {
        let query = (route.query)(&mut self.taken).to_value();
        let parameters = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
            let is_required = query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let description = schema["description"].as_str().unwrap_or_default();
            json!({ "name": name, "in": "query", "required": is_required, "description": description, "schema": without_null(schema) })
        });
        parameters.collect()
    }

    fn responses(&mut self, route: &Route) -> BTreeMap<u16, Value> {
        let reply = |description: &str, media_type: &str, schema: Value| json!({ "description": description, "content": { media_type: { "schema": schema } } });
        let mut responses = BTreeMap::new();
        match route.success {
            Success::NoContent => responses.extend([(204, json!({ "description": "Done." }))]),
            Success::Other(media_type @ "text/event-stream") => {
                let description = "Server-sent events. The schema is that of each one's `data`.";
                responses.extend([(200, reply(description, media_type, reference("StreamEvent")))])
            }
            Success::Other(media_type) => {
                responses.extend([(200, reply("Done.", media_type, json!({})))])
            }
            Success::Json(describe, creates) => {
                let schema = describe(&mut self.given).to_value();
                responses.extend(
                    creates.then(|| (201, reply("Created.", "application/json", schema.clone()))),
                );
                let description =
                    if creates { "A repeat; this is the thing as it is now." } else { "Done." };
                responses.insert(200, reply(description, "application/json", schema));
            }
        }

        use Code::*;
        let mut codes =
            [route.refusals, &[InvalidRequest, RequestTimeout, TooLarge, Unavailable]].concat();
        if route.body.is_some() {
            codes.push(UnsupportedEncoding);
        }
        if route.access != Access::Anyone {
            codes.extend([Unauthorized, Forbidden, TokenNotReached, PeerUnreachable]);
        }
        if route.path.contains('{') && !codes.contains(&NotFound) {
            codes.push(NotFound);
        }
        if route.method != Method::GET
            && ["/v1/cart", "/v1/items", "/v1/admin/failover"]
                .iter()
                .any(|carts| route.path.starts_with(carts))
        {
            codes.push(HomeUnreachable);
        }
        let mut by_status = BTreeMap::<_, Map<_, _>>::new();
        for code in codes {
            let (status, refusal) = (route.status_of(code), examples::refusal(code));
            let example = json!(Problem::new(&refusal, status));
            let name = example["code"].as_str().unwrap_or_default().to_owned();
            by_status.entry(status.as_u16()).or_default().insert(name, json!({ "value": example }));
        }
        let problem = self.given.subschema_for::<Problem<'_>>().to_value();
        for (status, examples) in by_status {
            let codes: Vec<_> = examples.keys().map(|code| format!("`{code}`")).collect();
            let description = format!("`code` is {}.", codes.join(" or "));
            let mut response = reply(&description, PROBLEM_TYPE, problem.clone());
            response["content"][PROBLEM_TYPE]["examples"] = examples.into();
            responses.insert(status, response);
        }
        for (status, response) in &mut responses {
            response["headers"] = reply_headers(route, *status).into();
        }
        responses
    }
}

/// A query string has no null: an optional parameter is simply left out.
fn without_null(schema: &Value) -> Value {
    if let Some([inner, _null]) = schema["anyOf"].as_array().map(Vec::as_slice) {
        return inner.clone();
    }
    let mut schema = schema.clone();
    if let Some([kind, _null]) = schema["type"].as_array().map(Vec::as_slice) {
        schema["type"] = kind.clone();
    }
    schema
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#{SCHEMAS}/{name}") })
}

/// The name of the schema that this one refers to; empty if it is spelt out in place.
fn name_of(schema: &Value) -> &str {
    schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}
