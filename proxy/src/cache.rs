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
use tokio::sync::watch;

use crate::cluster::Version;

/// moka's nodes and our `Entry`, beside the bytes.
const ENTRY_OVERHEAD: usize = 512;

#[derive(Clone)]
pub struct Entry {
    pub body: Bytes,
    pub version: Version,
    pub position: Position,
    /// A cart request that is neither finished nor in doubt, so that a caller may wait on.
    pub is_pending: bool,
}

/// A fetch under way, with the least version that its answer will have.
type Flight = (Version, watch::Receiver<Option<Entry>>);

pub struct Cache {
    entries: Option<moka::sync::Cache<Query, Entry, RandomState>>,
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
        let weigh = |query: &Query, entry: &Entry| {
            (ENTRY_OVERHEAD + query.encode().len() + entry.body.len()) as u32
        };
        // Plain LRU admits every write; TinyLFU would turn away the message that was just sent.
        let entries = || {
            let builder =
                moka::sync::Cache::builder().eviction_policy(moka::policy::EvictionPolicy::lru());
            builder
                .max_capacity(bytes)
                .weigher(weigh)
                .time_to_live(ttl)
                .build_with_hasher(RandomState::default())
        };
        Self { entries: (!ttl.is_zero()).then(entries), flights: Mutex::default() }
    }

    pub fn is_on(&self) -> bool {
        self.entries.is_some()
    }

    pub fn get(&self, query: &Query, needed: Version) -> Option<Entry> {
        self.entries.as_ref()?.get(query).filter(|entry| entry.version.satisfies(needed))
    }

    pub fn put(&self, query: Query, entry: Entry) {
        self.entries.as_ref().inspect(|entries| entries.insert(query, entry));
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
        self.entries.as_ref().map_or(0, moka::sync::Cache::weighted_size)
    }
}
