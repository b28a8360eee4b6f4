//! The rows of an item.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amount::Rate;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::{Home, Homes};
use crate::tables::{Blob, Table, Tables};
use crate::value::{Latest, Name, Position, Span, Stamp, User};

/// Who carries a request out.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Executor {
    /// Kidoku takes the stock itself.
    Stock,
    /// The caller's own system does, through workers.
    External,
}

/// Popular items queue apart, so that no rush on them delays the rest.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    Normal,
    Hot,
}

impl Lane {
    pub const BOTH: [Self; 2] = [Self::Normal, Self::Hot];
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(untagged, expecting = r#"must be true, false or "auto""#)]
pub enum Popularity {
    Fixed(bool),
    Found(Auto),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Auto {
    Auto,
}

/// What a caller sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct ItemSettings {
    /// All that was ever supplied, so that setting it twice is harmless.
    pub stock: u64,
    pub executor: Executor,
    pub popular: Popularity,
    pub rate: Option<Rate>,
    pub max_queue: u64,
    pub limit_per_user: Option<u64>,
    pub hold: Span,
}

impl Default for ItemSettings {
    fn default() -> Self {
        Self {
            stock: 0,
            executor: Executor::Stock,
            popular: Popularity::Found(Auto::Auto),
            rate: None,
            max_queue: 10_000,
            limit_per_user: None,
            hold: Span::seconds(3_600),
        }
    }
}

impl ItemSettings {
    pub fn lane(&self, tables: &dyn Tables, item: &Name) -> Result<Lane, Damage> {
        let is_hot = match self.popular {
            Popularity::Fixed(is_hot) => is_hot,
            Popularity::Found(_) => is_rushed(tables, item)?,
        };
        Ok(if is_hot { Lane::Hot } else { Lane::Normal })
    }
}

pub(crate) fn is_rushed(tables: &dyn Tables, item: &Name) -> Result<bool, Damage> {
    Ok(tables.load_or_default::<Latest<bool>>(&Table::Rush.about(item).done())?.value)
}

/// The later home wins, and within one home the later stamp.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Item {
    pub(crate) settings: ItemSettings,
    pub(crate) home: Home,
    pub(crate) stamp: Stamp,
    /// What the writer held, which tells whether it knew of the row that it replaces.
    pub(crate) seen: Position,
}

impl Item {
    /// By name rather than by slot, so that a list of items comes in order.
    pub(crate) fn key(item: &Name) -> Blob {
        Table::Item.key().last_name(item).done()
    }

    pub(crate) fn load(tables: &dyn Tables, item: &Name) -> Result<Option<Self>, Damage> {
        tables.load(&Self::key(item))
    }

    pub(crate) fn find(tables: &dyn Tables, item: &Name) -> Result<Self, Error> {
        let missing = || {
            Refusal::missing(
                Code::ItemNotFound,
                format!("there is no item {item:?}; a PUT creates it"),
            )
        };
        Ok(Self::load(tables, item)?.ok_or_else(missing)?)
    }

    /// The settings that an item's requests run under, whether or not it has a row.
    pub(crate) fn settings(tables: &dyn Tables, item: &Name) -> Result<ItemSettings, Damage> {
        let unknown = ItemSettings { executor: Executor::External, ..ItemSettings::default() };
        Ok(Self::load(tables, item)?.map_or(unknown, |item| item.settings))
    }

    pub(crate) fn rank(&self) -> (Home, Stamp) {
        (self.home, self.stamp)
    }
}

/// Derived from an item's requests.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Totals {
    pub held: u64,
    pub sold: u64,
    /// Waiting requests. External ones are counted by the home that took them, since a forced
    /// failover puts those of earlier homes in doubt without touching their rows.
    pub queued: Vec<(Option<Home>, u64)>,
}

impl Totals {
    pub fn key(item: &Name) -> Blob {
        Table::Totals.about(item).done()
    }

    pub fn load(tables: &dyn Tables, item: &Name) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(item))
    }

    pub fn taken(&self) -> u64 {
        self.held + self.sold
    }

    pub fn queued(&self, homes: &Homes) -> u64 {
        let current = self
            .queued
            .iter()
            .filter(|(home, _)| home.is_none_or(|home| home >= homes.last_forced));
        current.map(|(_, count)| count).sum()
    }
}

pub(crate) fn taken_row(item: &Name, user: &User) -> Blob {
    Table::Taken.about(item).last_name(user).done()
}
