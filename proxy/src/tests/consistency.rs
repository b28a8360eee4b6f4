//! No read is older than its level or its token allows, however fills, writes and feeds race.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use http::Method;
use kidoku_model::{ByOrigin, Stamp};
use tokio::time::{Instant, sleep};

use super::harness::default_options;
use super::harness::{call, field, proxy};
use super::shard::replicas;
use crate::api::Services;
use crate::http::{CacheResult, Consistency, RequestOptions, Token};

const CHAT: &str = "/v1/chats/dm:a,b";
/// A hit rests on a feed that spoke within a second, plus the longest trip of its reply.
const STALEST_HIT: Duration = Duration::from_millis(1_100);

/// An acknowledged send, which made the chat hold at least `count` messages.
struct Sent {
    proxy: usize,
    at: Instant,
    count: u64,
    token: Token,
}

async fn count(proxy: &Arc<Services>, options: &RequestOptions) -> Option<(u64, CacheResult)> {
    let served = call(proxy, Method::GET, CHAT, "", options).await.ok()?;
    Some((field(&served, "message_count").as_u64().unwrap(), served.cache.unwrap()))
}

/// The same from a page, which even a fresh read may take from the cache.
async fn listed(proxy: &Arc<Services>, options: &RequestOptions) -> Option<(u64, CacheResult)> {
    let served = call(proxy, Method::GET, &format!("{CHAT}/messages"), "", options).await.ok()?;
    Some((field(&served, "messages").as_array().unwrap().len() as u64, served.cache.unwrap()))
}

/// Returns how many reads were hits.
async fn race(seed: u64) -> usize {
    fastrand::seed(seed);
    // The shorter of these expires entries in the middle of the race.
    let ttl = [Duration::from_secs(60), Duration::from_millis(30)][seed as usize % 2];
    let replicas = replicas(seed, true);
    let (proxies, sent) =
        ([proxy(&replicas, ttl), proxy(&replicas, ttl)], RefCell::new(Vec::<Sent>::new()));
    let write = async {
        for count in 1..=30 {
            let proxy = fastrand::usize(..2);
            let options = RequestOptions {
                deadline: Instant::now() + Duration::from_secs(600),
                ..default_options(&proxies[proxy])
            };
            let served = call(
                &proxies[proxy],
                Method::POST,
                &format!("{CHAT}/messages"),
                r#"{"sender":"a"}"#,
                &options,
            )
            .await;
            sent.borrow_mut().push(Sent {
                proxy,
                at: Instant::now(),
                count,
                token: served.unwrap().token,
            });
            sleep(Duration::from_millis(fastrand::u64(..150))).await;
        }
    };
    let read = async |which: usize| {
        let mut hits = 0;
        while sent.borrow().len() < 30 {
            sleep(Duration::from_millis(fastrand::u64(1..40))).await;
            let newest = |seen: &dyn Fn(&Sent) -> bool| {
                sent.borrow().iter().rfind(|sent| seen(sent)).map_or(0, |sent| sent.count)
            };
            let (mut options, long_ago) =
                (default_options(&proxies[which]), newest(&|sent| sent.at.elapsed() > STALEST_HIT));
            let least = match fastrand::u8(..4) {
                0 => {
                    options.consistency = Consistency::Fresh;
                    newest(&|_| true)
                }
                1 => {
                    options.token =
                        sent.borrow().last().map(|sent| sent.token.clone()).unwrap_or_default();
                    newest(&|_| true)
                }
                _ => newest(&|sent| sent.proxy == which),
            };
            let read = match fastrand::bool() {
                true => count(&proxies[which], &options).await,
                false => listed(&proxies[which], &options).await,
            };
            let Some((seen, result)) = read else { continue };
            let least = if result == CacheResult::Hit { least.max(long_ago) } else { least };
            assert!(
                seen >= least,
                "seed {seed}: a {result:?} on {options:?} saw {seen} of {least}"
            );
            hits += usize::from(result == CacheResult::Hit);
        }
        hits
    };
    tokio::join!(write, join_all([0, 0, 0, 1, 1, 1].map(read))).1.into_iter().sum()
}

#[test]
fn no_read_is_older_than_its_level_or_token_allows() {
    let runtime = || {
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
    };
    let hits: usize = (0..24).map(|seed| runtime().block_on(race(seed))).sum();
    assert!(hits > 500, "only {hits} hits, which would not test the cache");
}

