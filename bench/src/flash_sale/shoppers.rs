//! The people who buy ordinary items at a steady rate, and should notice nothing of the rush.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::Options;
use super::buyer::{Buyer, Demand};
use super::shop::{ItemCounts, Shop};
use crate::load::{self, Pace, Plan, Until, each};
use crate::report::{Measurement, Report, grouped};
use crate::workload::STOCK;

const ITEMS: usize = 100;
/// Shoppers have connections of their own, so that they never wait for one that the crowd holds.
const CONNECTIONS: usize = 16;

pub struct Shoppers {
    items: Vec<String>,
    buyers: Vec<Buyer>,
    rate: f64,
}

impl Shoppers {
    pub async fn open(shop: &Shop, options: &Options) -> Result<Self> {
        let settings = json!({"stock": STOCK, "popular": false});
        let mut connections = shop.target.connections(CONNECTIONS);
        let items = each("stocking", &mut connections, 0..ITEMS, async |connection, number| {
            shop.stock(connection, &format!("ordinary{number}"), &settings).await
        })
        .await?;
        let demand = Demand {
            items: items.clone(),
            lane: "normal",
            label: "normal lane",
            waits: true,
            duplicates: options.duplicates,
        };
        Ok(Self {
            items,
            buyers: demand.buyers(&shop.target, CONNECTIONS),
            rate: options.shopper_rate,
        })
    }

    pub async fn shop(
        &mut self,
        title: &str,
        warm_up: Duration,
        until: Until,
    ) -> Result<Vec<Measurement>> {
        let plan = Plan { pace: Pace::Fixed(self.rate), warm_up, until };
        let (buyers, measurements) =
            load::run(title, plan, std::mem::take(&mut self.buyers)).await?;
        self.buyers = buyers;
        Ok(measurements)
    }

    pub async fn audit(&self, shop: &Shop, report: &mut Report) -> Result<()> {
        let mut connections = shop.target.connections(CONNECTIONS);
        let counts =
            each("auditing", &mut connections, self.items.iter(), async |connection, item| {
                ItemCounts::of(connection, item).await
            });
        let held: u64 = counts.await?.iter().map(|counts| counts.held).sum();
        let accepted: u64 = self.buyers.iter().map(|buyer| buyer.accepted).sum();
        let detail = format!("{} requests, {} units held", grouped(accepted), grouped(held));
        report.check("every ordinary shopper holds one unit", held == accepted, detail);
        Ok(())
    }
}
