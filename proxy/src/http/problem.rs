//! The one place where a refusal becomes HTTP: RFC 9457 problem details.

use http::StatusCode;
use http::header::{ACCEPT_ENCODING, RETRY_AFTER, WWW_AUTHENTICATE};
use kidoku_model::cart::{OrderView, RequestView};
use kidoku_model::{Code, Json, Refusal, Shown, Span, Uid};
use schemars::JsonSchema;
use serde::Serialize;

use super::json::to_json;
use super::reply::HttpReply;

pub const PROBLEM_TYPE: &str = "application/problem+json";

pub fn status_of(code: Code) -> StatusCode {
    use Code::*;
    match code {
        InvalidRequest => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        Forbidden | NotAMember | Banned => StatusCode::FORBIDDEN,
        NotFound | ChatNotFound | MessageNotFound | ItemNotFound | RequestNotFound
        | OrderNotFound => StatusCode::NOT_FOUND,
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        IdTaken | LinesNotHeld | OutOfStock | LimitReached | NotOpen | StockInUse
        | InvalidTransition | Conflict => StatusCode::CONFLICT,
        MessageUnsent | CursorExpired => StatusCode::GONE,
        PreconditionFailed => StatusCode::PRECONDITION_FAILED,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        IdempotencyKeyReused => StatusCode::UNPROCESSABLE_ENTITY,
        Throttled => StatusCode::TOO_MANY_REQUESTS,
        Unavailable | TokenNotReached | PeerUnreachable | HomeUnreachable => {
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}

/// An error, as RFC 9457 lays it out.
#[derive(Serialize, JsonSchema)]
pub struct Problem<'a> {
    /// The HTTP status, in words.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// Stable: programs may depend on it.
    code: Code,
    /// For people: it names the cause.
    detail: &'a str,
    /// The link was down, so the other datacenter may hold what is missing here. On
    /// `token_not_reached`, `Prefer: stale` would have got an answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stale: bool,
    /// The cart request as it stands, when a move of it is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<RequestView>")]
    request: Option<&'a Json>,
    /// Likewise, the order.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<OrderView>")]
    order: Option<&'a Json>,
    /// With `lines_not_held`, the lines at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    requests: Option<&'a [Uid]>,
    /// As in `Retry-After`, which the replies in a batch lack. Only where the wait is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_seconds: Option<u64>,
}

/// Rounded up, so that a caller who obeys it is not early.
fn retry_after_seconds(refusal: &Refusal) -> Option<u64> {
    refusal.retry_after.map(|wait| wait.0.div_ceil(Span::seconds(1).0).max(1))
}

impl<'a> Problem<'a> {
    pub fn new(refusal: &'a Refusal, status: StatusCode) -> Self {
        let Refusal { code, detail, stale, .. } = refusal;
        let (mut request, mut order, mut requests) = (None, None, None);
        match refusal.shown.as_deref() {
            Some(Shown::Request(json)) => request = Some(json),
            Some(Shown::Order(json)) => order = Some(json),
            Some(Shown::Lines(lines)) => requests = Some(&lines[..]),
            None => {}
        }
        Self {
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code: *code,
            detail,
            stale: *stale,
            retry_after_seconds: retry_after_seconds(refusal),
            request,
            order,
            requests,
        }
    }
}

impl HttpReply {
    pub fn problem(refusal: &Refusal, status: StatusCode) -> Self {
        let body = to_json(&Problem::new(refusal, status));
        let reply = Self { content_type: PROBLEM_TYPE, ..Self::json(status, body) };
        match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                reply.with(RETRY_AFTER, &retry_after_seconds(refusal).unwrap_or(1).to_string())
            }
            StatusCode::CONFLICT => match retry_after_seconds(refusal) {
                Some(seconds) => reply.with(RETRY_AFTER, &seconds.to_string()),
                None => reply,
            },
            StatusCode::UNAUTHORIZED => reply.with(WWW_AUTHENTICATE, "Bearer"),
            StatusCode::UNSUPPORTED_MEDIA_TYPE => reply.with(ACCEPT_ENCODING, "gzip"),
            _ => reply,
        }
    }
}

impl From<Refusal> for HttpReply {
    fn from(refusal: Refusal) -> Self {
        Self::problem(&refusal, status_of(refusal.code))
    }
}
