//! Throughput, latency, hot keys and bots, of the whole cluster.

use kidoku_model::{Name, Refusal, Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::action::Action;
use crate::api::input::{Call, Limit};
use crate::http::HttpReply;
use crate::observe::{Dimension, LONGEST_READING, Metric, Ranking, this_second};

const LONGEST_WINDOW: u64 = 3_600;

fn window(seconds: u64, longest: u64) -> Result<u64, Refusal> {
    match (1..=longest).contains(&seconds) {
        true => Ok(seconds),
        false => Err(Refusal::invalid(format!("`seconds` must be from 1 to {longest}"))),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrafficOptions {
    /// How far back to measure; 5 by default.
    #[schemars(range(min = 1, max = LONGEST_READING))]
    seconds: Option<u64>,
}

/// Applications' calls about chats and carts. A batch is one call.
#[derive(Serialize, JsonSchema)]
pub struct Traffic {
    /// Replies a second with a status below 400.
    served_per_second: f64,
    /// Replies a second with a 4xx status.
    refused_per_second: f64,
    /// Replies a second with a 5xx status.
    failed_per_second: f64,
    /// The median time to a reply's headers, without calls that `Prefer: wait` held back. Null if there was no other.
    p50_seconds: Option<f64>,
    /// The same, for 99 calls in 100.
    p99_seconds: Option<f64>,
    /// The share of hits, from 0 to 1, among reads that the cache could have answered. Null if there was none.
    cache_hit_rate: Option<f64>,
    /// The proxies that answered.
    proxies: Vec<String>,
    /// Those of them that were not running for the whole window, whose earlier calls are missing.
    partial: Vec<String>,
    /// The proxies that did not answer, whose calls are missing from the figures.
    silent: Vec<String>,
}

pub fn traffic(call: Call<'_, TrafficOptions>) -> Result<Action, Refusal> {
    let seconds = window(call.query.seconds.unwrap_or(5), LONGEST_READING)?;
    let census = call.services.census.clone();
    Action::run(async move {
        let counted = census.traffic(seconds).await;
        let rates = counted.sum.rates;
        let [served_per_second, refused_per_second, failed_per_second] = rates.replies();
        Ok(HttpReply::ok(&Traffic {
            served_per_second,
            refused_per_second,
            failed_per_second,
            p50_seconds: rates.latency(0.5),
            p99_seconds: rates.latency(0.99),
            cache_hit_rate: rates.hit_rate(),
            proxies: counted.sum.proxies,
            partial: counted.sum.partial,
            silent: counted.silent,
        }))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopOptions {
    /// What kind of key to rank.
    by: Dimension,
    /// All calls, or those that were turned away with 429.
    #[serde(default)]
    metric: Metric,
    /// How far back to count; 60 by default.
    #[schemars(range(min = 1, max = LONGEST_WINDOW))]
    seconds: Option<u64>,
    /// How many keys to return; 50 by default.
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Top {
    /// Busiest first.
    pub keys: Vec<TopKey>,
    /// The proxies that did not answer, whose calls are missing from the figures.
    pub silent: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TopKey {
    /// The name of the chat, item, user or source.
    pub key: String,
    /// Its calls in the window.
    pub count: u64,
    /// Every minute of the window, oldest first.
    pub minutes: Vec<Minute>,
    /// Whether a source of this name is blocked. False for chats and items.
    pub blocked: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Minute {
    /// When it began.
    pub minute: Timestamp,
    /// The key's calls in it.
    pub count: u64,
}

pub fn top(call: Call<'_, TopOptions>) -> Result<Action, Refusal> {
    let (services, TopOptions { by, metric, seconds, limit }) = (call.services.clone(), call.query);
    let seconds = window(seconds.unwrap_or(60), LONGEST_WINDOW)?;
    let may_be_blocked = matches!(by, Dimension::Source | Dimension::User);
    Action::run(async move {
        let first = this_second().saturating_sub(seconds) / 60;
        let busiest =
            services.census.busiest(Ranking { by, metric, seconds }, limit.0.into()).await;
        let keys = busiest.sum.into_iter().map(|ranked| {
            let minutes = (first..=this_second() / 60).map(|minute| Minute {
                minute: Timestamp::default() + Span::seconds(60 * minute),
                count: ranked.minutes.get(&minute).copied().unwrap_or(0),
            });
            TopKey {
                key: ranked.key.to_string(),
                count: ranked.count,
                minutes: minutes.collect(),
                blocked: may_be_blocked && services.blocks.blocked_for(&ranked.key).is_some(),
            }
        });
        Ok(HttpReply::ok(&Top { keys: keys.collect(), silent: busiest.silent }))
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Bots {
    /// Busiest first.
    pub sources: Vec<Bot>,
    /// The proxies that did not answer, whose calls are missing from the figures.
    pub silent: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Bot {
    /// What its calls send as `Kidoku-Source`, or else their user.
    pub source: Name,
    /// New cart requests in the last minute.
    pub per_minute: u64,
    /// The items that it asks for most.
    pub items: Vec<Name>,
    /// Whether its new cart requests are turned away.
    pub blocked: bool,
}

pub fn bots(call: Call<'_>) -> Result<Action, Refusal> {
    let services = call.services.clone();
    Action::run(async move {
        let bots = services.census.bots(services.bot_per_minute).await;
        let sources = bots.sum.into_iter().map(|bot| Bot {
            blocked: services.blocks.blocked_for(&bot.source).is_some(),
            source: bot.source,
            per_minute: bot.orders,
            items: bot.items,
        });
        Ok(HttpReply::ok(&Bots { sources: sources.collect(), silent: bots.silent }))
    })
}
