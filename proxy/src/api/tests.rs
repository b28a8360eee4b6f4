//! `/openapi.json`, as the real table of routes gives it.

use serde_json::json;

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
fn an_example_has_the_fields_of_its_schema() {
    let file = openapi::describe(&ROUTER.routes);
    for (name, _) in openapi::examples::replies() {
        let schema = &file["components"]["schemas"][name];
        let example = schema["examples"][0].as_object().unwrap();
        let mut required = schema["required"].as_array().unwrap().iter();
        assert!(required.all(|field| example.contains_key(field.as_str().unwrap())), "{name}");
        assert!(example.keys().all(|field| schema["properties"].get(field).is_some()), "{name}");
    }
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
