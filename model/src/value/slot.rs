//! Where things live: a name hashes (XXH3, seed 0) to a slot. `shard.rs` groups those into shards.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::name::parse_text_or_integer;
use crate::codec::{Archive, Decode, Encode};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode,
)]
pub struct Slot(pub(crate) u16);

impl Slot {
    pub const COUNT: u16 = 4096;
    /// Holds what belongs to no chat or item.
    pub const FIRST: Self = Self(0);

    pub fn numbered(number: u16) -> Option<Self> {
        (number < Self::COUNT).then_some(Self(number))
    }

    pub fn of(name: &str) -> Self {
        Self::of_bytes(name.as_bytes())
    }

    pub(crate) fn of_bytes(name: &[u8]) -> Self {
        Self((xxh3_64(name) >> 52) as u16)
    }
}

/// What a fact changed, as a shard's feed names it. Two things may share a topic: that costs a
/// cache entry or a needless wake-up, never a wrong answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct Topic(pub u64);

impl Topic {
    /// The list of blocked sources.
    pub const BLOCKS: Self = Self(1);
    /// Work that a claim could take.
    pub const WORK: Self = Self(2);
    /// The erasures that have yet to reach every shard.
    pub const ERASURES: Self = Self(3);
    /// Orders and lines that a proxy may have to see to.
    pub const ORDER_TASKS: Self = Self(4);

    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }
}

/// The id of a cart request or a conflict: its slot, so that it can be routed, then a hash of
/// what it is about, so that both datacenters derive the same one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode)]
pub struct Uid(pub(crate) u128);

impl Uid {
    pub(crate) const SLOT_SHIFT: u32 = 116;

    pub(crate) fn derive(slot: Slot, parts: &[&[u8]]) -> Self {
        let mut bytes = Vec::with_capacity(128);
        for part in parts {
            bytes.extend((part.len() as u32).to_be_bytes());
            bytes.extend_from_slice(part);
        }
        let hash = xxh3_128(&bytes) >> (u128::BITS - Self::SLOT_SHIFT);
        Self(u128::from(slot.0) << Self::SLOT_SHIFT | hash)
    }

    pub fn slot(self) -> Slot {
        Slot((self.0 >> Self::SLOT_SHIFT) as u16)
    }

    pub fn topic(self) -> Topic {
        Topic(self.0 as u64)
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl fmt::Debug for Uid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Uid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        u128::from_str_radix(text, 16)
            .ok()
            .filter(|_| text.len() == 32 && !text.starts_with('+'))
            .map(Self)
            .ok_or_else(|| "must be 32 hexadecimal digits".to_owned())
    }
}

impl Serialize for Uid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Uid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}

impl JsonSchema for Uid {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^[0-9a-f]{32}$" })
    }
}
