//! Adds up what every proxy of both datacenters has counted.
//!
//! A key may be light on each proxy and heavy in all, so none decides alone what is worth
//! reporting. Each first names its candidates, and then all are asked about all of those.

mod poll;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::Name;
use kidoku_model::codec::{Archive, Decode, Encode, FromBytes, ToBytes};
use kidoku_net::{Callers, Endpoint, Purpose, Stream, serve_calls};

use super::insights::{Insights, Ranking};
use super::meter::{Meter, Rates, Reading};
use poll::Poll;

const ITEMS_PER_BOT: usize = 10;

/// Each is answered by the method of [`Insights`] or [`Meter`] that [`Census::answer`] names.
#[derive(Archive, Encode, Decode)]
enum Question {
    Traffic { seconds: u64 },
    Busiest(Ranking),
    Minutes(Ranking, Vec<Name>),
    Suspects { at_least: u64 },
    Orders(Vec<Name>),
    OrderedItems(Vec<Name>),
}

pub struct Census {
    name: String,
    insights: Arc<Insights>,
    meter: Arc<Meter>,
    /// `None` in tests.
    network: Option<(Callers, Endpoint)>,
}

/// A sum, and the proxies that did not answer and are missing from it.
pub struct Counted<T> {
    pub sum: T,
    pub silent: Vec<String>,
}

pub struct Load {
    pub rates: Rates,
    /// Those that answered.
    pub proxies: Vec<String>,
    /// Those of them that were not running for the whole window.
    pub partial: Vec<String>,
}

pub struct BusyKey {
    pub key: Name,
    pub count: u64,
    /// By minutes since the epoch.
    pub minutes: BTreeMap<u64, u64>,
}

pub struct BusySource {
    pub source: Name,
    pub orders: u64,
    /// Those that it asks for most.
    pub items: Vec<Name>,
}

impl Census {
    pub fn new(
        name: String,
        insights: Arc<Insights>,
        meter: Arc<Meter>,
        endpoint: Option<&Endpoint>,
    ) -> Self {
        let network = endpoint.map(|it| (Callers::new(it.clone(), Purpose::Census), it.clone()));
        Self { name, insights, meter, network }
    }

    pub async fn traffic(&self, seconds: u64) -> Counted<Load> {
        let mut poll = Poll::new(self);
        let readings = poll.ask::<Reading>(&Question::Traffic { seconds }).await;
        let partial = readings.iter().filter(|(_, reading)| reading.is_partial);
        poll.finish(Load {
            rates: Rates::sum(readings.values()),
            proxies: readings.keys().cloned().collect(),
            partial: partial.map(|(name, _)| name.clone()).collect(),
        })
    }

    /// Busiest first.
    pub async fn busiest(&self, ranking: Ranking, limit: usize) -> Counted<Vec<BusyKey>> {
        let mut poll = Poll::new(self);
        let candidates = poll.add_up::<Name>(&Question::Busiest(ranking)).await;
        // Twice as many, since the full counts may change the order.
        let candidates = candidates.into_iter().take(2 * limit).map(|(key, _)| key);
        let question = Question::Minutes(ranking, candidates.collect());
        let mut series = HashMap::<Name, BTreeMap<u64, u64>>::new();
        for ((key, minute), count) in poll.add_up::<(Name, u64)>(&question).await {
            series.entry(key).or_default().insert(minute, count);
        }
        let keys = series.into_iter().map(|(key, minutes)| BusyKey {
            key,
            count: minutes.values().sum(),
            minutes,
        });
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable_by(|a, b| (b.count, &a.key).cmp(&(a.count, &b.key)));
        keys.truncate(limit);
        poll.finish(keys)
    }

    /// The sources with at least `per_minute` new cart requests in the last minute, busiest first.
    pub async fn bots(&self, per_minute: u64) -> Counted<Vec<BusySource>> {
        let mut poll = Poll::new(self);
        // However a source divides its requests, some proxy takes at least an equal share.
        let at_least = per_minute.div_ceil(poll.proxies() as u64);
        let suspects = poll.add_up::<Name>(&Question::Suspects { at_least }).await;
        let mut bots = Vec::new();
        if !suspects.is_empty() {
            bots = poll.add_up::<Name>(&Question::Orders(keys(&suspects))).await;
            bots.retain(|(_, orders)| *orders >= per_minute);
        }
        let mut items = HashMap::<Name, Vec<Name>>::new();
        if !bots.is_empty() {
            let question = Question::OrderedItems(keys(&bots));
            for ((source, item), _) in poll.add_up::<(Name, Name)>(&question).await {
                items.entry(source).or_default().push(item);
            }
        }
        let bots = bots.into_iter().map(|(source, orders)| {
            let items = items.remove(&source).into_iter().flatten().take(ITEMS_PER_BOT).collect();
            BusySource { source, orders, items }
        });
        poll.finish(bots.collect())
    }

    /// Answers another proxy's questions.
    pub async fn serve(&self, stream: Stream) {
        // An empty answer says that this proxy could not give one.
        let answer = |question: bytes::Bytes| {
            let answer = Question::from_bytes(&question).map(|question| self.answer(&question));
            std::future::ready(answer.unwrap_or_default())
        };
        serve_calls(stream, answer).await;
    }

    fn answer(&self, question: &Question) -> Vec<u8> {
        let Self { insights, meter, .. } = self;
        match question {
            Question::Traffic { seconds } => meter.read(Duration::from_secs(*seconds)).to_bytes(),
            Question::Busiest(ranking) => insights.busiest(*ranking).to_bytes(),
            Question::Minutes(ranking, keys) => insights.minutes(*ranking, keys).to_bytes(),
            Question::Suspects { at_least } => insights.suspects(*at_least).to_bytes(),
            Question::Orders(sources) => insights.orders(sources).to_bytes(),
            Question::OrderedItems(sources) => insights.ordered_items(sources).to_bytes(),
        }
    }
}

fn keys<K: Clone>(counts: &[(K, u64)]) -> Vec<K> {
    counts.iter().map(|(key, _)| key.clone()).collect()
}
