//! Ready-to-send answers, bounded in bytes and in age. moka holds, evicts and expires them.
//!
//! A write removes nothing. An entry says which version of its shard it reflects, and the reader
//! compares that with what has changed since (`cluster/changes.rs`).
//!
//! Entries are keyed by a hash of the query alone, so a newer answer replaces the older one. With
//! the version in the key, a busy chat would fill the cache with answers that can never be served.

mod shortcuts;
mod single_flight;
#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use foldhash::fast::RandomState;
use kidoku_model::{ETag, Position, Query, Refusal};
use moka::policy::EvictionPolicy;
use tokio::time::{Instant, sleep};

use crate::cluster::Version;
use shortcuts::Shortcuts;
use single_flight::SingleFlight;

/// What an entry takes beside its answer and its names: moka's records of it, and [`Stored`].
const ENTRY_OVERHEAD: usize = 640;
/// There is one shortcut for this much of the cache's size.
const BYTES_PER_SHORTCUT: u64 = 8 << 10;
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_millis(500);
/// A thousand a second.
const RARELY_READ_PER_INTERVAL: u64 = 500;

/// A rendered answer, and the state of the shard that it reflects.
#[derive(Clone)]
pub struct Entry {
    pub body: Bytes,
    pub tag: Option<ETag>,
    pub version: Version,
    pub position: Position,
    /// It shows a cart request that is neither finished nor in doubt, which a caller may wait for.
    pub is_pending: bool,
    /// It shows a queued request. Its `ahead` changes with every other one, so it is never kept.
    pub is_queued: bool,
}

struct Stored {
    /// Queries may share a hash or a shortcut, so an entry has to say which one it answers.
    query: Query,
    entry: Entry,
    stored_at: Instant,
}

pub struct Cache {
    ttl: Duration,
    hasher: RandomState,
    entries: moka::sync::Cache<u64, Arc<Stored>, RandomState>,
    shortcuts: Shortcuts<Stored>,
    fetches: SingleFlight<(Query, Version), Entry>,
    /// The rarely read entries offered since the last housekeeping.
    rarely_read: AtomicU64,
}

impl Cache {
    pub fn new(ttl: Duration, bytes: u64) -> Self {
        let entries = moka::sync::Cache::builder()
            .max_capacity(bytes)
            .weigher(|_, stored: &Arc<Stored>| stored.weight())
            // moka's default would turn a write's reply away from a full cache, as never read.
            .eviction_policy(EvictionPolicy::lru())
            // moka panics at more than a thousand years.
            .time_to_live(ttl.min(Duration::from_secs(u32::MAX.into())))
            .build_with_hasher(RandomState::default());
        let shortcuts = Shortcuts::new((bytes / BYTES_PER_SHORTCUT) as usize);
        Self {
            ttl,
            hasher: RandomState::default(),
            entries,
            shortcuts,
            fetches: SingleFlight::new(),
            rarely_read: 0.into(),
        }
    }

    pub fn is_on(&self) -> bool {
        !self.ttl.is_zero()
    }

    /// The answer to `query`, if one is held that has not expired and `is_current`.
    pub fn get(&self, query: &Query, is_current: impl Fn(&Entry) -> bool) -> Option<Entry> {
        let is_usable = |stored: &Arc<Stored>| {
            stored.query == *query
                && is_current(&stored.entry)
                && stored.stored_at.elapsed() < self.ttl
        };
        let hash = self.hasher.hash_one(query);
        let shortcut = self.shortcuts.of(hash);
        if let Some(stored) = shortcut.follow().filter(is_usable) {
            return Some(stored.entry.clone());
        }
        let stored = self.entries.get(&hash).filter(is_usable)?;
        shortcut.point_at(&stored);
        Some(stored.entry.clone())
    }

    /// Whether to keep a message that was just sent, or a cart request that was decided at once. Few
    /// are ever read back by their id, so a flood of them would only push out what is read.
    pub fn admits_rarely_read(&self) -> bool {
        self.rarely_read.fetch_add(1, Relaxed) < RARELY_READ_PER_INTERVAL
    }

    pub fn put(&self, query: Query, entry: Entry) {
        if self.is_on() && !entry.is_queued {
            let hash = self.hasher.hash_one(&query);
            self.entries.insert(hash, Arc::new(Stored { query, entry, stored_at: Instant::now() }));
        }
    }

    /// Fetches an entry and keeps it. Misses on one query share a fetch if they require the same
    /// version, so nobody gets an answer that was asked for before a change that they must see.
    pub async fn fill(
        &self,
        query: Query,
        required: Version,
        fetch: impl Future<Output = Result<Entry, Refusal>>,
    ) -> Result<Entry, Refusal> {
        let key = (query.clone(), required);
        let fetch_and_keep = async {
            let entry = fetch.await?;
            self.put(query, entry.clone());
            Ok(entry)
        };
        self.fetches.run(key, fetch_and_keep).await
    }

    /// moka drops expired entries only in the course of other calls. This makes an idle proxy
    /// drop them too, so that text which was unsent or erased does not stay in its memory.
    pub async fn run_housekeeping(&self) {
        while self.is_on() {
            sleep(HOUSEKEEPING_INTERVAL).await;
            self.rarely_read.store(0, Relaxed);
            self.entries.run_pending_tasks();
        }
    }

    /// As of moka's last housekeeping.
    pub fn bytes(&self) -> u64 {
        self.entries.weighted_size()
    }
}

impl Stored {
    fn weight(&self) -> u32 {
        let mut names = ByteCount(0);
        self.query.hash(&mut names);
        (ENTRY_OVERHEAD + names.0 + self.entry.body.len()).try_into().unwrap_or(u32::MAX)
    }
}

/// Measures any kind of query without allocating: hashing visits every byte of its names.
struct ByteCount(usize);

impl Hasher for ByteCount {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
