//! The HTTP around a stream of events, as `EventSource` and reverse proxies need it.

use http::header::{ACCEPT, CACHE_CONTROL};
use http::{HeaderMap, HeaderName};

use crate::http::{Body, HttpReply};

pub const EVENT_STREAM: &str = "text/event-stream";
/// Without it, nginx holds events back until it has a buffer full.
const BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

pub(super) fn event_stream(body: Body) -> HttpReply {
    HttpReply::new(EVENT_STREAM, body).with(CACHE_CONTROL, "no-store").with(BUFFERING, "no")
}

/// An `EventSource` gives up for good at any status but 200, yet reconnects when a stream ends. So
/// a client that asks as it does gets a 503's problem as a comment, in a stream that ends at once.
pub fn keep_reconnecting(unavailable: HttpReply, request: &HeaderMap) -> HttpReply {
    let mut accepted = request.get_all(ACCEPT).iter().filter_map(|types| types.to_str().ok());
    match &unavailable.body {
        Body::Whole(problem) if accepted.any(|types| types.contains(EVENT_STREAM)) => {
            // No blank line follows: that would end an event, and might clear the client's last id.
            let text = [b"retry: 1000\n: ", &problem[..], b"\n"].concat();
            event_stream(Body::Whole(text.into()))
        }
        _ => unavailable,
    }
}
