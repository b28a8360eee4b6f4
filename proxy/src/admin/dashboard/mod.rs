//! The page at `/`. Its files are built in and hold no data, so they need no key; all that it
//! shows comes from routes that anyone with the admin key could call.

mod manual;

use kidoku_model::{Code, Refusal};

use super::files::{self, Files, PAGE, SCRIPT, STYLE};
use crate::http::HttpReply;

const FILES: Files = &[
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
    files::find(FILES, wanted)
        .or_else(|| manual::page(wanted).map(|page| files::reply(PAGE, page.into())))
        .ok_or_else(|| Refusal::new(Code::NotFound, "the dashboard has no such file"))
}
