//! The page at `/`. Its files are built in and hold no data, so they need no key; all that it
//! shows comes from routes that anyone with the admin key could call.

mod manual;

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use kidoku_model::{Code, Refusal};

use crate::http::{Body, HttpReply};

/// Nothing from elsewhere, nothing inline, no framing, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const PAGE: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// The name, media type and content of each.
const FILES: &[(&str, &str, &str)] = &[
    ("index.html", PAGE, include_str!("index.html")),
    ("icon.svg", "image/svg+xml", include_str!("icon.svg")),
    ("base.css", STYLE, include_str!("base.css")),
    ("manual.css", STYLE, include_str!("manual.css")),
    ("panels.css", STYLE, include_str!("panels.css")),
    ("review.css", STYLE, include_str!("review.css")),
    ("api.js", SCRIPT, include_str!("api.js")),
    ("cluster.js", SCRIPT, include_str!("cluster.js")),
    ("conflict-message.js", SCRIPT, include_str!("conflict-message.js")),
    ("conflict-order.js", SCRIPT, include_str!("conflict-order.js")),
    ("conflict-request.js", SCRIPT, include_str!("conflict-request.js")),
    ("conflict-stock.js", SCRIPT, include_str!("conflict-stock.js")),
    ("conflicts.js", SCRIPT, include_str!("conflicts.js")),
    ("dom.js", SCRIPT, include_str!("dom.js")),
    ("doubts.js", SCRIPT, include_str!("doubts.js")),
    ("drill.js", SCRIPT, include_str!("drill.js")),
    ("format.js", SCRIPT, include_str!("format.js")),
    ("insights.js", SCRIPT, include_str!("insights.js")),
    ("items.js", SCRIPT, include_str!("items.js")),
    ("json.js", SCRIPT, include_str!("json.js")),
    ("main.js", SCRIPT, include_str!("main.js")),
    ("plot.js", SCRIPT, include_str!("plot.js")),
    ("redraw.js", SCRIPT, include_str!("redraw.js")),
    ("review.js", SCRIPT, include_str!("review.js")),
    ("runbooks.js", SCRIPT, include_str!("runbooks.js")),
    ("safeguards.js", SCRIPT, include_str!("safeguards.js")),
    ("sides.js", SCRIPT, include_str!("sides.js")),
    ("status.js", SCRIPT, include_str!("status.js")),
    ("take-back.js", SCRIPT, include_str!("take-back.js")),
    ("traffic.js", SCRIPT, include_str!("traffic.js")),
    ("warnings.js", SCRIPT, include_str!("warnings.js")),
    ("worklist.js", SCRIPT, include_str!("worklist.js")),
];

pub fn file(wanted: &str) -> Result<HttpReply, Refusal> {
    let listed = FILES.iter().find(|(name, ..)| *name == wanted);
    let (media_type, content) = listed
        .map(|&(_, media_type, content)| (media_type, Bytes::from_static(content.as_bytes())))
        .or_else(|| manual::page(wanted).map(|page| (PAGE, Bytes::from(page))))
        .ok_or_else(|| Refusal::new(Code::NotFound, "the dashboard has no such file"))?;
    let reply = HttpReply::new(media_type, Body::Whole(content))
        .with(CONTENT_SECURITY_POLICY, POLICY)
        .with(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .with(CACHE_CONTROL, "no-cache");
    Ok(reply)
}
