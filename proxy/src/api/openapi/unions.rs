//! Choices between objects, in the form that generators of clients do best with: a `oneOf` of named
//! schemas, each of which is complete and has a field that tells it from the others.

use serde_json::{Map, Value, json};

use super::{name_of, reference};

/// schemars spells an enum's variants out in place, and puts the fields that they share beside them.
pub fn name_variants(schemas: &mut Map<String, Value>) {
    for (name, mut union) in schemas.clone() {
        let Some(fields) = union.as_object_mut() else { continue };
        let Some(Value::Array(choices)) = fields.remove("oneOf").or_else(|| fields.remove("anyOf"))
        else {
            continue;
        };
        let variants = choices.iter().map(|choice| variant(&name, &union, choice, schemas));
        let Some(variants) = variants.collect::<Option<Vec<_>>>() else { continue };
        let references = Vec::from_iter(variants.iter().map(|(name, _)| reference(name)));
        let description = union["description"].as_str().unwrap_or_default();
        schemas[&name] = json!({ "description": description, "oneOf": references });
        schemas.extend(variants);
    }
}

/// Its name and whole schema, if it is an object. The name is its title, or else its tag and then
/// the union's name: `UnsentChange`.
fn variant(
    union_name: &str,
    shared: &Value,
    choice: &Value,
    schemas: &Map<String, Value>,
) -> Option<(String, Value)> {
    let own = schemas.get(name_of(choice)).unwrap_or(choice);
    let mut properties = own["properties"].as_object()?.clone();
    let name = match choice["title"].as_str() {
        Some(title) => title.to_owned(),
        None => {
            let tag = properties.values().find_map(|field| field["const"].as_str())?;
            tag.split('_').map(capitalized).chain([union_name.to_owned()]).collect()
        }
    };
    for field in properties.values_mut() {
        if let Some(tag) = field["const"].as_str() {
            field["description"] = format!("Always `{tag}`.").into();
        }
    }
    properties.extend(shared["properties"].as_object().cloned().unwrap_or_default());
    let required = [own, shared].into_iter().filter_map(|part| part["required"].as_array());
    let schema = json!({
        "type": "object",
        "description": choice["description"].as_str().unwrap_or_default(),
        "properties": properties,
        "required": Vec::from_iter(required.flatten()),
    });
    Some((name, schema))
}

fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(1);
    first.to_uppercase() + rest
}

/// No Rust type stands for all that a stream can carry.
pub fn add_stream_event(schemas: &mut Map<String, Value>) {
    let cursor = json!({
        "type": "object",
        "description": "Opens a stream, and comes again after 15 quiet seconds. Its `id` is a place to resume from.",
        "properties": { "type": { "type": "string", "const": "cursor", "description": "Always `cursor`." } },
        "required": ["type"],
    });
    let choices = ["ChatEvent", "ThreadEvent", "CartEvent", "CursorEvent"].map(reference);
    let any = json!({
        "description": "The `data` of a server-sent event. Its `type` tells which it is.",
        "oneOf": choices,
    });
    schemas.extend([("CursorEvent".to_owned(), cursor), ("StreamEvent".to_owned(), any)]);
}
