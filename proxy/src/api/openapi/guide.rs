//! What is said of each operation, and its example: one file in `guide/` for each subject.
//!
//! The examples tell one story. `tests/kidoku/reference.rs` runs them against a real cluster, in
//! the order of [`FILES`] and then of each file, so an example may build on any before it.

use serde::Deserialize;
use serde_json::{Map, Value, json};

const FILES: &[&str] = &[
    include_str!("guide/chats.toml"),
    include_str!("guide/messages.toml"),
    include_str!("guide/reactions.toml"),
    include_str!("guide/members.toml"),
    include_str!("guide/threads.toml"),
    include_str!("guide/users.toml"),
    include_str!("guide/events.toml"),
    include_str!("guide/batch.toml"),
    include_str!("guide/items.toml"),
    include_str!("guide/requests.toml"),
    include_str!("guide/orders.toml"),
    include_str!("guide/insights.toml"),
    include_str!("guide/blocks.toml"),
    include_str!("guide/admin.toml"),
    include_str!("guide/backups.toml"),
    include_str!("guide/service.toml"),
];

pub const INTRODUCTION: &str = include_str!("guide/introduction.md");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    pub tag: String,
    title: String,
    description: String,
    pub operations: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// That of its route in the table.
    pub name: String,
    pub summary: String,
    pub description: String,
    pub example: Example,
}

/// Bodies are text, since TOML has no null.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// Calls to make first, written as a batch's `requests` are.
    given: Option<String>,
    /// Those of the path, the query string and the headers alike.
    #[serde(default)]
    parameters: Map<String, Value>,
    body: Option<String>,
    status: u16,
    reply: Option<String>,
}

pub fn subjects() -> Vec<Subject> {
    FILES.iter().map(|file| toml::from_str(file).expect("the guide is valid TOML")).collect()
}

impl Subject {
    /// An OpenAPI tag. JSON objects have no order, so this is what keeps that of the operations.
    pub fn describe(&self) -> Value {
        json!({
            "name": self.tag,
            "description": self.description,
            "x-displayName": self.title,
            "x-kidoku-operations": Vec::from_iter(self.operations.iter().map(|entry| &entry.name)),
        })
    }
}

impl Example {
    /// Puts each part where OpenAPI has a place for it.
    pub fn add_to(&self, operation: &mut Value) {
        for parameter in operation["parameters"].as_array_mut().into_iter().flatten() {
            let value = parameter["name"].as_str().and_then(|name| self.parameters.get(name));
            if let Some(value) = value {
                parameter["example"] = value.clone();
            }
        }
        if let Some(calls) = &self.given {
            operation["x-kidoku-given"] = parse(calls);
        }
        if let Some(body) = &self.body {
            show(&mut operation["requestBody"], body);
        }
        if let Some(reply) = &self.reply {
            show(&mut operation["responses"][self.status.to_string()], reply);
        }
        operation["x-kidoku-example-status"] = self.status.into();
    }
}

fn show(message: &mut Value, text: &str) {
    for (media_type, content) in message["content"].as_object_mut().into_iter().flatten() {
        content["example"] =
            if media_type == "application/json" { parse(text) } else { text.into() };
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).expect("the guide's examples are valid JSON")
}
