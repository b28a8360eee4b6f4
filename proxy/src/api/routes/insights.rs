//! Hot keys and bots.

use kidoku_model::{Name, Refusal, Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::action::Action;
use crate::api::input::{Call, Limit};
use crate::http::HttpReply;
use crate::observe::{Dimension, InsightQuery, Metric, this_second};

const LONGEST_WINDOW: u64 = 3_600;
const ITEMS_PER_BOT: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopOptions {
    by: Dimension,
    #[serde(default)]
    metric: Metric,
    /// How far back to count; 60 by default.
    #[schemars(range(min = 1, max = LONGEST_WINDOW))]
    seconds: Option<u64>,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Top {
    /// Busiest first.
    pub keys: Vec<TopKey>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TopKey {
    pub key: String,
    pub count: u64,
    /// Every minute of the window, oldest first.
    pub minutes: Vec<Minute>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Minute {
    pub minute: Timestamp,
    pub count: u64,
}

pub fn top(call: Call<'_, TopOptions>) -> Result<Action, Refusal> {
    let (services, TopOptions { by, metric, seconds, limit }) = (call.services.clone(), call.query);
    let seconds = seconds.unwrap_or(60);
    if !(1..=LONGEST_WINDOW).contains(&seconds) {
        return Err(Refusal::invalid(format!("`seconds` must be from 1 to {LONGEST_WINDOW}")));
    }
    Action::run(async move {
        let first = this_second().saturating_sub(seconds) / 60;
        let busiest = services.siblings.busiest(InsightQuery::Top(by, metric, seconds)).await;
        let keys = busiest.into_iter().take(limit.0.into()).map(|ranked| {
            let minutes = (first..=this_second() / 60).map(|minute| Minute {
                minute: Timestamp::default() + Span::seconds(60 * minute),
                count: ranked.minutes.get(&minute).copied().unwrap_or(0),
            });
            TopKey {
                key: ranked.key.0.to_string(),
                count: ranked.count,
                minutes: minutes.collect(),
            }
        });
        Ok(HttpReply::ok(&Top { keys: keys.collect() }))
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Bots {
    /// Busiest first.
    pub sources: Vec<Bot>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Bot {
    pub source: Name,
    /// New cart requests in the last minute.
    pub per_minute: u64,
    /// The items that it asks for most.
    pub items: Vec<Name>,
    pub blocked: bool,
}

pub fn bots(call: Call<'_>) -> Result<Action, Refusal> {
    let services = call.services.clone();
    Action::run(async move {
        let (sources, pairs) = tokio::join!(
            services.siblings.busiest(InsightQuery::Orders),
            services.siblings.busiest(InsightQuery::OrderedItems)
        );
        let bots = sources
            .into_iter()
            .take_while(|source| source.count >= services.bot_per_minute)
            .map(|ranked| {
                let source = ranked.key.0;
                let items = pairs
                    .iter()
                    .filter(|pair| pair.key.0 == source)
                    .filter_map(|pair| pair.key.1.clone());
                Bot {
                    items: items.take(ITEMS_PER_BOT).collect(),
                    per_minute: ranked.count,
                    blocked: services.blocks.blocked_for(&source).is_some(),
                    source,
                }
            });
        Ok(HttpReply::ok(&Bots { sources: bots.collect() }))
    })
}
