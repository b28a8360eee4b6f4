//! One call to the shop's own system, and what its reply means.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Request, StatusCode, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::client::legacy::connect::capture_connection;
use kidoku_model::cart::{RequestView, Status};
use kidoku_model::{Json, nesting};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, timeout_at};

use crate::http::{HttpClient, http_client, to_json};
use crate::lifecycle::StartError;

/// A `Retry-After` is obeyed up to this, so that one wrong header cannot stop a sale for a day.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// A cause of failure that persists is logged this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct BackendSettings {
    pub url: Uri,
    pub timeout: Duration,
    /// It runs each `Idempotency-Key` once, so a call whose outcome is unknown may be repeated.
    pub is_idempotent: bool,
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
    resumes_at: Mutex<Instant>,
    /// The last cause of failure in the log, and when it went there.
    logged: Mutex<Option<(String, Instant)>>,
}

impl Backend {
    pub fn new(mut settings: BackendSettings) -> Result<Self, StartError> {
        if let Some(credentials) = basic_credentials(&settings.url) {
            settings.headers.entry(AUTHORIZATION).or_insert(credentials);
        }
        let client = http_client(&settings.url, settings.ca.as_deref())?;
        Ok(Self { client, settings, resumes_at: Instant::now().into(), logged: Mutex::default() })
    }

    /// Until when the backend has asked to be sent nothing.
    pub fn resumes_at(&self) -> Instant {
        *self.resumes_at.lock()
    }

    fn log_failure(&self, cause: String) {
        let mut logged = self.logged.lock();
        if logged.as_ref().is_none_or(|(last, at)| *last != cause || at.elapsed() > LOG_INTERVAL) {
            tracing::warn!("a call to `cart.backend.url` failed: {cause}");
            *logged = Some((cause, Instant::now()));
        }
    }

    /// `is_repeat` if an earlier call may have run, or may still be running.
    pub async fn post(&self, request: &RequestView, is_repeat: bool) -> BackendOutcome {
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
        let connection = capture_connection(&mut post);
        let response = match timeout_at(deadline, self.client.request(post)).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) => {
                self.log_failure(causes(&error));
                return match error.is_connect() {
                    true => BackendOutcome::NotRun,
                    false => in_doubt("backend_disconnected"),
                };
            }
            Err(_) if connection.connection_metadata().is_none() => {
                self.log_failure("no connection within `cart.backend.timeout`".to_owned());
                return BackendOutcome::NotRun;
            }
            Err(_) => {
                self.log_failure("no answer within `cart.backend.timeout`".to_owned());
                return in_doubt("backend_timed_out");
            }
        };
        let code = response.status();
        if (code == StatusCode::TOO_MANY_REQUESTS || code.is_server_error())
            && let Some(pause) = response.headers().get(RETRY_AFTER).and_then(pause_asked)
        {
            let mut resumes_at = self.resumes_at.lock();
            *resumes_at = (Instant::now() + pause.min(LONGEST_PAUSE)).max(*resumes_at);
        }
        let status = match code {
            StatusCode::TOO_MANY_REQUESTS => return BackendOutcome::NotRun,
            // How a key's second call is told that its first has not finished.
            StatusCode::CONFLICT if is_repeat => Status::InDoubt,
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

/// The `user:password@` of a URL as an `Authorization` header (RFC 7617). hyper leaves it out.
fn basic_credentials(url: &Uri) -> Option<HeaderValue> {
    let (credentials, _) = url.authority()?.as_str().rsplit_once('@')?;
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let pair: Vec<u8> = percent_decode_str(&format!("{user}:{password}")).collect();
    let mut header =
        HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(pair))).ok()?;
    header.set_sensitive(true);
    Some(header)
}

/// `Retry-After` is a number of seconds, or a date.
fn pause_asked(retry_after: &HeaderValue) -> Option<Duration> {
    let text = retry_after.to_str().ok()?;
    text.parse().ok().map(Duration::from_secs).or_else(|| {
        let now = UNIX_EPOCH + Duration::from_micros(kidoku_net::clock::micros().try_into().ok()?);
        httpdate::parse_http_date(text).ok()?.duration_since(now).ok()
    })
}

/// hyper's own message names only the step that failed; why it did is in its sources.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// A reply that is not JSON is kept as a string.
fn as_json(body: &[u8]) -> Option<Json> {
    let parsed = serde_json::from_slice(body).ok().filter(|_| nesting(body) < 64);
    let text =
        || serde_json::value::to_raw_value(&String::from_utf8_lossy(body)).ok().map(Json::from);
    parsed.or_else(text).filter(|json| !body.is_empty() && json.as_str().len() <= Json::MAX_BYTES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_as_seconds_or_a_date() {
        let pause = |text| pause_asked(&HeaderValue::from_static(text));
        assert_eq!(pause("10"), Some(Duration::from_secs(10)));
        assert!(pause("Fri, 01 Jan 2100 00:00:00 GMT") > Some(LONGEST_PAUSE));
        assert_eq!([pause("Sun, 06 Nov 1994 08:49:37 GMT"), pause("soon")], [None; 2]);
    }
}
