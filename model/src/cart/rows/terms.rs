//! What a caller sets on an item.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amount::Rate;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Table, Tables};
use crate::value::{Latest, Name, Span, Timestamp};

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
/// Popular items queue in the `hot` lane, so that their backlog delays no other item.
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

/// True, false, or `auto` to go by how many requests the item gets.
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

/// What becomes of a request that comes before its item opens.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Early {
    /// It queues in the order that it came.
    #[default]
    InOrder,
    /// It gets a random place among the early ones.
    Shuffle,
    /// 409 `not_open`.
    Refuse,
}

/// What becomes of a queued request once the stock is gone.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum WhenSoldOut {
    /// It fails when its turn comes.
    #[default]
    InTurn,
    /// It fails at once, whatever the item's `rate`.
    Fail,
    /// It keeps its place until its deadline, for stock that is released or added.
    Wait,
}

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
    pub opens_at: Option<Timestamp>,
    /// When it opens or opened. That is `opens_at`, unless a closed item was opened by moving that
    /// into the past, or clearing it: then it is the time of that call.
    pub starts_at: Timestamp,
    pub early: Early,
    pub max_queue_per_user: Option<u64>,
    pub when_sold_out: WhenSoldOut,
    pub is_deleted: bool,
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
            opens_at: None,
            starts_at: Timestamp::default(),
            early: Early::default(),
            max_queue_per_user: None,
            when_sold_out: WhenSoldOut::default(),
            is_deleted: false,
        }
    }
}

impl ItemSettings {
    /// Whether a request that came at this time has a random place.
    pub fn shuffles(&self, came_at: Timestamp) -> bool {
        self.early == Early::Shuffle && came_at < self.starts_at
    }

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
