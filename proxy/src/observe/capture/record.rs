//! One call: as a request hands it over, and as its line in the file.

use std::time::Duration;

use bytes::Bytes;
use http::request::Parts;
use http::{Method, StatusCode};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::scrub;
use super::scrub::BATCH;
use crate::http::{Body, HttpReply};

/// It owns copies, since a slice of the request would keep its connection's whole buffer alive.
pub struct CapturedCall {
    ended: u64,
    took: Duration,
    method: Method,
    route: &'static str,
    path: String,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    status: StatusCode,
    /// Empty for a read, which assigns nothing.
    reply: Bytes,
}

/// Of a reply, only what later calls may refer to.
#[derive(Deserialize, Serialize)]
struct Assigned {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<String>,
    #[serde(default, deserialize_with = "whole_requests", skip_serializing_if = "Vec::is_empty")]
    requests: Vec<Assigned>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    responses: Vec<BatchReply>,
}

/// A claim's `requests` are whole. An order's are ids that the caller gave, which assign nothing.
fn whole_requests<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Assigned>, D::Error> {
    let list = Vec::<&RawValue>::deserialize(list)?.into_iter();
    Ok(list.filter_map(|request| serde_json::from_str(request.get()).ok()).collect())
}

#[derive(Deserialize, Serialize)]
struct BatchReply {
    status: u16,
    body: Option<Assigned>,
}

impl CapturedCall {
    pub fn new(
        route: &'static str,
        head: &Parts,
        body: &[u8],
        reply: &HttpReply,
        took: Duration,
    ) -> Self {
        let headers = head.headers.iter().filter_map(|(name, value)| {
            let name = scrub::HEADERS.into_iter().find(|kept| *kept == name.as_str())?;
            Some((name, String::from_utf8_lossy(value.as_bytes()).into_owned()))
        });
        let is_read = head.method == Method::GET || head.method == Method::HEAD;
        Self {
            ended: kidoku_net::clock::micros().unsigned_abs(),
            took,
            method: if is_read { Method::GET } else { head.method.clone() },
            route,
            path: head.uri.path_and_query().map_or(route, |path| path.as_str()).to_owned(),
            headers: headers.collect(),
            body: body.to_vec(),
            status: reply.status,
            reply: match &reply.body {
                Body::Whole(reply) if !is_read => reply.clone(),
                _ => Bytes::new(),
            },
        }
    }

    pub fn size(&self) -> usize {
        let headers: usize = self.headers.iter().map(|(_, value)| value.len()).sum();
        self.path.len() + headers + self.body.len() + self.reply.len()
    }

    /// Times are in microseconds; `at` counts from 1970.
    pub fn describe(&self) -> Value {
        let took = self.took.as_micros() as u64;
        let mut line = json!({
            "at": self.ended.saturating_sub(took),
            "took": took,
            "method": self.method.as_str(),
            "route": self.route,
            "path": scrub::path(&self.path),
            "status": self.status.as_u16(),
        });
        if !self.headers.is_empty() {
            let headers = self.headers.iter().map(|(name, value)| (*name, value.as_str()));
            line["headers"] = scrub::headers(headers);
        }
        let mut reply = serde_json::from_slice::<Assigned>(&self.reply).ok();
        if self.route == BATCH
            && let Some(Assigned { responses, .. }) = &mut reply
            && let Some(calls) = scrub::batch(&self.body).filter(|_| self.status.is_success())
        {
            let mut is_kept = calls.iter().map(Option::is_some);
            responses.retain(|_| is_kept.next().unwrap_or(false));
            line["body"] = json!({ "requests": Vec::from_iter(calls.into_iter().flatten()) });
        } else if !self.body.trim_ascii().is_empty() {
            line["body"] = scrub::body(&self.body);
        }
        if let Some(reply) = reply {
            line["reply"] = json!(reply);
        }
        line
    }
}
