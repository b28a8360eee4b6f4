//! Claims take few round trips and few calls, whatever the number of shards and of workers.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use http::Method;
use kidoku_model::{Refusal, Slot};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::cart_home::{CartHome, ROUND_TRIP};
use super::harness::{call, default_options, field, settings};
use crate::api::Services;
use crate::cart::BackendSettings;
use crate::http::RequestOptions;
use crate::proxy::Settings;

const SECOND: Duration = Duration::from_secs(1);

async fn start(shards: u16) -> (Arc<CartHome>, Arc<Services>) {
    let started = CartHome::behind(Settings { shards, ..settings(Duration::ZERO) });
    sleep(SECOND).await;
    started
}

async fn order(proxy: &Arc<Services>, item: usize) -> Value {
    let body = json!({"user": "a", "item": item.to_string()}).to_string();
    let options = default_options(proxy);
    field(&call(proxy, Method::POST, "/v1/cart/requests", &body, &options).await.unwrap(), "id")
}

async fn claim(
    proxy: &Arc<Services>,
    limit: usize,
    options: RequestOptions,
) -> Result<Vec<Value>, Refusal> {
    let body = json!({"limit": limit}).to_string();
    let reply = call(proxy, Method::POST, "/v1/cart/claims", &body, &options).await?;
    Ok(field(&reply, "requests").as_array().unwrap().iter().map(|it| it["id"].clone()).collect())
}

fn keyed(proxy: &Services, key: usize) -> RequestOptions {
    RequestOptions { key: key.to_string().parse().ok(), ..default_options(proxy) }
}

/// Workers that each wait for one request.
async fn waiting(proxy: &Arc<Services>, workers: usize) -> JoinSet<Vec<Value>> {
    let wait_until = Some(Instant::now() + 30 * SECOND);
    let worker = |_| {
        let (proxy, options) = (proxy.clone(), default_options(proxy));
        async move { claim(&proxy, 1, RequestOptions { wait_until, ..options }).await.unwrap() }
    };
    let workers = (0..workers).map(worker).collect();
    sleep(SECOND).await;
    workers
}

#[tokio::test(start_paused = true)]
async fn many_far_shards_are_asked_side_by_side_and_each_request_is_handed_out_once() {
    let (_, proxy) = start(256).await;
    let mut left =
        HashSet::<Value>::from_iter(join_all((0..45).map(|n| order(&proxy, n % 30))).await);
    for (turn, expected) in [10, 10, 10, 10, 5, 0].into_iter().enumerate() {
        let options = if turn % 2 == 0 { default_options(&proxy) } else { keyed(&proxy, turn) };
        let began = Instant::now();
        let taken = claim(&proxy, 10, options).await.unwrap();
        assert!(began.elapsed() < 4 * ROUND_TRIP, "{:?}", began.elapsed());
        assert_eq!(taken.len(), expected);
        assert!(taken.iter().all(|id| left.remove(id)));
    }
    assert_eq!(claim(&proxy, 10, keyed(&proxy, 1)).await.unwrap().len(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_shard_that_is_down_holds_up_no_other() {
    let (home, proxy) = start(4).await;
    join_all((0..40).map(|n| order(&proxy, n))).await;
    home.shards[2].is_down.store(true, SeqCst);
    sleep(SECOND).await;
    let healthy = (0..40).filter(|n| Slot::of(&n.to_string()).shard(4).number() != 2).count();
    let began = Instant::now();
    assert_eq!(claim(&proxy, 99, default_options(&proxy)).await.unwrap().len(), healthy);
    assert!(began.elapsed() < 4 * ROUND_TRIP);

    // A claim with a key waits out an election, and no longer.
    let item = (0..).find(|n| Slot::of(&n.to_string()).shard(4).number() != 2).unwrap();
    let id = order(&proxy, item).await;
    assert_eq!(claim(&proxy, 1, keyed(&proxy, 1)).await.unwrap(), [id]);
    sleep(3 * SECOND).await;
    for options in [default_options(&proxy), keyed(&proxy, 0)] {
        let began = Instant::now();
        assert!(claim(&proxy, 1, options).await.unwrap().is_empty());
        assert!(began.elapsed() < 4 * ROUND_TRIP);
    }

    let mut worker = waiting(&proxy, 1).await;
    home.shards[2].is_down.store(false, SeqCst);
    assert_eq!(worker.join_next().await.unwrap().unwrap().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_repeated_claim_waits_for_the_shard_that_left_it_unanswered() {
    let (home, proxy) = start(4).await;
    let (id, shard) = (order(&proxy, 0).await, &home.shards[Slot::of("0").shard(4).index()]);
    home.swallows_a_claim.store(true, SeqCst);
    claim(&proxy, 1, keyed(&proxy, 0)).await.unwrap_err();
    shard.is_down.store(true, SeqCst);
    sleep(10 * SECOND).await;
    let refusal = claim(&proxy, 1, keyed(&proxy, 0)).await.unwrap_err();
    assert!(refusal.detail.contains("has no leader"), "{refusal}");
    assert!(claim(&proxy, 1, keyed(&proxy, 1)).await.unwrap().is_empty());

    shard.is_down.store(false, SeqCst);
    sleep(SECOND).await;
    assert_eq!(claim(&proxy, 1, keyed(&proxy, 0)).await.unwrap(), [id]);
}

#[tokio::test(start_paused = true)]
async fn an_order_costs_one_claim_however_many_workers_wait() {
    for count in [10, 2_000] {
        let (home, proxy) = start(4).await;
        let mut workers = waiting(&proxy, count).await;
        home.claims.store(0, SeqCst);
        for item in 0..10 {
            let id = order(&proxy, item).await;
            assert_eq!(workers.join_next().await.unwrap().unwrap(), [id]);
        }
        sleep(SECOND).await;
        assert_eq!(home.claims.load(SeqCst), 10);
    }
}

#[tokio::test(start_paused = true)]
async fn a_rush_reaches_all_waiting_workers_in_few_round_trips() {
    let (_, proxy) = start(4).await;
    let (workers, began) = (waiting(&proxy, 200).await, Instant::now());
    join_all((0..200).map(|n| order(&proxy, n))).await;
    assert!(workers.join_all().await.iter().all(|taken| taken.len() == 1));
    assert!(began.elapsed() < 40 * ROUND_TRIP, "{:?}", began.elapsed());
}

#[tokio::test]
async fn the_built_in_worker_asks_again_for_a_claim_that_outlasted_its_deadline() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    let backend = BackendSettings {
        url,
        timeout: 30 * SECOND,
        headers: Default::default(),
        ca: None,
        is_idempotent: false,
    };
    let (home, proxy) = CartHome::behind(Settings {
        backend: Some(backend),
        deadline: SECOND,
        ..settings(Duration::ZERO)
    });
    home.swallows_a_claim.store(true, SeqCst);
    let patient = RequestOptions {
        deadline: Instant::now() + 60 * SECOND,
        wait_until: Some(Instant::now() + 60 * SECOND),
        ..default_options(&proxy)
    };
    let order =
        call(&proxy, Method::POST, "/v1/cart/requests", r#"{"user":"a","item":"x"}"#, &patient);
    let backend = async {
        let (mut stream, _) = timeout(60 * SECOND, listener.accept()).await.unwrap().unwrap();
        stream.read_u8().await.unwrap();
        stream.write_all(b"HTTP/1.1 204 Done\r\n\r\n").await.unwrap();
        stream
    };
    let (reply, _stream) = tokio::join!(order, backend);
    assert_eq!(field(&reply.unwrap(), "status"), "succeeded");
    assert!(!home.swallows_a_claim.load(SeqCst));
}
