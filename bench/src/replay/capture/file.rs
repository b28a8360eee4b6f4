//! Reads a capture: lines of JSON, each a call, a version or a count of calls left out.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

const MARK: &str = "\"kidoku_capture\"";
/// The first field of each kind of line.
const OPENINGS: [&str; 3] = [MARK, "\"at\"", "\"dropped\""];
const VERSION: u64 = 1;
/// A longer silence is most likely a proxy that was stopped, and is shortened to this.
const LONGEST_SILENCE_MICROS: u64 = 60_000_000;
const LONGEST_CALL_MICROS: u64 = 86_400_000_000;

#[derive(Debug, thiserror::Error)]
pub enum BadCapture {
    #[error("it is not UTF-8, from byte {0}")]
    Encoding(usize),
    #[error("it is a capture of version {0}, and this kidoku-bench reads version {VERSION}")]
    Version(Value),
    #[error("line {line}: {why}")]
    Line { line: usize, why: String },
    #[error("line {0}: a capture starts with {{{MARK}:{VERSION}}}, and this line comes before it")]
    NoHeader(usize),
    #[error("the capture holds no calls")]
    Empty,
}

#[derive(Debug, Default)]
pub struct Capture {
    /// In the order that they began.
    pub(super) calls: Vec<Captured>,
    pub(super) dropped: u64,
    /// Where a proxy was killed while it wrote.
    pub(super) cut_lines: Vec<usize>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Captured {
    #[serde(skip)]
    pub line: usize,
    /// Microseconds, which [`Capture::parse`] makes count from the first call.
    pub at: u64,
    pub took: u64,
    pub method: String,
    pub route: String,
    pub path: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub body: Value,
    pub status: u16,
    #[serde(default)]
    pub reply: Answer,
}

/// What a reply, captured or live, says that later calls may refer to.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    pub id: Option<String>,
    pub claim: Option<String>,
    #[serde(deserialize_with = "whole_requests")]
    pub requests: Vec<Answer>,
    pub responses: Vec<BatchAnswer>,
}

/// A claim's `requests` are whole. An order's are ids that the caller gave, which assign nothing.
fn whole_requests<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Answer>, D::Error> {
    let list = Vec::<Value>::deserialize(list)?.into_iter();
    Ok(list.filter_map(|request| serde_json::from_value(request).ok()).collect())
}

#[derive(Debug, Deserialize)]
pub(super) struct BatchAnswer {
    pub status: u16,
    pub body: Option<Answer>,
}

impl Capture {
    /// Whether the file means to be a capture. It may have gained a title or another encoding, or
    /// lost its header.
    pub fn is_one(bytes: &[u8]) -> bool {
        let start: Vec<u8> = bytes.iter().take(4_096).copied().filter(|byte| *byte != 0).collect();
        let start = String::from_utf8_lossy(&start);
        let mut lines = start.lines().map(|line| line.trim_start_matches(['\u{feff}', '\u{fffd}']));
        lines.any(|line| OPENINGS.iter().any(|field| opens_with(line, field)))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, BadCapture> {
        let text = str::from_utf8(bytes).map_err(|bad| BadCapture::Encoding(bad.valid_up_to()))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let lines = lines.filter(|(text, _)| !text.is_empty());
        let mut lines = lines.skip_while(|(text, _)| !text.starts_with('{')).peekable();
        if let Some((_, line)) = lines.next_if(|(text, _)| !is_header(text)) {
            return Err(BadCapture::NoHeader(line));
        }
        let mut capture = Self::default();
        while let Some((text, line)) = lines.next() {
            let is_last = lines.peek().is_none_or(|(next, _)| is_header(next));
            match serde_json::from_str(text) {
                Ok(value) => capture.add(value, line)?,
                Err(error) if error.is_eof() && is_last => capture.cut_lines.push(line),
                Err(error) => {
                    let why = format!("not one whole JSON object, at column {}", error.column());
                    return Err(BadCapture::Line { line, why });
                }
            }
        }
        capture.calls.sort_by_key(|call| call.at);
        let (mut before, mut at) = (capture.calls.first().ok_or(BadCapture::Empty)?.at, 0);
        for call in &mut capture.calls {
            at += (call.at - before).min(LONGEST_SILENCE_MICROS);
            before = std::mem::replace(&mut call.at, at);
        }
        Ok(capture)
    }

    fn add(&mut self, value: Value, line: usize) -> Result<(), BadCapture> {
        if let Some(version) = value.get("kidoku_capture") {
            return if *version == VERSION {
                Ok(())
            } else {
                Err(BadCapture::Version(version.clone()))
            };
        }
        if let Some(dropped) = value["dropped"].as_u64() {
            self.dropped = self.dropped.saturating_add(dropped);
            return Ok(());
        }
        let bad = |why: String| BadCapture::Line { line, why };
        let call: Captured = serde_json::from_value(value).map_err(|why| bad(why.to_string()))?;
        call.check().map_err(|why| bad(why.to_owned()))?;
        self.calls.push(Captured { line, took: call.took.clamp(1, LONGEST_CALL_MICROS), ..call });
        Ok(())
    }

    pub(super) fn length(&self) -> Duration {
        Duration::from_micros(self.calls.iter().map(Captured::end).max().unwrap_or(0))
    }
}

fn is_header(line: &str) -> bool {
    opens_with(line, MARK)
}

fn opens_with(line: &str, field: &str) -> bool {
    line.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(field))
}

impl Captured {
    /// These go on the wire as they are.
    fn check(&self) -> Result<(), &'static str> {
        if !["GET", "PUT", "POST", "PATCH", "DELETE"].contains(&&*self.method) {
            return Err("`method` must be GET, PUT, POST, PATCH or DELETE");
        }
        if !self.path.starts_with("/v1/") || self.path.bytes().any(|byte| byte <= b' ') {
            return Err("`path` must start with /v1/ and be percent-encoded");
        }
        if self.parts().any(|(path, _)| path.starts_with("/v1/admin")) {
            return Err("an operator's calls are not replayed");
        }
        let is_name = |name: &str| http::HeaderName::try_from(name).is_ok();
        let is_value = |value: &str| http::HeaderValue::from_bytes(value.as_bytes()).is_ok();
        if !self.headers.iter().all(|(name, value)| is_name(name) && is_value(value)) {
            return Err("`headers` holds one that cannot be sent");
        }
        Ok(())
    }

    pub fn end(&self) -> u64 {
        self.at + self.took
    }

    pub fn is_batch(&self) -> bool {
        self.route == "/v1/batch"
    }

    /// The path and method of this call, and of each in its batch.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        let inner = self.body["requests"].as_array().filter(|_| self.is_batch());
        let inner = inner.into_iter().flatten().map(|call| {
            (call["path"].as_str().unwrap_or_default(), call["method"].as_str().unwrap_or_default())
        });
        std::iter::once((&*self.path, &*self.method)).chain(inner)
    }
}
