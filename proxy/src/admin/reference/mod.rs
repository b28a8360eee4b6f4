//! The page at `/docs`, which shows `/openapi.json`. Its files are built in, so it works with no
//! internet. They need no key; if the document does, the page asks for one. Begin with `main.js`.

use kidoku_model::{Code, Refusal};

use super::files::{self, Files, PAGE, SCRIPT, STYLE};
use crate::http::HttpReply;

const FILES: Files = &[
    ("index.html", PAGE, include_str!("index.html")),
    ("style.css", STYLE, include_str!("style.css")),
    ("main.js", SCRIPT, include_str!("main.js")),
    ("openapi.js", SCRIPT, include_str!("openapi.js")),
    ("operation.js", SCRIPT, include_str!("operation.js")),
    ("schema.js", SCRIPT, include_str!("schema.js")),
    ("example.js", SCRIPT, include_str!("example.js")),
    ("prose.js", SCRIPT, include_str!("prose.js")),
    ("search.js", SCRIPT, include_str!("search.js")),
];

pub fn file(wanted: &str) -> Result<HttpReply, Refusal> {
    files::find(FILES, wanted)
        .ok_or_else(|| Refusal::new(Code::NotFound, "the reference has no such file"))
}
