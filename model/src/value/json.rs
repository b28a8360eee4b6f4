//! A caller's JSON value, kept as the text that was sent, but for lone surrogates.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use memchr::memchr;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{Archive, Decode, Encode};

/// A message body, a `meta` or a `result`. `Debug` hides the text, so it cannot reach a log.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Json(Box<str>);

impl Json {
    pub const MAX_BYTES: usize = 64 * 1024;

    pub(crate) fn of(value: &impl Serialize) -> Option<Self> {
        serde_json::value::to_raw_value(value).ok().map(Self::from)
    }

    /// The keys and values of an object; `None` for any other value.
    pub(crate) fn fields(&self) -> Option<BTreeMap<String, Self>> {
        serde_json::from_str(&self.repaired()).ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text to give a reader. Format 1 stored lone surrogates as they came.
    pub fn repaired(&self) -> Cow<'_, str> {
        replace_lone_surrogates(&self.0)
    }

    /// Tells values apart once their text is gone. White space between tokens does not count.
    pub(crate) fn digest(value: Option<&Self>) -> u64 {
        let Some(text) = value.map(Self::repaired) else { return 0 };
        if !text.starts_with(['{', '[']) {
            return xxh3_64(text.as_bytes());
        }
        let compact: Vec<u8> = bytes_with_quoting(text.as_bytes())
            .filter(|(byte, quoted)| *quoted || !byte.is_ascii_whitespace())
            .map(|(byte, _)| byte)
            .collect();
        xxh3_64(&compact)
    }
}

/// How deeply the arrays and objects of JSON text nest, found without recursion.
pub fn nesting(text: &[u8]) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for (byte, quoted) in bytes_with_quoting(text) {
        match byte {
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// JSON text with `\ufffd` for each escape that is half of a UTF-16 pair, as when a client cuts
/// text in the middle of an emoji. Strict parsers refuse a whole document that holds one.
pub fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    const ESCAPE: usize = r"\u0000".len();
    let unit_at =
        |at: usize| u16::from_str_radix(text.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let (mut repaired, mut at) = (Cow::Borrowed(text), 0);
    while let Some(skipped) = memchr(b'\\', &text.as_bytes()[at..]) {
        at += skipped;
        at += match unit_at(at) {
            Some(0xd800..0xdc00) if matches!(unit_at(at + ESCAPE), Some(0xdc00..0xe000)) => {
                2 * ESCAPE
            }
            Some(0xd800..0xe000) => {
                repaired.to_mut().replace_range(at..at + ESCAPE, r"\ufffd");
                ESCAPE
            }
            _ if text[at..].starts_with(r"\\") => 2,
            _ => 1,
        };
    }
    repaired
}

/// Each byte, and whether it lies inside a string.
fn bytes_with_quoting(text: &[u8]) -> impl Iterator<Item = (u8, bool)> {
    let (mut quoted, mut escaped) = (false, false);
    text.iter().map(move |&byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = quoted && byte == b'\\' && !escaped;
        (byte, quoted)
    })
}

impl From<Box<RawValue>> for Json {
    fn from(raw: Box<RawValue>) -> Self {
        match replace_lone_surrogates(raw.get()) {
            Cow::Borrowed(_) => Self(raw.into()),
            Cow::Owned(repaired) => Self(repaired.into()),
        }
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<{} bytes of JSON>", self.0.len())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.repaired();
        let raw: &RawValue = serde_json::from_str(&text).map_err(ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(Self::from)
    }
}

impl JsonSchema for Json {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "Any JSON value of at most 64 KiB, returned as it was sent, but with U+FFFD for a lone surrogate." })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(text: &str) -> u64 {
        Json::digest(Some(&serde_json::from_str(text).unwrap()))
    }

    #[test]
    fn only_white_space_outside_strings_is_ignored() {
        assert_eq!(digest(r#"{"a": [1, 2]}"#), digest(r#"{"a":[1,2]}"#));
        assert_ne!(digest(r#"["a\" b"]"#), digest(r#"["a\"b"]"#));
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (sent, kept) in [
            (r#""\ud83d""#, r#""\ufffd""#),
            (
                r#"{"\uDC4B\uD83D":"\ud83d\ud83d\udc4b"}"#,
                r#"{"\ufffd\ufffd":"\ufffd\ud83d\udc4b"}"#,
            ),
            (r#""\\ud83d \\\ud83d既読\n\u00e9""#, r#""\\ud83d \\\ufffd既読\n\u00e9""#),
        ] {
            assert_eq!(serde_json::from_str::<Json>(sent).unwrap().as_str(), kept);
        }
        for broken in ["\\", r"\ud8", r"\u既読", r"\既"] {
            assert_eq!(replace_lone_surrogates(broken), broken);
        }
    }

    #[test]
    fn a_stored_lone_surrogate_is_served_repaired() {
        let stored = Json(r#"["a\ud83d"]"#.into());
        assert_eq!(serde_json::to_string(&stored).unwrap(), r#"["a\ufffd"]"#);
    }

    #[test]
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(nesting(br#"{"a\\": ["[[\"[[", {}]}"#), 3);
    }
}
