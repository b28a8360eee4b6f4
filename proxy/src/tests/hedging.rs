//! A replica that accepts reads and never answers costs a short delay, and nothing that piles up.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use http::Method;
use kidoku_model::Code;
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};

use super::harness::default_options;
use super::harness::{call, field, proxy};
use super::shard::replicas;

const CHAT: &str = "/v1/chats/dm:a,b";
/// Asks every shard.
const BADGE: &str = "/v1/users/a/unread";

#[tokio::test(start_paused = true)]
async fn a_silent_replica_is_hedged_around_and_leaves_no_call_or_task_behind() {
    hedge_around_a_silent_replica(CHAT).await;
}

#[tokio::test(start_paused = true)]
async fn a_read_of_every_shard_is_hedged_too() {
    hedge_around_a_silent_replica(BADGE).await;
}

async fn hedge_around_a_silent_replica(path: &str) {
    let replicas = replicas(1, false);
    let proxy = proxy(&replicas, Duration::ZERO);
    sleep(Duration::from_secs(1)).await;
    let (tasks, calls) = (Handle::current().metrics().num_alive_tasks(), replicas[0].open_calls());
    replicas[0].swallows_reads.store(true, SeqCst);

    const READS: u64 = 10_000;
    for _ in 0..READS {
        let began = Instant::now();
        call(&proxy, Method::GET, path, "", &default_options(&proxy)).await.unwrap();
        assert!(began.elapsed() < Duration::from_millis(250));
        sleep(Duration::from_millis(2)).await;
    }
    assert_eq!(
        (Handle::current().metrics().num_alive_tasks(), replicas[0].open_calls()),
        (tasks, calls)
    );
    let (sent, won) = (proxy.hedger.sent.load(SeqCst), proxy.hedger.won.load(SeqCst));
    assert!(
        won > 0 && sent < READS / 100,
        "{sent} hedges: it should be avoided, not raced each time"
    );

    replicas[0].swallows_reads.store(false, SeqCst);
    sleep(Duration::from_secs(10)).await;
    let before = replicas[0].reads.load(SeqCst);
    call(&proxy, Method::GET, path, "", &default_options(&proxy)).await.unwrap();
    assert_eq!(
        replicas[0].reads.load(SeqCst),
        before + 1,
        "it is asked again once it has recovered"
    );
}

#[tokio::test(start_paused = true)]
async fn with_every_replica_silent_a_read_ends_at_its_deadline() {
    let replicas = replicas(1, false);
    let proxy = proxy(&replicas, Duration::ZERO);
    sleep(Duration::from_secs(1)).await;
    replicas.iter().for_each(|replica| replica.swallows_reads.store(true, SeqCst));

    for path in [CHAT, BADGE] {
        let options = default_options(&proxy);
        let refusal = call(&proxy, Method::GET, path, "", &options).await.err().unwrap();
        assert_eq!((refusal.code, Instant::now()), (Code::Unavailable, options.deadline));
        assert_eq!(replicas[1].open_calls() + replicas[2].open_calls(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_shard_that_its_nodes_pass_over_is_asked_by_itself() {
    let replicas = replicas(1, false);
    let proxy = proxy(&replicas, Duration::ZERO);
    let (send, options) = (format!("{CHAT}/messages"), default_options(&proxy));
    call(&proxy, Method::POST, &send, r#"{"sender":"b"}"#, &options).await.unwrap();
    replicas.iter().for_each(|replica| replica.declines_bundles.store(true, SeqCst));
    assert_eq!(field(&call(&proxy, Method::GET, BADGE, "", &options).await.unwrap(), "unread"), 1);
}
