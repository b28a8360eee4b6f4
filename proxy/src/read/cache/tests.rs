use std::future::{pending, ready};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use kidoku_model::{Position, Query, Refusal};
use tokio::time::{sleep, timeout};

use super::{Cache, Entry};
use crate::cluster::Version;

const TTL: Duration = Duration::from_secs(60);

fn query(number: u16) -> Query {
    Query::Blocks { after: None, limit: number }
}

fn version(index: u64) -> Version {
    Version { era: 0, index }
}

fn entry(index: u64) -> Entry {
    let body = Bytes::from(vec![0; 1_000]);
    Entry {
        body,
        version: version(index),
        position: Position::default(),
        tag: None,
        is_pending: false,
        is_queued: false,
    }
}

/// The index of the entry that a reader who requires `least` is served.
fn served(cache: &Cache, number: u16, least: u64) -> Option<u64> {
    let entry = cache.get(&query(number), |entry| entry.version.satisfies(version(least)));
    entry.map(|entry| entry.version.index)
}

#[tokio::test]
async fn a_full_cache_keeps_to_its_budget_and_holds_the_newest_and_the_busiest() {
    let cache = Cache::new(TTL, 1 << 20);
    for number in 0..3_000 {
        cache.put(query(number), entry(number.into()));
        cache.entries.run_pending_tasks();
        assert_eq!(served(&cache, number, 0), Some(number.into()));
        assert_eq!(served(&cache, 0, 0), Some(0));
        assert!(cache.bytes() <= 1 << 20);
    }
    assert_eq!(served(&cache, 1, 0), None);
}

#[tokio::test(start_paused = true)]
async fn a_shortcut_serves_nothing_outdated_or_expired() {
    let cache = Cache::new(TTL, 1 << 20);
    cache.put(query(1), entry(1));
    assert_eq!(served(&cache, 1, 1), Some(1));
    assert_eq!(served(&cache, 1, 2), None);
    cache.put(query(1), entry(2));
    assert_eq!(served(&cache, 1, 2), Some(2));
    tokio::time::advance(TTL).await;
    assert_eq!(served(&cache, 1, 2), None);
}

#[tokio::test(start_paused = true)]
async fn expired_text_leaves_the_memory_of_an_idle_proxy() {
    // moka keeps real time, while the paused clock lets housekeeping run without delay.
    let (cache, text) = (Cache::new(Duration::from_millis(20), 1 << 20), Arc::<[u8]>::from([7]));
    cache.put(query(1), Entry { body: Bytes::from_owner(text.clone()), ..entry(1) });
    served(&cache, 1, 1);
    let began = std::time::Instant::now();
    while Arc::strong_count(&text) > 1 {
        assert!(began.elapsed() < Duration::from_secs(30), "the text is still held");
        timeout(Duration::from_secs(1), cache.run_housekeeping()).await.unwrap_err();
    }
}

#[tokio::test(start_paused = true)]
async fn a_miss_shares_neither_an_older_fetch_nor_a_failure() {
    let cache = Cache::new(TTL, 1 << 20);
    let slow = async |result| {
        sleep(Duration::from_secs(1)).await;
        result
    };
    let filled = tokio::join!(
        biased;
        cache.fill(query(1), version(1), slow(Ok(entry(1)))),
        cache.fill(query(1), version(1), pending()),
        cache.fill(query(1), version(2), slow(Err(Refusal::unavailable("late")))),
        cache.fill(query(1), version(2), ready(Ok(entry(2)))),
    );
    let indexes = <[_; 4]>::from(filled).map(|entry| entry.ok().map(|entry| entry.version.index));
    assert_eq!(indexes, [Some(1), Some(1), None, Some(2)]);
}

#[tokio::test]
async fn a_miss_outlasts_any_number_of_callers_that_hang_up() {
    let cache = Cache::new(TTL, 1 << 20);
    let mut patient = cache.fill(query(1), version(1), ready(Ok(entry(1)))).boxed();
    for _ in 0..1_000 {
        let mut hangs_up = cache.fill(query(1), version(1), pending()).boxed();
        assert!((&mut hangs_up).now_or_never().is_none());
        if let Poll::Ready(filled) = std::future::poll_fn(|cx| patient.poll_unpin(cx).into()).await
        {
            return assert!(filled.is_ok());
        }
    }
    panic!("it never fetched for itself");
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_sends_is_admitted_only_up_to_a_rate() {
    let cache = Cache::new(Duration::from_secs(60), 1 << 20);
    let admitted = || (0..2_000).filter(|_| cache.admits_rarely_read()).count();
    assert_eq!([admitted(), admitted()], [500, 0]);
    timeout(Duration::from_millis(600), cache.run_housekeeping()).await.unwrap_err();
    assert_eq!(admitted(), 500);
}
