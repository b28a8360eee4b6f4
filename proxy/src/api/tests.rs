//! `/openapi.json`, as the real table of routes gives it.

use serde_json::{Value, json};

use super::openapi;
use super::table::ROUTER;
use crate::http::PROBLEM_TYPE;

#[test]
fn a_batch_is_not_mistaken_for_the_list_of_cart_requests() {
    let file = openapi::describe(&ROUTER.routes);
    let body = &file["paths"]["/v1/batch"]["post"]["requestBody"]["content"];
    assert_eq!(body["application/json"]["schema"]["$ref"], "#/components/schemas/Batch");
    let calls = &file["components"]["schemas"]["Batch"]["properties"]["requests"];
    assert_eq!(calls["items"]["$ref"], "#/components/schemas/BatchRequest");
    assert!(file["components"]["schemas"]["BatchRequest"]["properties"]["body"].is_object());
}

#[test]
fn an_error_is_shown_with_the_status_that_its_route_gives_it() {
    let file = openapi::describe(&ROUTER.routes);
    let replies = &file["paths"]["/v1/chats/{chat}/members/{user}"]["get"]["responses"];
    let shown = &replies["404"]["content"][PROBLEM_TYPE]["examples"]["not_a_member"]["value"];
    assert_eq!((&shown["status"], &shown["title"]), (&json!(404), &json!("Not Found")));
}

#[test]
fn a_choice_of_words_is_one_enum() {
    let file = openapi::describe(&ROUTER.routes);
    assert_eq!(file["components"]["schemas"]["Executor"]["enum"], json!(["stock", "external"]));
}

fn values(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|fields| fields.values())
}

fn operations(file: &Value) -> impl Iterator<Item = &Value> {
    values(&file["paths"]).flat_map(values)
}

#[test]
fn every_route_but_the_files_of_pages_is_in_the_guide_under_a_name_of_its_own() {
    let file = openapi::describe(&ROUTER.routes);
    let is_page = |path: &str| path == "/docs" || path.ends_with("/{file}");
    for route in ROUTER.routes.iter().filter(|route| !is_page(route.path)) {
        let operation = &file["paths"][route.path][route.method.as_str().to_lowercase()];
        assert!(operation.is_object(), "{} {} is not in openapi/guide/", route.method, route.path);
    }
}

#[test]
fn every_parameter_and_field_is_described() {
    let file = openapi::describe(&ROUTER.routes);
    let is_bare = |part: &Value| part["description"].as_str().is_none_or(str::is_empty);
    let mut bare = Vec::new();
    for operation in operations(&file) {
        let parameters = operation["parameters"].as_array().unwrap().iter();
        let names = parameters.filter(|it| is_bare(it)).map(|parameter| &parameter["name"]);
        bare.extend(names.map(|name| format!("{name} of {}", operation["operationId"])));
    }
    for (owner, schema) in file["components"]["schemas"].as_object().unwrap() {
        let fields = schema["properties"].as_object().into_iter().flatten();
        bare.extend(
            fields.filter(|(_, it)| is_bare(it)).map(|(name, _)| format!("{owner}.{name}")),
        );
    }
    assert!(bare.is_empty(), "these need a doc comment: {bare:?}");
}

#[test]
fn every_example_shows_its_reply_unless_that_is_empty_or_binary() {
    let file = openapi::describe(&ROUTER.routes);
    for operation in operations(&file) {
        let reply = &operation["responses"][operation["x-kidoku-example-status"].to_string()];
        let content = &reply["content"];
        let is_shown = values(content).all(|content| content.get("example").is_some());
        let is_binary = content.get("application/octet-stream").is_some();
        assert!(reply.is_object() && (is_shown || is_binary), "{}", operation["operationId"]);
    }
}

#[test]
fn a_list_names_the_field_that_holds_its_rows_if_it_takes_a_cursor() {
    let file = openapi::describe(&ROUTER.routes);
    for operation in operations(&file) {
        let mut parameters = operation["parameters"].as_array().unwrap().iter();
        let takes_cursor = parameters.any(|parameter| parameter["name"] == "cursor");
        assert_eq!(
            operation["x-kidoku-items"].is_string(),
            takes_cursor,
            "{}",
            operation["operationId"]
        );
    }
    assert_eq!(file["paths"]["/v1/users/{user}/cart"]["get"]["x-kidoku-items"], "lines");
}
