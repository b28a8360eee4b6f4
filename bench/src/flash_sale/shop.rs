//! The seller's side: stocking items and reading their counts.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::http::{Call, Connection, Target};
use crate::workload::unique_prefix;

pub struct Shop {
    pub target: Target,
    prefix: String,
}

/// An item's counts, as the server has them.
#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct ItemCounts {
    pub available: u64,
    pub held: u64,
    pub sold: u64,
    pub oversold: u64,
    pub queued: u64,
}

impl Shop {
    pub fn new(target: Target) -> Self {
        Self { target, prefix: unique_prefix() }
    }

    /// Creates an item that only this run knows, and returns its name.
    pub async fn stock(
        &self,
        connection: &mut Connection,
        name: &str,
        settings: &Value,
    ) -> Result<String> {
        let item = format!("{}-{name}", self.prefix);
        let (path, body) = (format!("/v1/items/{item}"), settings.to_string());
        let reply = connection.call_with_retries(Call::put(&path, &body)).await?;
        reply.success().with_context(|| format!("cannot stock {item}"))?;
        Ok(item)
    }
}

impl ItemCounts {
    pub async fn of(connection: &mut Connection, item: &str) -> Result<Self> {
        let path = format!("/v1/items/{item}");
        let reply = connection.call_with_retries(Call::get(&path).fresh()).await?;
        reply.json().with_context(|| format!("cannot read the books of {item}"))
    }
}

impl std::fmt::Display for ItemCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { available, held, sold, oversold, queued } = self;
        write!(
            f,
            "{sold} sold, {held} held, {available} available, {oversold} oversold, {queued} queued"
        )
    }
}
