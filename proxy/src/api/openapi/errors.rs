//! The errors that each route can give, with an example of each.

use std::collections::BTreeMap;

use http::Method;
use kidoku_model::{Code, Refusal};
use serde_json::{Map, Value, json};

use crate::api::route::Route;
use crate::http::{Access, PROBLEM_TYPE, Problem};

/// By status. `problem` is the schema that they share.
pub fn responses(route: &Route, problem: &Value) -> impl Iterator<Item = (u16, Value)> {
    let mut by_status = BTreeMap::<_, Map<_, _>>::new();
    for code in codes(route) {
        let (status, refusal) = (route.status_of(code), typical_refusal(code));
        let example = json!(Problem::new(&refusal, status));
        let name = example["code"].as_str().unwrap_or_default().to_owned();
        by_status.entry(status.as_u16()).or_default().insert(name, json!({ "value": example }));
    }

    by_status.into_iter().map(move |(status, examples)| {
        let codes: Vec<_> = examples.keys().map(|code| format!("`{code}`")).collect();
        let response = json!({
            "description": format!("`code` is {}.", codes.join(" or ")),
            "content": { PROBLEM_TYPE: { "schema": problem, "examples": examples } },
        });
        (status, response)
    })
}

fn codes(route: &Route) -> Vec<Code> {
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
    codes
}

/// A typical cause. The wording of a real one varies, and names what was wrong.
fn typical_refusal(code: Code) -> Refusal {
    use Code::*;
    let detail = match code {
        InvalidRequest => "a field, parameter or header is missing or not valid",
        Unauthorized => "send a valid `Authorization: Bearer KEY`",
        Forbidden => "the key, or the user that `by` names, lacks the right",
        NotAMember => "the user is not a member of the chat",
        Banned => "the user is banned from the chat",
        OrderNotFound => "there is no such order",
        LinesNotHeld => {
            "the lines in `requests` are not held by this user, or are in another order"
        }
        OutOfStock => "the item does not have so many units available",
        LimitReached => "that is past the item's `limit_per_user`",
        NotOpen => "the item is not open yet",
        NotFound => "there is no such route",
        ChatNotFound => "there is no such chat",
        MessageNotFound => "the chat has no message with that id",
        ItemNotFound => "there is no such item",
        RequestNotFound => "there is no such request, or it has been forgotten",
        MethodNotAllowed => "the route does not take this method",
        RequestTimeout => "the request's body did not arrive in time",
        IdTaken => "another message has that id",
        StockInUse => "more is held or sold than the new stock would cover",
        InvalidTransition => "the request cannot move there from its present status",
        Conflict => "the cluster's present state does not allow this",
        MessageUnsent => "the message was unsent",
        CursorExpired => "what followed the cursor is no longer kept",
        PreconditionFailed => "`If-Match` does not name the present `ETag`",
        TooLarge => "a request may hold at most 4 MiB",
        UnsupportedEncoding => "`Content-Encoding` must be gzip, or absent",
        IdempotencyKeyReused => "the key was first used for a different call",
        Throttled => "the item's queue is full",
        Unavailable => "the shard has no leader",
        TokenNotReached => "this datacenter does not have the token's writes yet",
        PeerUnreachable => "the link to the other datacenter is down",
        HomeUnreachable => "the cart home cannot be reached",
    };
    Refusal { stale: code == TokenNotReached, ..Refusal::new(code, detail) }
}
