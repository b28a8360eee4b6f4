//! A caller's JSON value, kept as the text that was sent.

use std::borrow::Cow;
use std::fmt;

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

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Tells values apart once their text is gone. White space between tokens does not count.
    pub(crate) fn digest(value: Option<&Self>) -> u64 {
        let Some(Self(text)) = value else { return 0 };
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
        Self(raw.into())
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<{} bytes of JSON>", self.0.len())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.0).map_err(ser::Error::custom)?;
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
        json_schema!({ "description": "Any JSON value of at most 64 KiB, returned as it was sent." })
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
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(nesting(br#"{"a\\": ["[[\"[[", {}]}"#), 3);
    }
}
