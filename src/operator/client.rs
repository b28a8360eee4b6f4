//! Calls a proxy, and prints what it said for a person or a program.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use clap::Args;
use http::header::AUTHORIZATION;
use http::{Method, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use kidoku_proxy::{HttpClient, Status, http_client};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::output::print;
use crate::settings::read_key_file;

/// A proxy answers a GET by its own deadline, so only a frozen one takes this long. Other methods
/// may start long jobs, such as a verification, and have no timeout.
const GET_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Target {
    /// A proxy
    #[arg(long, env = "KIDOKU_URL", default_value = "http://127.0.0.1:7700")]
    url: Uri,
    /// The admin key, if the cluster has keys
    #[arg(long, env = "KIDOKU_KEY", hide_env_values = true)]
    key: Option<String>,
    /// A file that holds the key, as `auth.admin_key_file` does
    #[arg(long, env = "KIDOKU_KEY_FILE", value_name = "FILE", conflicts_with = "key")]
    key_file: Option<PathBuf>,
    /// Trust this authority for HTTPS, instead of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A reply that was no success.
#[derive(Debug, thiserror::Error)]
#[error("{detail} ({status})")]
pub struct Refused {
    pub status: StatusCode,
    detail: String,
}

pub struct Client {
    target: Target,
    http: HttpClient,
}

impl Client {
    pub fn new(mut target: Target) -> Result<Self> {
        ensure!(
            matches!(target.url.scheme_str(), Some("http" | "https")),
            "`--url` must start with http:// or https://"
        );
        if let Some(file) = &target.key_file {
            target.key = read_key_file(file).context("`--key-file`")?.pop();
        }
        Ok(Self { http: http_client(&target.url, target.ca.as_deref())?, target })
    }

    pub fn wants_json(&self) -> bool {
        self.target.json
    }

    /// The body of a successful reply, still to be read.
    pub async fn open(&self, method: Method, path: &str, body: Vec<u8>) -> Result<Incoming> {
        let base = self.target.url.to_string();
        let mut request =
            Request::builder().method(&method).uri(format!("{}{path}", base.trim_end_matches('/')));
        if let Some(key) = &self.target.key {
            request = request.header(AUTHORIZATION, format!("Bearer {key}"));
        }
        let request = request
            .body(Full::new(Bytes::from(body)))
            .context("`--key` cannot be sent in a header")?;
        let timeout = if method == Method::GET { GET_TIMEOUT } else { Duration::MAX };
        let response = tokio::time::timeout(timeout, self.http.request(request)).await;
        let response = response
            .with_context(|| format!("{base} does not answer"))?
            .map_err(|error| explain_unreachable(&base, error.into()))?;
        let (status, body) = (response.status(), response.into_body());
        if status.is_success() {
            return Ok(body);
        }
        if status == StatusCode::UNAUTHORIZED {
            let detail =
                format!("{base} needs a valid admin key, in `--key`, `--key-file` or KIDOKU_KEY");
            bail!(Refused { status, detail });
        }
        let problem: serde_json::Value =
            serde_json::from_slice(&body.collect().await?.to_bytes()).unwrap_or_default();
        let detail = problem["detail"].as_str().unwrap_or("the reply is not Kidoku's").to_owned();
        bail!(Refused { status, detail })
    }

    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: serde_json::Value,
    ) -> Result<T> {
        let body = if body.is_null() { Vec::new() } else { serde_json::to_vec(&body)? };
        let reply = self.open(method, path, body).await?.collect().await?.to_bytes();
        serde_json::from_slice(if reply.is_empty() { b"null" } else { &reply })
            .context("the reply is not Kidoku's")
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.call(Method::GET, path, serde_json::Value::Null).await
    }

    pub async fn status(&self) -> Result<Status> {
        self.get("/v1/admin/status").await
    }

    /// Prints `value` as JSON under `--json`, and else as `text` words it.
    pub fn report<T: Serialize>(&self, value: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        let output = if self.target.json {
            serde_json::to_string_pretty(value)? + "\n"
        } else {
            text(value)
        };
        print(output)
    }
}

fn explain_unreachable(url: &str, error: anyhow::Error) -> anyhow::Error {
    let is_not_http = |cause: &(dyn std::error::Error + 'static)| {
        cause.downcast_ref().is_some_and(hyper::Error::is_parse)
    };
    let hint = if error.chain().any(is_not_http) {
        " (if it speaks HTTPS, use https://)"
    } else if format!("{error:#}").contains("UnknownIssuer") {
        " (name your own authority with `--ca`)"
    } else {
        ""
    };
    error.context(format!("cannot reach {url}{hint}"))
}
