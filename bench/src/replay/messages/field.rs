//! Holds each cell to the server's limits, so a bad line is found before anything is sent.

const MAX_NAME: usize = 255;
/// 64 KiB of JSON, less a string's quotes.
const MAX_BODY: usize = 64 * 1024 - 2;

pub fn name<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    match text.len() {
        1..=MAX_NAME => Ok(text),
        length => Err(format!("the {what} has {length} bytes; a name has 1 to {MAX_NAME}")),
    }
}

pub fn user<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    if text.contains(',') {
        return Err(format!("the {what} {text:?} holds a comma, which a user's name may not"));
    }
    name(what, text)
}

pub fn body(text: &str) -> Result<&str, String> {
    let length = serde_json::Value::from(text).to_string().len() - 2;
    if length > MAX_BODY {
        return Err(format!("the body has {length} bytes; the most is {MAX_BODY}"));
    }
    Ok(text)
}

/// Never through a float: an id that a spreadsheet has rounded is no longer the id.
pub fn id(text: &str) -> Result<u64, String> {
    let id = text.strip_suffix(".0").unwrap_or(text).parse::<i64>().ok();
    id.filter(|id| *id > 0)
        .map(i64::unsigned_abs)
        .ok_or_else(|| format!("the id {text:?} is not a whole number from 1 to 2^63-1"))
}

pub fn length(text: &str) -> Result<usize, String> {
    // `1.200` is 1200 in much of the world, and `12.000` must not pass for 12.
    let grouped = text
        .rsplit_once('.')
        .is_some_and(|(_, tail)| tail.len() == 3 && tail.parse::<u16>().is_ok());
    match text.parse::<f64>() {
        Ok(length)
            if !grouped && length.fract() == 0.0 && (0.0..=MAX_BODY as f64).contains(&length) =>
        {
            Ok(length as usize)
        }
        _ => Err(format!(
            "bytes {text:?} is not a whole number from 0 to {MAX_BODY}, without separators"
        )),
    }
}
