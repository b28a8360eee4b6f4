//! What an order's lines cost, and whether a large drop stalls its neighbour when it opens.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::harness::Options;
use super::harness::batch::fill;
use super::harness::timing::{Stopwatch, at_most, in_turn, ratio};
use crate::Failure;
use crate::http::{Call, Connection, Target};
use crate::report::Report;

const LINES: usize = 10;
const LABELS: [&str; 2] = ["reserve and confirm, one line", "reserve and confirm, ten lines"];
/// `proxy.deadline`, by default.
const DEADLINE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Line {
    id: String,
    hold: Option<String>,
}

pub async fn run(options: &Options, report: &mut Report) -> Result<()> {
    let rig = options.dev(1, &["--shards=16"]).await?;
    sizes(options, rig.proxy(0), report).await?;
    drop(rig);
    // One shard, so that the neighbour shares a log and a leader with the drop.
    let rig = options.dev(1, &["--shards=1"]).await?;
    opening(options, rig.proxy(0), report).await
}

async fn put_item(http: &mut Connection, item: &str, terms: Value) -> Result<Value, Failure> {
    http.call(Call::put(&format!("/v1/items/{item}"), &terms.to_string())).await?.json()
}

async fn hold(http: &mut Connection, user: &str, item: &str) -> Result<String, Failure> {
    let body = json!({"user": user, "item": item}).to_string();
    let call = Call::post("/v1/cart/requests", &body).headers(&[("prefer", "wait=10")]);
    let Line { id, hold } = http.call(call).await?.json()?;
    hold.map(|_| id).ok_or_else(|| Failure::Wrong(format!("{user} got no hold of {item}")))
}

async fn hold_all(http: &mut Connection, user: &str, items: &[String]) -> Result<String> {
    let mut ids = Vec::new();
    for item in items {
        ids.push(hold(http, user, item).await?);
    }
    Ok(json!({"user": user, "requests": ids}).to_string())
}

async fn reserve_and_confirm(http: &mut Connection, name: &str, body: &str) -> Result<(), Failure> {
    let path = format!("/v1/orders/{name}");
    http.call(Call::put(&path, body)).await?.success()?;
    let order: Value = http.call(Call::post(&format!("{path}/confirm"), "")).await?.json()?;
    let is_confirmed = order["status"] == "confirmed";
    is_confirmed.then_some(()).ok_or_else(|| Failure::Wrong(format!("{name} is {order}")))
}

async fn sizes(options: &Options, target: &Target, report: &mut Report) -> Result<()> {
    let (http, mut shards) = (&mut target.connection(), HashSet::new());
    let (mut items, mut spread) = (Vec::new(), Vec::new());
    while items.len() < options.count(1_000) || spread.len() < LINES {
        let item = format!("item{}", items.len());
        put_item(http, &item, json!({"stock": 1_000_000})).await?;
        // A request's id opens with its slot, so with 16 shards its first digit is its shard.
        if spread.len() < LINES && shards.insert(hold(http, "probe", &item).await?.remove(0)) {
            spread.push(item.clone());
        }
        items.push(item);
    }
    let watch = Stopwatch::start();
    for round in 0..options.count(300).max(30) {
        for side in in_turn(round) {
            let user = format!("buyer{round}-{side}");
            let body = hold_all(http, &user, &spread[..[1, LINES][side]]).await?;
            watch.time(LABELS[side], reserve_and_confirm(http, &user, &body)).await?;
        }
    }
    watch.finish(report);
    at_most(report, "ten lines over one", ratio(report, LABELS[1], LABELS[0])?, 3.0);

    let (body, began) = (hold_all(http, "wholesaler", &items).await?, Instant::now());
    reserve_and_confirm(http, "wholesale", &body).await?;
    let name = format!("seconds to reserve and confirm {} lines", items.len());
    at_most(report, &name, began.elapsed().as_secs_f64(), DEADLINE.as_secs_f64());
    Ok(())
}

async fn opening(options: &Options, target: &Target, report: &mut Report) -> Result<()> {
    let (http, buyers) = (&mut target.connection(), options.count(100_000));
    put_item(http, "neighbour", json!({"stock": 1_000_000_000})).await?;
    let terms = json!({
        "stock": buyers / 2,
        "opens_at": "2100-01-01T00:00:00Z",
        "early": "shuffle",
        "max_queue": buyers,
        "popular": true,
    });
    put_item(http, "drop", terms).await?;
    fill("queueing", target, 0..buyers, |batch, n| {
        let body = json!({"user": format!("fan{n}"), "item": "drop", "timeout_seconds": 600});
        batch.push("POST", "/v1/cart/requests", body);
    })
    .await?;

    let (seller, mut longest) = (&mut target.connection(), Duration::ZERO);
    let opening = async {
        put_item(seller, "drop", json!({"opens_at": null})).await?;
        loop {
            let item: Value = seller.call(Call::get("/v1/items/drop").fresh()).await?.json()?;
            if item["queued"] == 0 {
                return anyhow::Ok(item);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let shopping = async {
        for n in 0_u64.. {
            let began = Instant::now();
            hold(http, &format!("shopper{n}"), "neighbour").await?;
            longest = longest.max(began.elapsed());
        }
        anyhow::Ok(())
    };
    let began = Instant::now();
    let item = tokio::select! {
        item = opening => item?,
        failed = shopping => failed.map(|()| Value::Null).context("buying the neighbour")?,
    };
    ensure!(item["held"] == buyers / 2, "{buyers} buyers left the drop as {item}");
    report
        .figure(format!("seconds to answer {buyers} early buyers"), began.elapsed().as_secs_f64());
    let name = "the longest purchase of another item meanwhile, ms";
    at_most(report, name, longest.as_secs_f64() * 1e3, 100.0);
    Ok(())
}
