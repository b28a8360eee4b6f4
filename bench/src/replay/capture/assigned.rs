//! What the server assigns differs from run to run: ids, claims, tokens and cursors. This learns
//! the new values from replies, and puts them into the calls that used the old ones.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::file::{Answer, Captured};
use super::scope::Scope;

const TOKEN: &str = "kidoku-token";
/// The query parameters and fields that hold a message's id.
const POSITIONS: [&str; 5] = ["before", "after", "around", "up_to", "visible_after"];

#[derive(Default)]
pub struct Assigned {
    ids: HashMap<(Scope, String), String>,
    /// A captured claim's stand-in, and the request that it is for: workers that race need not be
    /// handed the same requests again.
    claims: HashMap<String, (String, String)>,
    pub token: Option<String>,
}

/// A captured call, made fit for this server.
pub struct Adapted {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Assigned {
    pub fn learn(&mut self, call: &Captured, now: &Answer) {
        let inner = call.reply.responses.iter().zip(&now.responses);
        let inner = inner.map(|(then, now)| then.body.as_ref().zip(now.body.as_ref()));
        let answers = std::iter::once(Some((&call.reply, now))).chain(inner);
        for ((path, method), answers) in call.parts().zip(answers) {
            let (Some(scope), Some((then, now))) = (Scope::of(path), answers) else { continue };
            if let (Some(old), Some(new), "POST") = (&then.id, &now.id, method) {
                self.ids.entry((scope, old.clone())).or_insert_with(|| new.clone());
            }
            for (then, now) in then.requests.iter().zip(&now.requests).chain([(then, now)]) {
                if let (Some(old), Some(new), Some(id)) = (&then.claim, &now.claim, &now.id) {
                    self.claims.insert(old.clone(), (new.clone(), id.clone()));
                }
            }
        }
    }

    pub fn adapt(&self, call: &Captured) -> Adapted {
        let (mut body, mut headers) = (call.body.clone(), call.headers.clone());
        // A 400 may have been for a bad token or cursor, so there they stay as bad as they were.
        if headers.contains_key(TOKEN) && call.status != 400 {
            headers.remove(TOKEN);
            headers.extend(self.token.clone().map(|token| (TOKEN.to_owned(), token)));
        }
        let inner = body.get_mut("requests").and_then(Value::as_array_mut).into_iter().flatten();
        for (inner, then) in inner.filter_map(Value::as_object_mut).zip(&call.reply.responses) {
            let path = inner.get("path").and_then(Value::as_str).unwrap_or_default().to_owned();
            let is_patch = inner.get("method").is_some_and(|method| method == "PATCH");
            let body = inner.entry("body").or_insert(Value::Null);
            if is_patch {
                make_merge_patch(body, then.status);
            }
            let path = self.rewrite(&path, body, then.status);
            inner.insert("path".to_owned(), path.into());
            if let Some(Value::Object(headers)) = inner.get_mut("headers") {
                headers.retain(|name, _| name != TOKEN || then.status == 400);
            }
        }
        if call.method == "PATCH" {
            make_merge_patch(&mut body, call.status);
        }
        Adapted { path: self.rewrite(&call.path, &mut body, call.status), headers, body }
    }

    /// Changes the body in place, and returns the new path.
    fn rewrite(&self, path: &str, body: &mut Value, status: u16) -> String {
        let scope = Scope::of(path);
        let id_in = |scope: Option<Scope>, old: &str| {
            self.ids.get(&(scope?, old.to_owned())).map(String::as_str)
        };
        let id = |old: &str| id_in(scope.clone(), old);
        for field in POSITIONS {
            if let Some(value) = body.get_mut(field)
                && let Some(new) = id(value.to_string().trim_matches('"'))
            {
                *value = new.into();
            }
        }
        for line in body.get_mut("requests").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(new) = line.as_str().and_then(id) {
                *line = new.into();
            }
        }
        let claimed = body.get_mut("claim").and_then(|claim| {
            let (new, request) = self.claims.get(claim.as_str()?)?;
            *claim = new.as_str().into();
            Some(request.as_str())
        });

        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let mut segments: Vec<_> = path.split('/').collect();
        if let ["", "v1", "chats", _, "threads", root, ..] = &mut segments[..] {
            *root = id_in(scope.clone().map(Scope::parent), root).unwrap_or(root);
        }
        if let ["", "v1", "chats", _, "messages" | "pins", old, ..]
        | ["", "v1", "chats", _, "threads", _, "messages" | "pins", old, ..]
        | ["", "v1", "cart", "requests", old, ..] = &mut segments[..]
        {
            *old = claimed.or(id(old)).unwrap_or(old);
        }
        let pairs = query.split('&').filter_map(|pair| match pair.split_once('=') {
            // A cursor is good only in its own cluster, so the list is read from its start.
            Some(("cursor" | "since", _)) if status != 400 => None,
            Some((name, old)) if POSITIONS.contains(&name) => {
                Some(format!("{name}={}", id(old).unwrap_or(old)))
            }
            _ => Some(pair.to_owned()),
        });
        let (path, query) = (segments.join("/"), pairs.collect::<Vec<_>>().join("&"));
        if query.is_empty() { path } else { format!("{path}?{query}") }
    }
}

/// A capture has a string of filler for `meta`, where a `PATCH` takes only an object. This makes one
/// of the same size, unless the call was refused as malformed.
fn make_merge_patch(body: &mut Value, status: u16) {
    const WRAPPING: usize = r#"{"x":}"#.len();
    if let Some(meta) = body.get_mut("meta").filter(|_| status != 400)
        && let Some(filler) = meta.as_str()
    {
        *meta = json!({"x": filler.get(WRAPPING..).unwrap_or_default()});
    }
}
