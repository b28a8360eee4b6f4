//! Request bodies that come compressed.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use http::HeaderMap;
use http::header::CONTENT_ENCODING;
use kidoku_model::{Code, Refusal};

/// Whether the body is gzip. Any other encoding is refused, and so is gzip within gzip.
pub fn is_gzip(headers: &HeaderMap) -> Result<bool, Refusal> {
    let is = |coding: &[u8], name: &str| coding.eq_ignore_ascii_case(name.as_bytes());
    let lists = headers.get_all(CONTENT_ENCODING).into_iter();
    let mut codings = lists
        .flat_map(|list| list.as_bytes().split(|byte| *byte == b',').map(<[u8]>::trim_ascii))
        .filter(|coding| !coding.is_empty() && !is(coding, "identity"));
    match (codings.next(), codings.next()) {
        (None, _) => Ok(false),
        (Some(coding), None) if is(coding, "gzip") || is(coding, "x-gzip") => Ok(true),
        _ => Err(Refusal::new(
            Code::UnsupportedEncoding,
            "`Content-Encoding` must be gzip, or absent",
        )),
    }
}

/// Stops as soon as the result passes `limit` bytes.
pub fn gunzip(packed: &[u8], limit: usize) -> Result<Vec<u8>, Refusal> {
    let mut body = Vec::new();
    MultiGzDecoder::new(packed).take(limit as u64 + 1).read_to_end(&mut body).map_err(|cause| {
        Refusal::invalid(format!("the request's body is not valid gzip: {cause}"))
    })?;
    if body.len() > limit {
        let detail = format!("a request may unpack to at most {} MiB", limit >> 20);
        return Err(Refusal::new(Code::TooLarge, detail));
    }
    Ok(body)
}
