//! Serves the files of a page that is built into the binary.

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};

use crate::http::{Body, HttpReply};

/// Nothing from elsewhere, nothing inline, no framing, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

pub const PAGE: &str = "text/html; charset=utf-8";
pub const SCRIPT: &str = "text/javascript; charset=utf-8";
pub const STYLE: &str = "text/css; charset=utf-8";

/// The name, media type and content of each.
pub type Files = &'static [(&'static str, &'static str, &'static str)];

pub fn find(files: Files, wanted: &str) -> Option<HttpReply> {
    let (_, media_type, content) = files.iter().find(|(name, ..)| *name == wanted)?;
    Some(reply(media_type, Bytes::from_static(content.as_bytes())))
}

pub fn reply(media_type: &'static str, content: Bytes) -> HttpReply {
    HttpReply::new(media_type, Body::Whole(content))
        .with(CONTENT_SECURITY_POLICY, POLICY)
        .with(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .with(CACHE_CONTROL, "no-cache")
}
