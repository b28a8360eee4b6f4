//! Who and what is busiest. Calls are counted before the cache, so that hits count too.

mod sketch;
mod subjects;

use std::collections::{BTreeMap, HashMap};

use http::StatusCode;
use kidoku_model::codec::{Archive, Decode, Encode};
use kidoku_model::{Code, Name, Refusal};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::HttpReply;
use sketch::Sketch;

pub use subjects::Subjects;

/// The most keys that one proxy reports for one query.
const REPORTED: usize = 2_000;

#[derive(Clone, Copy, Archive, Encode, Decode, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Chat,
    Item,
    User,
    Source,
}

#[derive(Clone, Copy, Default, Archive, Encode, Decode, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Requests,
    Throttled,
}

#[derive(Clone, Copy, Archive, Encode, Decode)]
pub enum InsightQuery {
    /// The busiest keys of the last so many seconds.
    Top(Dimension, Metric, u64),
    /// New cart requests in the last minute, by source.
    Orders,
    /// The same, by source and item.
    OrderedItems,
}

/// A key, the item if the query pairs it with one, and its count in each minute since the epoch.
pub type KeyCounts = ((Name, Option<Name>), Vec<(u64, u64)>);

#[derive(Default)]
pub struct Insights {
    /// By metric, then by dimension.
    top: [[Mutex<Sketch<Name>>; 4]; 2],
    orders: Mutex<Sketch<Name>>,
    ordered_items: Mutex<Sketch<(Name, Name)>>,
}

pub fn this_second() -> u64 {
    (kidoku_net::clock::micros() / 1_000_000) as u64
}

impl Insights {
    pub fn count_request(&self, subjects: &Subjects) {
        self.count(Metric::Requests, subjects);
    }

    pub fn count_reply(&self, subjects: Subjects, reply: &Result<HttpReply, Refusal>) {
        let is_throttled = reply.as_ref().is_err_and(|refusal| refusal.code == Code::Throttled);
        if is_throttled {
            self.count(Metric::Throttled, &subjects);
        }
        // A repeat under a key is a retry, not a new attempt; one that is turned away is.
        if let [_, Some(item), _, Some(source)] = subjects.names
            && subjects.is_order
            && (is_throttled
                || reply.as_ref().is_ok_and(|reply| reply.status == StatusCode::CREATED))
        {
            let second = this_second();
            self.orders.lock().add(&source, second);
            self.ordered_items.lock().add(&(source, item), second);
        }
    }

    fn count(&self, metric: Metric, subjects: &Subjects) {
        let second = this_second();
        for (sketch, name) in self.top[metric as usize].iter().zip(&subjects.names) {
            if let Some(name) = name {
                sketch.lock().add(name, second);
            }
        }
    }

    pub fn counted(&self, query: InsightQuery) -> Vec<KeyCounts> {
        let alone = |sketch: &Mutex<Sketch<Name>>, seconds| -> Vec<_> {
            sketch
                .lock()
                .last(seconds, this_second())
                .into_iter()
                .map(|(key, series)| ((key, None), series))
                .collect()
        };
        let found = match query {
            InsightQuery::Top(by, metric, seconds) => {
                alone(&self.top[metric as usize][by as usize], seconds)
            }
            InsightQuery::Orders => alone(&self.orders, 60),
            InsightQuery::OrderedItems => {
                let pairs = self.ordered_items.lock().last(60, this_second()).into_iter();
                pairs.map(|((source, item), series)| ((source, Some(item)), series)).collect()
            }
        };
        let ranked = ranked(found.into_iter()).into_iter().take(REPORTED);
        ranked.map(|ranked| (ranked.key, ranked.minutes.into_iter().collect())).collect()
    }
}

pub struct Ranked {
    pub key: (Name, Option<Name>),
    pub count: u64,
    pub minutes: BTreeMap<u64, u64>,
}

fn ranked(series: impl Iterator<Item = ((Name, Option<Name>), BTreeMap<u64, u64>)>) -> Vec<Ranked> {
    let mut ranked: Vec<_> = series
        .map(|(key, minutes)| Ranked { key, count: minutes.values().sum(), minutes })
        .collect();
    ranked.sort_unstable_by(|a, b| (b.count, &a.key).cmp(&(a.count, &b.key)));
    ranked
}

/// Adds up what several proxies have counted, busiest first.
pub fn sum_counts(counts: impl Iterator<Item = KeyCounts>) -> Vec<Ranked> {
    let mut series = HashMap::<_, BTreeMap<u64, u64>>::new();
    for (key, minutes) in counts {
        let sum = series.entry(key).or_default();
        for (minute, count) in minutes {
            *sum.entry(minute).or_default() += count;
        }
    }
    ranked(series.into_iter())
}
