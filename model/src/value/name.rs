//! Names that callers choose: opaque UTF-8, compared as bytes.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use rkyv::rancor::{Fallible, Source};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;

/// The name of an item, a source or an idempotency key. `Debug` quotes and escapes it, which is
/// how a name enters a log or an error.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Serialize)]
#[serde(transparent)]
pub struct Name(CompactString);

impl Name {
    pub const MAX_BYTES: usize = 255;
    /// A direct chat's name holds two others.
    const MAX_STORED_BYTES: usize = "dm:,".len() + 2 * Self::MAX_BYTES;

    /// For text that was checked before it was stored, or is made of checked parts.
    pub(crate) fn unchecked(text: impl Into<CompactString>) -> Self {
        Self(text.into())
    }
}

/// Keys are made of names, and the tables abort at a key past 65,535 bytes. So no bytes decode to a
/// long name, whether they come from a cursor, a backup or another process.
impl<D: Fallible<Error: Source> + ?Sized> Decode<Name, D> for ArchivedName {
    fn deserialize(&self, _: &mut D) -> Result<Name, D::Error> {
        match self.0.as_str() {
            text if text.len() <= Name::MAX_STORED_BYTES => Ok(Name(text.into())),
            _ => Err(D::Error::new(Damage::Malformed("name"))),
        }
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.len() {
            1..=Self::MAX_BYTES => Ok(Self(text.into())),
            length => Err(format!("must be 1 to {} bytes long, not {length}", Self::MAX_BYTES)),
        }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}

impl JsonSchema for Name {
    fn schema_name() -> Cow<'static, str> {
        "Name".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "1 to 255 bytes of UTF-8. An integer is taken as its decimal string.",
            "type": "string", "minLength": 1, "maxLength": Self::MAX_BYTES
        })
    }
}

/// A name without a comma, so that `dm:A,B` splits in one way.
#[derive(
    Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode, Serialize, JsonSchema,
)]
#[serde(transparent)]
pub struct User(pub(crate) Name);

impl User {
    /// Stands in a row for a user who was erased. No caller can give this name.
    pub(crate) fn nobody() -> Self {
        Self(Name::unchecked(""))
    }

    /// `None` for [`Self::nobody`].
    pub(crate) fn some(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }
}

impl FromStr for User {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains(',') {
            return Err("must not hold a comma".to_owned());
        }
        text.parse().map(Self)
    }
}

impl Deref for User {
    type Target = Name;

    fn deref(&self) -> &Name {
        &self.0
    }
}

impl fmt::Debug for User {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for User {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}

/// Reads a string, or an integer as its decimal string, through the type's `FromStr`.
pub(crate) fn parse_text_or_integer<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: FromStr<Err = String>,
    D: Deserializer<'de>,
{
    struct Visitor<T>(std::marker::PhantomData<T>);

    impl<T: FromStr<Err = String>> de::Visitor<'_> for Visitor<T> {
        type Value = T;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a string or a 64-bit integer")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
            self.visit_str(itoa::Buffer::new().format(number))
        }

        fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
            self.visit_str(itoa::Buffer::new().format(number))
        }
    }

    deserializer.deserialize_any(Visitor(std::marker::PhantomData))
}
