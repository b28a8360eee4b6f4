//! Reads settings as their types without changing what they say.
//!
//! Variables and `--set` are always text, so text has to pass for a number or a switch. `config`
//! does that, but also takes 4.6 for 5, `true` for 1 and `false` for the name of a file.

use config::{Value, ValueKind};
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

pub struct Exact(pub Value);

impl Exact {
    /// A number or a switch as it would be typed.
    fn text(self) -> Result<String, Error> {
        self.0.into_string().map_err(|_| Error::custom("expected one value, not a list or a table"))
    }
}

macro_rules! parse_as {
    ($($method:ident => $visit:ident, $expected:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            let text = self.text()?;
            let wrong = |_| Error::custom(format!("expected {}, not {text:?}", $expected));
            visitor.$visit(text.parse().map_err(wrong)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Exact {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.kind {
            ValueKind::Array(values) => {
                SeqDeserializer::new(values.into_iter().map(Self)).deserialize_any(visitor)
            }
            ValueKind::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| (key, Self(value)));
                MapDeserializer::new(entries).deserialize_any(visitor)
            }
            _ => self.0.deserialize_any(visitor).map_err(Error::custom),
        }
    }

    parse_as! {
        deserialize_u8 => visit_u64, "a whole number from 0 up";
        deserialize_u16 => visit_u64, "a whole number from 0 up";
        deserialize_u32 => visit_u64, "a whole number from 0 up";
        deserialize_u64 => visit_u64, "a whole number from 0 up";
        deserialize_i64 => visit_i64, "a whole number";
        deserialize_f64 => visit_f64, "a number";
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(Value::from(self.text()?).into_bool().map_err(Error::custom)?)
    }

    /// An integer stands for its digits.
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.kind {
            ValueKind::Boolean(_) | ValueKind::Float(_) => self.deserialize_any(visitor),
            _ => visitor.visit_string(self.text()?),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    /// serde would also take a list, as the fields in their order.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0.kind {
            ValueKind::Table(_) => self.deserialize_any(visitor),
            _ => Err(Error::custom("expected a table of settings")),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 f32 char bytes byte_buf unit unit_struct newtype_struct seq tuple tuple_struct
        map enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Exact {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
