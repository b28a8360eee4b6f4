//! One call to the shop's own system, and what its reply means.

use std::path::PathBuf;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full, Limited};
use kidoku_model::cart::{RequestView, Status};
use kidoku_model::{Json, nesting};
use tokio::time::{Instant, timeout_at};

use crate::http::{HttpClient, http_client, to_json};
use crate::lifecycle::StartError;

#[derive(Clone, Debug)]
pub struct BackendSettings {
    pub url: Uri,
    pub timeout: Duration,
    /// Marked sensitive, so that `Debug` hides them.
    pub headers: HeaderMap,
    /// The authority to trust for HTTPS, instead of the system's.
    pub ca: Option<PathBuf>,
}

pub enum BackendOutcome {
    /// The backend did not run it, and may be asked again.
    NotRun,
    Ran {
        status: Status,
        reason: Option<String>,
        result: Option<Json>,
    },
}

pub struct Backend {
    pub settings: BackendSettings,
    client: HttpClient,
}

impl Backend {
    pub fn new(settings: BackendSettings) -> Result<Self, StartError> {
        Ok(Self { client: http_client(&settings.url, settings.ca.as_deref())?, settings })
    }

    pub async fn post(&self, request: &RequestView) -> BackendOutcome {
        let in_doubt = |reason: &str| BackendOutcome::Ran {
            status: Status::InDoubt,
            reason: Some(reason.to_owned()),
            result: None,
        };
        let mut post = Request::new(Full::new(to_json(request)));
        (*post.method_mut(), *post.uri_mut()) = (http::Method::POST, self.settings.url.clone());
        *post.headers_mut() = self.settings.headers.clone();
        post.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Ok(key) = request.id.to_string().try_into() {
            post.headers_mut().insert("idempotency-key", key);
        }

        let deadline = Instant::now() + self.settings.timeout;
        let response = match timeout_at(deadline, self.client.request(post)).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) if error.is_connect() => return BackendOutcome::NotRun,
            Ok(Err(_)) => return in_doubt("backend_disconnected"),
            Err(_) => return in_doubt("backend_timed_out"),
        };
        let code = response.status();
        let status = match code {
            StatusCode::TOO_MANY_REQUESTS => return BackendOutcome::NotRun,
            _ if code.is_success() => Status::Succeeded,
            _ if code.is_client_error() => Status::Failed,
            _ => Status::InDoubt,
        };
        // The status has settled the outcome; a body that is cut off or too large is only dropped.
        let body =
            timeout_at(deadline, Limited::new(response.into_body(), Json::MAX_BYTES).collect())
                .await;
        let result = body.ok().and_then(Result::ok).and_then(|body| as_json(&body.to_bytes()));
        BackendOutcome::Ran {
            status,
            reason: (!code.is_success()).then(|| format!("backend_{}", code.as_u16())),
            result,
        }
    }
}

/// A reply that is not JSON is kept as a string.
fn as_json(body: &[u8]) -> Option<Json> {
    let parsed = serde_json::from_slice(body).ok().filter(|_| nesting(body) < 64);
    let text =
        || serde_json::value::to_raw_value(&String::from_utf8_lossy(body)).ok().map(Json::from);
    parsed.or_else(text).filter(|json| !body.is_empty() && json.as_str().len() <= Json::MAX_BYTES)
}
