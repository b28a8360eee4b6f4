//! A reply, before it becomes an HTTP response or a line of a batch.

use std::io;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use http::{HeaderName, HeaderValue, StatusCode};
use kidoku_model::{ETag, Position, ShardId};
use serde::Serialize;

use super::json::to_json;
use super::token::Token;

pub enum Body {
    Whole(Bytes),
    /// An error breaks the connection, so that a cut stream cannot pass for a complete one.
    Stream(BoxStream<'static, io::Result<Bytes>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheResult {
    Hit,
    Miss,
    Bypass,
}

impl CacheResult {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::Miss => "miss",
            Self::Bypass => "bypass",
        }
    }
}

pub struct HttpReply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: Body,
    /// Absent from a reply that is about no chat, item or cart.
    pub token: Token,
    pub cache: Option<CacheResult>,
    pub tag: Option<ETag>,
    /// It was held back for `Prefer: wait`, so the time that it took says nothing of Kidoku's speed.
    pub has_waited: bool,
    pub headers: Vec<(HeaderName, HeaderValue)>,
}

impl HttpReply {
    pub fn new(content_type: &'static str, body: Body) -> Self {
        Self {
            status: StatusCode::OK,
            content_type,
            body,
            token: Token::default(),
            cache: None,
            tag: None,
            has_waited: false,
            headers: Vec::new(),
        }
    }

    pub fn json(status: StatusCode, body: Bytes) -> Self {
        Self { status, ..Self::new("application/json", Body::Whole(body)) }
    }

    pub fn ok(value: &impl Serialize) -> Self {
        Self::json(StatusCode::OK, to_json(value))
    }

    pub fn empty() -> Self {
        Self::json(StatusCode::NO_CONTENT, Bytes::new())
    }

    pub fn at(mut self, shard: ShardId, position: Position) -> Self {
        self.token.add(shard, position);
        self
    }

    /// `value` is the proxy's own text, never a caller's.
    pub fn with(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }
}
