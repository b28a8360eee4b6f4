//! `/openapi.json`, worked out from the table of routes and the types that they take and give.
//! Fields are described by their doc comments, and operations by the [`guide`].

mod errors;
mod guide;
mod headers;
mod unions;

use std::collections::BTreeMap;

use kidoku_model::chat::{ChatName, MessageId, ReactionName};
use kidoku_model::{Name, Uid, User};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use self::guide::{Entry, Subject};
use super::input::Describe;
use super::route::{Route, Success};
use crate::events::{CartEventView, EventView};
use crate::http::{Access, Problem};

const SCHEMAS: &str = "/components/schemas";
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
    let subjects = guide::subjects();
    for subject in &subjects {
        for entry in &subject.operations {
            let route = routes.iter().find(|route| route.name == Some(&*entry.name));
            let route = route.unwrap_or_else(|| panic!("no route is named `{}`", entry.name));
            let operation = schemas.operation(route, &subject.tag, entry);
            paths
                .entry(route.path)
                .or_default()
                .insert(route.method.as_str().to_lowercase(), operation);
        }
    }
    schemas.given.subschema_for::<EventView<'_>>();
    schemas.given.subschema_for::<CartEventView<'_>>();
    let mut components = schemas.taken.take_definitions(true);
    components.extend(schemas.given.take_definitions(true));
    unions::name_variants(&mut components);
    unions::add_stream_event(&mut components);
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Kidoku",
            "version": env!("CARGO_PKG_VERSION"),
            "description": guide::INTRODUCTION,
            "license": { "name": "Apache-2.0", "identifier": "Apache-2.0" },
        },
        "tags": Vec::from_iter(subjects.iter().map(Subject::describe)),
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

impl Schemas {
    fn operation(&mut self, route: &Route, tag: &str, entry: &Entry) -> Value {
        let parameters = [
            self.path_parameters(route),
            self.query_parameters(route),
            headers::of_request(route),
            headers::tracing(),
        ]
        .concat();
        let mut operation = json!({
            "operationId": route.name,
            "summary": entry.summary,
            "description": format!("{}\n\nNeeds {}.", entry.description, route.access.keys()),
            "tags": [tag],
            "parameters": parameters,
            "responses": self.responses(route),
        });
        if route.access != Access::Anyone {
            // A cluster without keys takes calls without one.
            operation["security"] = json!([{ "key": [] }, {}]);
        }
        if let Some(field) = self.items_field(route) {
            operation["x-kidoku-items"] = field.into();
        }
        if let Some((media_type, describe)) = route.body {
            let (schema, is_required) = self.body(describe);
            operation["requestBody"] =
                json!({ "required": is_required, "content": { media_type: { "schema": schema } } });
        }
        entry.example.add_to(&mut operation);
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
            let (schema, description) = self.path_parameter(route.path, name);
            json!({ "name": name, "in": "path", "required": true, "description": description, "schema": schema })
        });
        parameters.collect()
    }

    fn path_parameter(&mut self, path: &str, name: &str) -> (Schema, &'static str) {
        let types = &mut self.taken;
        let message = types.subschema_for::<MessageId>();
        match name {
            "chat" => (
                types.subschema_for::<ChatName>(),
                "A group's name, or `dm:alice,bob` for a direct chat.",
            ),
            "user" => (types.subschema_for::<User>(), "The user's name."),
            "reaction" => (
                json_schema!({ "type": "string", "minLength": 1, "maxLength": ReactionName::MAX_BYTES }),
                "The reaction's name, such as an emoji.",
            ),
            "root" => (message, "The id of the message that the thread is under."),
            "id" if path.contains("{root}") => (message, "The reply's id."),
            "id" if path.contains("{chat}") => (message, "The message's id."),
            "id" if path.contains("/conflicts/") => {
                (types.subschema_for::<Uid>(), "The conflict's id.")
            }
            "id" => (types.subschema_for::<Uid>(), "The request's id."),
            "item" => (types.subschema_for::<Name>(), "The item's name."),
            "order" => (types.subschema_for::<Name>(), "The order's name, which you choose."),
            "source" => (
                types.subschema_for::<Name>(),
                "What its calls send as `Kidoku-Source`, or else their user.",
            ),
            _ => panic!("`{name}` in {path} is not described"),
        }
    }

    fn query_parameters(&mut self, route: &Route) -> Vec<Value> {
        let query = (route.query)(&mut self.taken).to_value();
        let parameters = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
            let is_required = query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let plain = without_null(schema);
            let of_its_type = || self.taken.definitions().get(name_of(&plain))?.get("description");
            let description = schema.get("description").or_else(of_its_type);
            json!({ "name": name, "in": "query", "required": is_required, "description": description, "schema": plain })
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

        let problem = self.given.subschema_for::<Problem<'_>>().to_value();
        responses.extend(errors::responses(route, &problem));
        for (status, response) in &mut responses {
            response["headers"] = headers::of_reply(route, *status).into();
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