#[tokio::test(start_paused = true)]
async fn a_fresh_page_is_read_again_only_once_its_chat_has_changed() {
    let replicas = replicas(1, false);
    let [writer, reader] = [(); 2].map(|()| proxy(&replicas, Duration::from_secs(60)));
    let fresh = || RequestOptions { consistency: Consistency::Fresh, ..default_options(&reader) };
    for sent in 1..=2 {
        let (path, options) = (format!("{CHAT}/messages"), default_options(&writer));
        call(&writer, Method::POST, &path, r#"{"sender":"a"}"#, &options).await.unwrap();
        assert_eq!(listed(&reader, &fresh()).await, Some((sent, CacheResult::Bypass)));
        sleep(Duration::from_millis(500)).await;
        listed(&reader, &fresh()).await;
        let reads = replicas[0].reads.load(SeqCst);
        assert_eq!(listed(&reader, &fresh()).await, Some((sent, CacheResult::Bypass)));
        assert_eq!(replicas[0].reads.load(SeqCst), reads);
    }
}

#[tokio::test(start_paused = true)]
async fn without_a_feed_no_follower_takes_a_read_back_in_time() {
    // The newer answer comes while the feed is silent, or after it has been given up.
    for silence in [Duration::from_millis(500), Duration::from_secs(3)] {
        let replicas = replicas(1, false);
        let [writer, reader] = [(); 2].map(|()| proxy(&replicas, Duration::ZERO));
        let send = async || {
            let (path, options) = (format!("{CHAT}/messages"), default_options(&writer));
            call(&writer, Method::POST, &path, r#"{"sender":"a"}"#, &options).await.unwrap().token
        };
        send().await;
        sleep(Duration::from_secs(1)).await;
        replicas[0].swallows_feeds.store(true, SeqCst);
        sleep(Duration::from_millis(400)).await;
        let token = send().await;
        sleep(silence.saturating_sub(Duration::from_millis(400))).await;
        let with_token = RequestOptions { token, ..default_options(&reader) };
        assert_eq!(count(&reader, &with_token).await.unwrap().0, 2);

        replicas[0].swallows_reads.store(true, SeqCst);
        sleep(Duration::from_secs(2)).await;
        assert_eq!(count(&reader, &default_options(&reader)).await.unwrap().0, 2);
    }
}

#[tokio::test(start_paused = true)]
async fn misses_on_one_key_share_a_fetch() {
    let replicas = replicas(1, true);
    let proxy = proxy(&replicas, Duration::from_secs(60));
    while count(&proxy, &default_options(&proxy)).await.unwrap().1 != CacheResult::Hit {}
    call(
        &proxy,
        Method::POST,
        &format!("{CHAT}/messages"),
        r#"{"sender":"a"}"#,
        &default_options(&proxy),
    )
    .await
    .unwrap();

    let reads = || replicas.iter().map(|replica| replica.reads.load(SeqCst)).sum::<u64>();
    let (before, options) = (reads(), default_options(&proxy));
    let counts = join_all((0..100).map(|_| count(&proxy, &options))).await;
    assert!(counts.iter().all(|count| count.unwrap().0 == 1));
    assert!(reads() - before <= 3, "one fetch and its hedges, not {}", reads() - before);
}

#[tokio::test(start_paused = true)]
async fn a_token_that_has_shed_a_write_is_not_answered_by_a_follower_that_lacks_it() {
    for (path, counted) in [(CHAT, "message_count"), ("/v1/users/b/unread", "unread")] {
        let replicas = replicas(1, false);
        let [writer, reader] = [(); 2].map(|()| proxy(&replicas, Duration::from_secs(60)));
        sleep(Duration::from_secs(1)).await;
        replicas[0].swallows_feeds.store(true, SeqCst);
        sleep(Duration::from_millis(400)).await;
        let (send, options) = (format!("{CHAT}/messages"), default_options(&writer));
        let sent = call(&writer, Method::POST, &send, r#"{"sender":"a"}"#, &options).await;
        let mut token = sent.unwrap().token;
        sleep(Duration::from_secs(10)).await;
        token.shed(|_| ByOrigin([Stamp::MAX; 2]));

        let read = async |token: &Token| {
            let options = RequestOptions { token: token.clone(), ..default_options(&reader) };
            let reply = call(&reader, Method::GET, path, "", &options).await;
            reply.ok().and_then(|reply| field(&reply, counted).as_u64())
        };
        assert_eq!(read(&Token::default()).await, Some(0), "the followers lag");
        assert_eq!(read(&token).await, None);
        replicas[0].swallows_feeds.store(false, SeqCst);
        assert_eq!(read(&token).await, Some(1));
    }
}
