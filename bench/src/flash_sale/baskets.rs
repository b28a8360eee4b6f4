//! Baskets of scarce items, each sold as one order: whole, or not at all.

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;

use super::Options;
use super::shop::{ItemCounts, Shop};
use super::shoppers::Shoppers;
use crate::http::{Call, Connection};
use crate::load::{Stop, Until, each};
use crate::report::{Report, grouped};

const ITEMS: usize = 20;
const LINES: usize = 5;
/// One basket in so many is cancelled after it was reserved, as when a payment fails.
const CANCELLED: usize = 5;

#[derive(Deserialize)]
struct Line {
    id: String,
    hold: Option<String>,
}

pub async fn run(
    shop: &Shop,
    shoppers: &mut Shoppers,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    report.setting("baskets", options.baskets);
    // Enough for about half of what is asked, so that the later baskets come up short.
    let (mut seller, stock) = (shop.target.connection(), options.baskets * LINES / ITEMS / 2 + 1);
    let mut items = Vec::new();
    for number in 0..ITEMS {
        let name = format!("basket{number}");
        items.push(shop.stock(&mut seller, &name, &json!({"stock": stock})).await?);
    }
    let mut connections = shop.target.connections(options.connections);
    let buying = each("baskets", &mut connections, 0..options.baskets, async |http, number| {
        let wanted = fastrand::Rng::with_seed(number as u64).choose_multiple(0..ITEMS, LINES);
        let (user, pays) = (format!("{}-{number}", items[0]), number % CANCELLED != 0);
        let is_sold = buy(http, &user, wanted.iter().map(|item| &items[*item]), pays).await?;
        Ok(is_sold.then_some(wanted))
    });
    let over = Stop::default();
    let buying = async {
        let result = buying.await;
        over.stop();
        result
    };
    let (bought, normal) =
        tokio::try_join!(buying, shoppers.shop("", Duration::ZERO, Until::Stopped(over.clone())))?;
    report.phase("baskets", normal);
    let sold = Vec::from_iter(bought.into_iter().flatten());

    let mut wrong = Vec::new();
    for (number, item) in items.iter().enumerate() {
        let sold = sold.iter().filter(|basket| basket.contains(&number)).count() as u64;
        let available = (stock as u64).saturating_sub(sold);
        let counts = ItemCounts::of(&mut seller, item).await?;
        if counts != (ItemCounts { sold, available, ..ItemCounts::default() }) {
            wrong.push(format!("{item} is in {sold} confirmed orders, but has {counts}"));
        }
    }
    report.figure("baskets sold", sold.len() as f64);
    let all_well = format!("{} orders of {LINES} lines", grouped(sold.len() as u64));
    let name = "each basket was sold whole, or not at all";
    report.check(name, wrong.is_empty(), wrong.into_iter().next().unwrap_or(all_well));
    Ok(())
}

/// Whether the basket was sold. If not, all that it held has been released.
async fn buy(
    http: &mut Connection,
    user: &str,
    items: impl Iterator<Item = &String>,
    pays: bool,
) -> Result<bool> {
    let (mut held, headers) = (Vec::new(), [("idempotency-key", user), ("prefer", "wait=10")]);
    for item in items {
        let body = json!({"user": user, "item": item}).to_string();
        let call = Call::post("/v1/cart/requests", &body).headers(&headers);
        let Line { id, hold } = http.call_with_retries(call).await?.json()?;
        held.extend(hold.map(|_| id));
    }
    let mut write = async |method: &str, path: String, body: String| {
        let reply = http.call_with_retries(Call::new(method, &path, &body)).await?;
        reply.success().map(drop).with_context(|| format!("{method} {path}"))
    };
    if held.len() == LINES {
        let content = json!({"user": user, "requests": held}).to_string();
        write("PUT", format!("/v1/orders/{user}"), content).await?;
        let step = if pays { "confirm" } else { "cancel" };
        write("POST", format!("/v1/orders/{user}/{step}"), String::new()).await?;
        if pays {
            return Ok(true);
        }
    }
    for id in held {
        write("POST", format!("/v1/cart/requests/{id}/release"), String::new()).await?;
    }
    Ok(false)
}
