//! Who and what is busiest. Calls are counted before the cache, so that hits count too.
//!
//! These are one proxy's counts; [`Census`](super::Census) adds up those of all.

mod last_minute;
mod sketch;
mod subjects;

use foldhash::{HashMap, HashSet};
use http::StatusCode;
use kidoku_model::codec::{Archive, Decode, Encode};
use kidoku_model::{Code, Name, Refusal};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::HttpReply;
use last_minute::LastMinute;
use sketch::{Counts, Sketch, heaviest};

pub use subjects::Subjects;

/// The most keys that one proxy puts forward for the others to be asked about.
const CANDIDATES: usize = 4_096;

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
pub struct Ranking {
    pub by: Dimension,
    pub metric: Metric,
    /// How far back to count.
    pub seconds: u64,
}

#[derive(Default)]
pub struct Insights {
    /// By metric, then by dimension.
    top: [[Mutex<Sketch<Name>>; 4]; 2],
    orders: Mutex<LastMinute>,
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

    fn buckets(&self, Ranking { by, metric, seconds }: Ranking) -> Vec<Counts<Name>> {
        self.top[metric as usize][by as usize].lock().last(seconds, this_second())
    }

    /// The heaviest keys with their counts, in no order.
    pub fn busiest(&self, ranking: Ranking) -> Vec<(Name, u64)> {
        let (buckets, mut totals) = (self.buckets(ranking), HashMap::<&Name, u64>::default());
        for (key, count) in buckets.iter().flat_map(|(_, counts)| counts.iter()) {
            *totals.entry(key).or_default() += count;
        }
        let busiest = heaviest(totals.into_iter().collect(), CANDIDATES);
        busiest.into_iter().map(|(key, count)| (key.clone(), count)).collect()
    }

    /// The counts of these keys, by minutes since the epoch. A key's minute may come more than once.
    pub fn minutes(&self, ranking: Ranking, keys: &[Name]) -> Vec<((Name, u64), u64)> {
        let (buckets, keys) = (self.buckets(ranking), HashSet::from_iter(keys));
        let minutes = buckets.iter().flat_map(|(start, counts)| {
            let wanted = counts.iter().filter(|(key, _)| keys.contains(key));
            wanted.map(move |(key, count)| ((key.clone(), start / 60), *count))
        });
        minutes.collect()
    }

    /// The sources with so many new cart requests in the last minute, and their counts.
    pub fn suspects(&self, at_least: u64) -> Vec<(Name, u64)> {
        let suspects = self.orders.lock().find(this_second(), |_, count| count >= at_least);
        heaviest(suspects, CANDIDATES)
    }

    /// How many new cart requests each of these sources has made in the last minute.
    pub fn orders(&self, sources: &[Name]) -> Vec<(Name, u64)> {
        let sources = HashSet::from_iter(sources);
        self.orders.lock().find(this_second(), |source, _| sources.contains(source))
    }

    /// The same, by source and item. A pair may come more than once.
    pub fn ordered_items(&self, sources: &[Name]) -> Vec<((Name, Name), u64)> {
        let sources = HashSet::from_iter(sources);
        let buckets = self.ordered_items.lock().last(60, this_second());
        let pairs = buckets.iter().flat_map(|(_, counts)| counts.iter());
        pairs.filter(|((source, _), _)| sources.contains(source)).cloned().collect()
    }
}
