//! Ready-to-send answers, bounded in bytes and in age.
//!
//! Nothing is ever removed because of a write: an entry says which version of the shard it
//! reflects, and the reader compares that with what has [changed](crate::cluster::Changes) since.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use foldhash::fast::RandomState;
use kidoku_model::codec::Codec;
use kidoku_model::{Position, Query};
use parking_lot::Mutex;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::cluster::Version;

/// An entry's slot, its key and the record of evicted keys, beside the bytes.
const ENTRY_OVERHEAD: usize = 512;
/// The cache is split into parts that lock apart. An answer that would fill its part is not kept.
const MOST_PARTS: u64 = 64;
const LEAST_PART_BYTES: u64 = 4 << 20;
/// The share for entries that were read again. The rest holds what was just written or fetched.
const HOT_SHARE: f64 = 0.8;
/// An expired entry is never served, and is gone from memory within this time.
const SWEEP_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Entry {
    pub body: Bytes,
    pub version: Version,
    pub position: Position,
    /// A cart request that is neither finished nor in doubt, so that a caller may wait on.
    pub is_pending: bool,
}

#[derive(Clone)]
struct Kept {
    entry: Entry,
    since: Instant,
    bytes: u64,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<Query, Kept> for ByBytes {
    fn weight(&self, _: &Query, kept: &Kept) -> u64 {
        kept.bytes
    }
}

/// A fetch under way, with the least version that its answer will have.
type Flight = (Version, watch::Receiver<Option<Entry>>);

pub struct Cache {
    ttl: Duration,
    entries: Arc<quick_cache::sync::Cache<Query, Kept, ByBytes, RandomState>>,
    flights: Mutex<HashMap<Query, Arc<Flight>>>,
}

/// Takes a flight off the list, however its fetch ends.
struct Landing<'a>(&'a Cache, &'a Query, Arc<Flight>);

impl Drop for Landing<'_> {
    fn drop(&mut self) {
        let mut flights = self.0.flights.lock();
        if flights.get(self.1).is_some_and(|flight| Arc::ptr_eq(flight, &self.2)) {
            flights.remove(self.1);
        }
    }
}

impl Cache {
    pub fn new(ttl: Duration, bytes: u64) -> Self {
        let options = OptionsBuilder::new()
            .weight_capacity(bytes)
            .estimated_items_capacity(bytes as usize / (8 * ENTRY_OVERHEAD))
            .shards(1 << (bytes / LEAST_PART_BYTES).clamp(1, MOST_PARTS).ilog2())
            .hot_allocation(HOT_SHARE)
            .build()
            .expect("both capacities are set");
        let (hasher, lifecycle) = (RandomState::default(), DefaultLifecycle::default());
        let entries = quick_cache::sync::Cache::with_options(options, ByBytes, hasher, lifecycle);
        Self { ttl, entries: Arc::new(entries), flights: Mutex::default() }
    }

    pub fn is_on(&self) -> bool {
        !self.ttl.is_zero()
    }

    pub fn get(&self, query: &Query, needed: Version) -> Option<Entry> {
        let Kept { entry, since, .. } = self.entries.get(query)?;
        (entry.version.satisfies(needed) && since.elapsed() < self.ttl).then_some(entry)
    }

    pub fn put(&self, query: Query, entry: Entry) {
        if self.is_on() {
            let bytes = (ENTRY_OVERHEAD + query.encode().len() + entry.body.len()) as u64;
            self.entries.insert(query, Kept { entry, since: Instant::now(), bytes });
        }
    }

    /// Drops expired entries, so that text which was unsent or erased does not stay in memory.
    pub async fn keep_sweeping(&self) {
        while self.is_on() {
            tokio::time::sleep(SWEEP_EVERY).await;
            let (entries, ttl, now) = (self.entries.clone(), self.ttl, Instant::now());
            let sweep = move || entries.retain(|_, kept| now.duration_since(kept.since) < ttl);
            _ = tokio::task::spawn_blocking(sweep).await;
        }
    }

    /// Fetches and keeps an entry. Misses on one query share a fetch, unless it set out before a
    /// change that this reader must see.
    pub async fn fill<E>(
        &self,
        query: Query,
        needed: Version,
        fetch: impl Future<Output = Result<Entry, E>>,
    ) -> Result<Entry, E> {
        let (arrive, arrival) = watch::channel(None);
        let ours = Arc::new((needed, arrival));
        let flight = {
            let mut flights = self.flights.lock();
            let flight = flights.entry(query.clone()).or_insert_with(|| ours.clone());
            if !flight.0.satisfies(needed) {
                *flight = ours.clone();
            }
            flight.clone()
        };
        if !Arc::ptr_eq(&flight, &ours)
            && let Some(entry) = flight
                .1
                .clone()
                .wait_for(Option::is_some)
                .await
                .ok()
                .and_then(|entry| entry.clone())
        {
            return Ok(entry);
        }
        let _landing = Landing(self, &query, ours);
        let entry = fetch.await?;
        self.put(query.clone(), entry.clone());
        arrive.send_replace(Some(entry.clone()));
        Ok(entry)
    }

    pub fn bytes(&self) -> u64 {
        self.entries.weight()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TTL: Duration = Duration::from_secs(60);
    const VERSION: Version = Version { era: 0, index: 1 };

    fn query(number: u16) -> Query {
        Query::Blocks { after: None, limit: number }
    }

    fn entry() -> Entry {
        let body = Bytes::from(vec![0; 1_000]);
        Entry { body, version: VERSION, position: Position::default(), is_pending: false }
    }

    #[test]
    fn a_full_cache_keeps_to_its_budget_and_admits_the_newest() {
        let cache = Cache::new(TTL, 1 << 20);
        for number in 0..10_000 {
            cache.put(query(number), entry());
            assert!(cache.get(&query(number), VERSION).is_some());
            assert!(cache.bytes() <= 1 << 20);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_expired_entry_is_not_served_and_leaves_memory() {
        let cache = Cache::new(TTL, 1 << 20);
        cache.put(query(1), entry());
        tokio::time::advance(TTL / 2).await;
        cache.put(query(2), entry());
        let each = cache.bytes() / 2;
        tokio::time::advance(TTL / 2).await;
        assert!(cache.get(&query(1), VERSION).is_none());
        _ = tokio::time::timeout(2 * SWEEP_EVERY, cache.keep_sweeping()).await;
        assert!(cache.get(&query(2), VERSION).is_some());
        assert_eq!(cache.bytes(), each);
    }
}
