//! Moments and lengths of time. The model is handed the time; it never asks for it.

use std::borrow::Cow;
use std::ops::{Add, Sub};
use std::time::Duration;

use jiff::fmt::temporal::DateTimePrinter;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::codec::{Archive, Decode, Encode};

/// Microseconds since the Unix epoch; RFC 3339 in JSON.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode,
)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub const NEVER: Self = Self(i64::MAX);

    /// The first moment that RFC 3339 can write in UTC: 0000-01-01.
    const EARLIEST: Self = Self(-62_167_219_200_000_000);

    /// Appends this moment in RFC 3339.
    pub fn write(self, text: &mut Vec<u8>) -> Result<(), jiff::Error> {
        DateTimePrinter::new().print_timestamp(&jiff::Timestamp::from_microsecond(self.0)?, text)
    }
}

/// Microseconds; seconds, with fractions, in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Archive, Encode, Decode)]
pub struct Span(pub u64);

impl Span {
    pub const ZERO: Self = Self(0);
    /// A hundred years, so that no deadline leaves the calendar.
    pub const MAX: Self = Self::seconds(100 * 365 * 86_400);

    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds * 1_000_000)
    }

    pub const fn millis(millis: u64) -> Self {
        Self(millis * 1_000)
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Self {
        u64::try_from(duration.as_micros()).map_or(Self::MAX, Self).min(Self::MAX)
    }
}

impl From<Span> for Duration {
    fn from(span: Span) -> Self {
        Self::from_micros(span.0)
    }
}

impl Add<Span> for Timestamp {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add_unsigned(span.0))
    }
}

impl Sub<Span> for Timestamp {
    type Output = Self;

    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub_unsigned(span.0))
    }
}

impl Sub for Timestamp {
    type Output = Span;

    /// Zero if `earlier` is not earlier.
    fn sub(self, earlier: Self) -> Span {
        Span(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let moment = jiff::Timestamp::from_microsecond(self.0).map_err(ser::Error::custom)?;
        serializer.collect_str(&moment)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let moment = String::deserialize(deserializer)?.parse::<jiff::Timestamp>().ok();
        moment
            .map(|moment| Self(moment.as_microsecond()))
            .filter(|time| {
                *time >= Self::EARLIEST && jiff::Timestamp::from_microsecond(time.0).is_ok()
            })
            .ok_or_else(|| {
                de::Error::custom(
                    "must be an RFC 3339 time before 9999-12-30, like 2026-01-31T09:00:00Z",
                )
            })
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_millionths(self.0, serializer)
    }
}

/// Writes a whole number without a fraction, as a caller most likely sent it.
pub(crate) fn serialize_millionths<S: Serializer>(
    n: u64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if n.is_multiple_of(1_000_000) {
        serializer.serialize_u64(n / 1_000_000)
    } else {
        serializer.serialize_f64(n as f64 / 1e6)
    }
}

/// `None` for a value of another type, so that its reader can say which numbers would do. A field
/// that is missing is still serde's own error, which names it.
#[derive(Deserialize)]
pub(crate) struct MaybeNumber(#[serde(deserialize_with = "number_or_none")] pub Option<f64>);

fn number_or_none<'de, D: Deserializer<'de>>(value: D) -> Result<Option<f64>, D::Error> {
    Ok(f64::deserialize(value).ok())
}

/// Reads a number from 0 to `most`, in millionths. One above zero stays above zero.
pub(crate) fn deserialize_millionths<'de, D: Deserializer<'de>>(
    most: u64,
    deserializer: D,
) -> Result<u64, D::Error> {
    let number = MaybeNumber::deserialize(deserializer)?.0;
    let Some(number) = number.filter(|number| (0.0..=most as f64).contains(number)) else {
        return Err(de::Error::custom(format!("must be a number from 0 to {most}")));
    };
    Ok(((number * 1e6).round() as u64).max(u64::from(number > 0.0)))
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_millionths(Self::MAX.0 / 1_000_000, deserializer).map(Self)
    }
}

impl JsonSchema for Timestamp {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

impl JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Seconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "minimum": 0, "maximum": Self::MAX.0 / 1_000_000 })
    }
}
