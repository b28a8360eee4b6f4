//! Numbers that a caller gives, bounded so that no sum of them wraps or loses a unit in JSON.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::codec::{Archive, Decode, Encode};
use crate::value::{MaybeNumber, Span, deserialize_millionths, serialize_millionths};

/// A whole number of things, from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Units(pub u64);

impl Units {
    pub const MAX: u64 = 1_000_000_000_000_000;
}

/// A whole number of things, added or taken away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delta(pub i64);

/// `3.0` is as whole as `3`, and every number in range is exact as a float.
fn whole<'de, D: Deserializer<'de>>(least: f64, deserializer: D) -> Result<i64, D::Error> {
    match MaybeNumber::deserialize(deserializer)?.0 {
        Some(number) if number.fract() == 0.0 && (least..=Units::MAX as f64).contains(&number) => {
            Ok(number as i64)
        }
        _ => {
            Err(D::Error::custom(format!("must be a whole number from {least} to {}", Units::MAX)))
        }
    }
}

impl<'de> Deserialize<'de> for Units {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(0.0, deserializer).map(|number| Self(number as u64))
    }
}

impl<'de> Deserialize<'de> for Delta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(-(Units::MAX as f64), deserializer).map(Self)
    }
}

/// Starts a second, in millionths. Zero is a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Rate(pub u64);

impl Rate {
    const MAX: u64 = 1_000_000;

    /// The time between two starts; `None` if there are none.
    pub(crate) fn interval(self) -> Option<Span> {
        1_000_000_000_000_u64.checked_div(self.0).map(Span)
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_millionths(self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for Rate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_millionths(Self::MAX, deserializer).map(Self)
    }
}

macro_rules! bounded_schema {
    ($name:ident, $kind:literal, $least:expr, $most:expr) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": $kind, "minimum": $least, "maximum": $most })
            }
        }
    };
}

bounded_schema!(Units, "integer", 0, Units::MAX);
bounded_schema!(Delta, "integer", -(Units::MAX as i64), Units::MAX);
bounded_schema!(Rate, "number", 0, Rate::MAX);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_number_is_named() {
        fn why<T: serde::de::DeserializeOwned>() -> String {
            #[derive(Deserialize)]
            struct Body<T> {
                quantity: T,
            }
            let read = serde_json::from_str::<Body<T>>("{}").map(|body| body.quantity);
            read.err().unwrap().to_string()
        }
        for why in [why::<Units>(), why::<Delta>(), why::<Rate>(), why::<Span>()] {
            assert!(why.starts_with("missing field `quantity`"), "{why}");
        }
    }

    #[test]
    fn what_is_no_number_is_told_which_numbers_would_do() {
        fn why<T: serde::de::DeserializeOwned>(text: &str) -> String {
            serde_json::from_str::<T>(text).err().unwrap().to_string()
        }
        for text in ["null", r#""3""#, "true", "[1]", "1e999", "-1e16"] {
            assert!(why::<Units>(text).starts_with("must be a whole number from 0 to 1000"));
            assert!(why::<Delta>(text).starts_with("must be a whole number from -1000"));
            assert!(why::<Rate>(text).starts_with("must be a number from 0 to 1000000"));
            assert!(why::<Span>(text).starts_with("must be a number from 0 to "));
        }
    }
}
