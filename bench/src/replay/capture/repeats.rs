//! Keeps a retry a retry.
//!
//! The server takes a send, a cart request or an order for a repeat only if its `body` or `meta` is
//! the same. Their filler differs between proxies, after a restart and with white space, so each
//! repeat is given the filler of the first attempt.

use std::collections::HashMap;

use serde_json::Value;

use super::file::Captured;
use super::scope::Scope;

const KEY: &str = "idempotency-key";

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Message { chat: Scope, id: u64 },
    Send { chat: Scope, sender: String, key: String },
    Request { user: String, item: String, key: String },
    Order { name: String },
}

#[derive(Clone)]
struct First {
    filler: Value,
    is_created: bool,
}

pub fn align(calls: &mut [Captured]) {
    let mut firsts = Firsts::default();
    for call in calls.iter_mut().filter(|call| matches!(&*call.method, "POST" | "PUT")) {
        let key = call.headers.get(KEY).map(String::as_str);
        firsts.align(&call.path, key, &mut call.body, call.status);
        let inner = call.body.get_mut("requests").and_then(Value::as_array_mut);
        for (inner, then) in inner.into_iter().flatten().zip(&call.reply.responses) {
            let text = |value: &Value| value.as_str().map(str::to_owned);
            let (path, key) = (text(&inner["path"]), text(&inner["headers"][KEY]));
            if matches!(inner["method"].as_str(), Some("POST" | "PUT"))
                && let (Some(path), Some(body)) = (path, inner.get_mut("body"))
            {
                firsts.align(&path, key.as_deref(), body, then.status);
            }
        }
    }
}

#[derive(Default)]
struct Firsts(HashMap<Identity, First>);

impl Firsts {
    fn align(&mut self, path: &str, key: Option<&str>, body: &mut Value, status: u16) {
        // A 5xx may have taken effect. A refusal did not, and must stay as different as it was.
        if !matches!(status, 200 | 201 | 500..) {
            return;
        }
        let Some((field, identities)) = identify(path, key, body) else { return };
        let (Some(filler), Some(own)) = (body.get_mut(field), identities.iter().flatten().next())
        else {
            return;
        };
        let mut is_created = status == 201;
        // A second 201 is no repeat: the first was deleted or has expired.
        if let Some(first) = self.0.get(own).filter(|first| !(first.is_created && is_created)) {
            *filler = first.filler.clone();
            is_created |= first.is_created;
        }
        let first = First { filler: filler.clone(), is_created };
        self.0.extend(identities.into_iter().flatten().map(|identity| (identity, first.clone())));
    }
}

/// The field that a repeat must share, and what the call is known by, in the server's order.
fn identify(
    path: &str,
    key: Option<&str>,
    body: &Value,
) -> Option<(&'static str, [Option<Identity>; 2])> {
    let (name, key) = (|field: &str| body[field].to_string(), key.map(str::to_owned));
    match path.split('?').next()?.split('/').collect::<Vec<_>>()[..] {
        ["", "v1", "chats", _, "messages"] | ["", "v1", "chats", _, "threads", _, "messages"] => {
            let chat = Scope::of(path)?;
            let id = name("id").trim_matches('"').parse().ok();
            let by_id = id.map(|id| Identity::Message { chat: chat.clone(), id });
            let by_key = key.map(|key| Identity::Send { chat, sender: name("sender"), key });
            Some(("body", [by_id, by_key]))
        }
        ["", "v1", "cart", "requests"] => {
            let request = Identity::Request { user: name("user"), item: name("item"), key: key? };
            Some(("meta", [Some(request), None]))
        }
        ["", "v1", "orders", name] => {
            Some(("meta", [Some(Identity::Order { name: name.to_owned() }), None]))
        }
        _ => None,
    }
}
