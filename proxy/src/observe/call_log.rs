//! Logs each call that was slow or failed, with the ids by which its caller can find it.
//!
//! A line has the route's pattern and the refusal's code, never the path or the detail, which may
//! hold a user's text.

use std::time::Duration;

use http::{HeaderMap, HeaderName, Method, StatusCode};
use kidoku_model::Code;
use parking_lot::Mutex;
use tokio::time::Instant;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");

const SLOW: Duration = Duration::from_secs(1);
/// An overloaded proxy refuses every call, and logging them all would add to its load.
const LINES_A_SECOND: u32 = 20;
const LONGEST_ID: usize = 255;

pub struct EndedCall<'a> {
    pub method: &'a Method,
    pub route: &'a str,
    pub headers: &'a HeaderMap,
    pub status: StatusCode,
    pub code: Option<Code>,
    pub took: Duration,
    /// How long its caller asked it to wait, which does not make it slow.
    pub wait: Duration,
}

#[derive(Default)]
pub struct CallLog(Mutex<Allowance>);

#[derive(Default)]
struct Allowance {
    second_began: Option<Instant>,
    lines: u32,
    /// Since the last line.
    unlogged: u64,
}

impl Allowance {
    /// If a line may be written, how many were left out before it.
    fn take(&mut self, now: Instant) -> Option<u64> {
        if self.second_began.is_none_or(|began| now - began >= Duration::from_secs(1)) {
            (self.second_began, self.lines) = (Some(now), 0);
        }
        if self.lines == LINES_A_SECOND {
            self.unlogged += 1;
            return None;
        }
        self.lines += 1;
        Some(std::mem::take(&mut self.unlogged))
    }
}

impl CallLog {
    pub fn note(&self, call: &EndedCall<'_>) {
        let what = match call.status.is_server_error() {
            true => "failed",
            false if call.took >= SLOW + call.wait => "was slow",
            false => return,
        };
        let Some(unlogged) = self.0.lock().take(Instant::now()) else { return };
        // Either format quotes a string and escapes it, so that it cannot pass for another field or line.
        let id = |name| {
            let id = call.headers.get(name)?.as_bytes();
            Some(String::from_utf8_lossy(&id[..id.len().min(LONGEST_ID)]))
        };
        let (request_id, traceparent) = (id(REQUEST_ID), id(TRACEPARENT));
        tracing::warn!(
            status = call.status.as_u16(),
            code = call.code.map(debug),
            took = ?call.took,
            request_id = request_id.as_deref(),
            traceparent = traceparent.as_deref(),
            unlogged = (unlogged > 0).then_some(unlogged),
            "{} {} {what}", call.method, call.route
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_counted_rather_than_logged() {
        let (mut allowance, now) = (Allowance::default(), Instant::now());
        assert_eq!((0..1_000).filter_map(|_| allowance.take(now)).count(), 20);
        let later = now + Duration::from_secs(1);
        assert_eq!([allowance.take(later), allowance.take(later)], [Some(980), Some(0)]);
    }
}
