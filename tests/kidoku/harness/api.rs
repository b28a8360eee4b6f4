//! A blocking JSON client for one proxy.

use http::{HeaderMap, Request, Response};
use serde_json::{Value, json};
use ureq::{Agent, Body};

use super::{PATIENCE, eventually, text};

#[derive(Clone)]
pub struct Api {
    pub url: String,
    agent: Agent,
    headers: Vec<(String, String)>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Api {
    pub fn new(port: u16) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(PATIENCE)).build().into();
        Self { url: format!("http://127.0.0.1:{port}"), agent, headers: Vec::new() }
    }

    /// The same proxy, with one more header on every call.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.push((name.to_owned(), value.to_owned()));
        api
    }

    pub fn keyed(&self, key: &str) -> Self {
        self.with("Idempotency-Key", key)
    }

    pub fn global(&self) -> Self {
        self.with("Kidoku-Consistency", "global")
    }

    pub fn waiting(&self) -> Self {
        self.with("Prefer", "wait=30")
    }

    /// Returns once the headers have come.
    pub fn open(
        &self,
        method: &str,
        path: &str,
        body: &(impl AsRef<[u8]> + ?Sized),
    ) -> Result<Response<Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        match method {
            "POST" | "PUT" | "PATCH" => self.agent.run(request.body(body.as_ref())?),
            _ => self.agent.run(request.body(())?),
        }
    }

    pub fn attempt(
        &self,
        method: &str,
        path: &str,
        body: &(impl AsRef<[u8]> + ?Sized),
    ) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.open(method, path, body)?.into_parts();
        Ok(Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text: body.read_to_string()?,
        })
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: &(impl AsRef<[u8]> + ?Sized)) -> Reply {
        self.attempt(method, path, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, "")
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.call("POST", path, &body.to_string())
    }

    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.call("PUT", path, &body.to_string())
    }

    pub fn patch(&self, path: &str, body: Value) -> Reply {
        self.call("PATCH", path, &body.to_string())
    }

    pub fn is_ready(&self) -> bool {
        self.attempt("GET", "/readyz", "").is_ok_and(|reply| reply.status == 200)
    }

    pub fn status(&self) -> Value {
        self.get("/v1/admin/status").ok()
    }

    #[track_caller]
    pub fn await_link(&self, state: &str) {
        eventually(&format!("the link is {state}"), || self.status()["link"]["state"] == state);
    }

    /// Each series is without `kidoku_`.
    #[track_caller]
    pub fn await_metrics(&self, samples: &[(&str, f64)]) {
        eventually(&format!("the metrics have {samples:?}"), || {
            let metrics = self.get("/metrics").text.replace("{}", "");
            let value = |series: &str| {
                metrics
                    .lines()
                    .find_map(|line| line.strip_prefix(&format!("kidoku_{series} "))?.parse().ok())
            };
            samples.iter().all(|(series, expected)| value(series) == Some(*expected))
        });
    }

    /// The status and body of each call.
    #[track_caller]
    pub fn batch(&self, requests: impl IntoIterator<Item = Value>) -> Value {
        let requests = Value::from_iter(requests);
        self.post("/v1/batch", json!({ "requests": requests })).ok()["responses"].take()
    }

    #[track_caller]
    pub fn stock(&self, item: &str, terms: Value) {
        self.put(&format!("/v1/items/{item}"), terms).ok();
    }

    pub fn order(&self, user: &str, item: &str) -> Reply {
        self.post("/v1/cart/requests", json!({ "user": user, "item": item }))
    }

    /// Takes a step, such as `checkout`, on a cart request.
    pub fn step(&self, request: &Value, step: &str, body: Value) -> Reply {
        self.post(&format!("/v1/cart/requests/{}/{step}", text(&request["id"])), body)
    }

    /// A cart request as it is now.
    #[track_caller]
    pub fn request(&self, request: &Value) -> Value {
        self.get(&format!("/v1/cart/requests/{}", text(&request["id"]))).ok()
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text);
        self.json()
    }

    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json()
    }

    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        let problem = self.is(status);
        assert_eq!(problem["code"], code, "{problem}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(self.headers.contains_key("retry-after"), matches!(status, 429 | 503));
        problem
    }

    #[track_caller]
    pub fn invalid(&self, cause: &str) {
        super::assert_names(text(&self.refused(400, "invalid_request")["detail"]), cause);
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }
}
