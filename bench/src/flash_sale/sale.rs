//! More buyers than units: the winners check out, and exactly the stock must be sold.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use super::Options;
use super::buyer::{Buyer, Demand};
use super::shop::{ItemCounts, Shop};
use super::shoppers::Shoppers;
use crate::http::{Call, segment};
use crate::load::{self, Pace, Plan, Stop, Until, each};
use crate::report::{Report, grouped};

pub async fn run(
    shop: &Shop,
    shoppers: &mut Shoppers,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let (people, units) = (options.buyers as u64, options.units as u64);
    report.setting("buyers", people);
    report.setting("units", units);
    report.setting("rate", options.rate.map_or("flat out".to_owned(), |rate| format!("{rate}/s")));

    // No limit for each user: it would hide a duplicate that took a second unit.
    let mut seller = shop.target.connection();
    let item = shop.stock(&mut seller, "sale", &json!({"stock": units, "popular": true})).await?;
    let demand = Demand {
        items: vec![item.clone()],
        lane: "hot",
        label: "hot lane",
        waits: true,
        duplicates: options.duplicates,
    };
    let plan = Plan {
        pace: Pace::from_rate(options.rate),
        warm_up: Duration::ZERO,
        until: Until::Turns(people),
    };
    let over = Stop::default();
    let rush = async {
        let result =
            load::run("sale", plan, demand.buyers(&shop.target, options.connections)).await;
        over.stop();
        result
    };
    let ((buyers, hot), normal) =
        tokio::try_join!(rush, shoppers.shop("", Duration::ZERO, Until::Stopped(over.clone())))?;
    report.phase("sale", hot);
    report.phase("sale", normal);

    let winners: HashSet<_> = buyers.iter().flat_map(|buyer| &buyer.won).collect();
    let mut connections = shop.target.connections(options.connections);
    each("checking out", &mut connections, winners.iter(), async |connection, id| {
        let path = format!("/v1/cart/requests/{}/checkout", segment(id));
        let reply = connection.call_with_retries(Call::post(&path, "")).await?;
        reply.success().map(drop).with_context(|| format!("cannot check out request {id}"))
    })
    .await?;

    let sum = |count: fn(&Buyer) -> u64| buyers.iter().map(count).sum::<u64>();
    let (won, lost, expected) =
        (winners.len() as u64, sum(|buyer| buyer.sold_out), units.min(people));
    let counts = ItemCounts::of(&mut seller, &item).await?;
    report.figure("units sold", counts.sold as f64);
    report.figure("duplicates sent in the sale", sum(|buyer| buyer.repeated) as f64);
    report.figure("retries in the sale", sum(Buyer::retries) as f64);
    report.check(
        format!("exactly {} buyers got a unit", grouped(expected)),
        won == expected && won + lost == people,
        format!("{} succeeded, {} were told out of stock", grouped(won), grouped(lost)),
    );
    let balanced =
        ItemCounts { sold: expected, available: units - expected, ..ItemCounts::default() };
    report.check("the sale's books balance", counts == balanced, counts.to_string());
    Ok(())
}
