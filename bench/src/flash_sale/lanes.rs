//! The normal lane on a quiet system, and then beside a throttled item whose queue stays full.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Options;
use super::buyer::{Demand, QUEUE_TIMEOUT};
use super::shop::{ItemCounts, Shop};
use super::shoppers::Shoppers;
use crate::http::Connection;
use crate::load::{self, Pace, Plan, Until};
use crate::report::{Measurement, Report, grouped};
use crate::workload::STOCK;

/// A queue that has not moved for this long never will.
const STUCK_AFTER: Duration = Duration::from_secs(10);

pub async fn run(
    shop: &Shop,
    shoppers: &mut Shoppers,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let crowded_warm_up = options.warm_up + time_to_fill(options)?;
    let (offered, item_rate, max_queue) = (options.offered, options.item_rate, options.max_queue);
    report.setting(
        "throttled item",
        format!("{offered}/s offered, {item_rate}/s started, {max_queue} queued"),
    );
    report.setting("duration", humantime::format_duration(options.duration));

    let until = Until::Elapsed(options.duration);
    let quiet = shoppers.shop("quiet", options.warm_up, until.clone()).await?;

    let mut seller = shop.target.connection();
    let settings =
        json!({"stock": STOCK, "popular": true, "rate": item_rate, "max_queue": max_queue});
    let began = Instant::now();
    let item = shop.stock(&mut seller, "throttled", &settings).await?;
    let demand = Demand {
        items: vec![item.clone()],
        lane: "hot",
        label: "hot lane",
        waits: false,
        duplicates: options.duplicates,
    };
    let plan = Plan { pace: Pace::Fixed(offered), warm_up: crowded_warm_up, until: until.clone() };
    let ((crowd, hot), crowded) = tokio::try_join!(
        load::run("crowded", plan, demand.buyers(&shop.target, options.connections)),
        shoppers.shop("", crowded_warm_up, until),
    )?;
    let started = ItemCounts::of(&mut seller, &item).await?.held as f64;
    let seconds = began.elapsed().as_secs_f64();

    check_pressure(&hot, offered, report);
    // A rate limiter may let a second's worth through at once.
    let within_rate = started <= item_rate as f64 * (seconds + 1.0);
    report.check(
        "the throttled item kept to its rate",
        within_rate,
        format!("{:.0}/s started", started / seconds),
    );
    check_slowdown(&quiet, &crowded, options.max_slowdown, report);
    report.phase("quiet", quiet);
    report.phase("crowded", crowded);
    report.phase("crowded", hot);

    let accepted: u64 = crowd.iter().map(|buyer| buyer.accepted).sum();
    let counts = drained(&mut seller, &item).await?;
    let balanced = ItemCounts {
        held: accepted,
        available: STOCK.saturating_sub(accepted),
        ..ItemCounts::default()
    };
    report.check(
        "every queued request ran once",
        counts == balanced,
        format!("{} accepted; {counts}", grouped(accepted)),
    );
    Ok(())
}

fn time_to_fill(options: &Options) -> Result<Duration> {
    let (queue, rate) = (options.max_queue as f64, options.item_rate as f64);
    let limit = QUEUE_TIMEOUT.as_secs_f64() / 2.0;
    ensure!(
        options.offered - rate >= queue / limit,
        "--offered must be far enough above --item-rate to fill --max-queue within {limit} seconds"
    );
    ensure!(queue / rate <= limit, "--item-rate must empty --max-queue within {limit} seconds");
    Ok(Duration::from_secs_f64(queue / (options.offered - rate)))
}

/// The comparison means nothing unless the crowd really came.
fn check_pressure(hot: &[Measurement], offered: f64, report: &mut Report) {
    let refused: u64 = hot.iter().map(|hot| hot.refused).sum();
    let reached =
        hot.iter().fold(0.0, |sum, hot| sum + (hot.operations + hot.refused) as f64 / hot.seconds);
    let detail =
        format!("{reached:.0}/s of {offered}/s were answered, {} with 429", grouped(refused));
    report.check("the crowd overflowed the queue", refused > 0 && reached >= 0.9 * offered, detail);
}

fn check_slowdown(quiet: &[Measurement], crowded: &[Measurement], most: f64, report: &mut Report) {
    let name = format!("the normal lane's p99 stayed within {most} times the quiet one");
    let p99 = |lane: &[Measurement]| Some(lane.first()?.latency_ms?.p99);
    let Some((quiet, crowded)) = p99(quiet).zip(p99(crowded)) else {
        return report.check(name, false, "no request was measured");
    };
    report.figure("normal lane's p99, crowded over quiet", crowded / quiet);
    report.check(
        name,
        crowded <= most * quiet,
        format!("{quiet:.2} ms quiet, {crowded:.2} ms crowded"),
    );
}

/// The item's counts once its queue is empty, or has stopped moving.
async fn drained(connection: &mut Connection, item: &str) -> Result<ItemCounts> {
    let (mut shortest, mut last_progress) = (u64::MAX, Instant::now());
    loop {
        let counts = ItemCounts::of(connection, item).await?;
        if counts.queued < shortest {
            (shortest, last_progress) = (counts.queued, Instant::now());
        }
        if counts.queued == 0 || last_progress.elapsed() > STUCK_AFTER {
            return Ok(counts);
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
