//! `kidoku-bench run flash-sale`: buyers rush one item while others shop as usual.
//!
//! [`lanes`] asks whether a backlog on a hot item slows anybody else. [`sale`] asks whether a
//! rush sells exactly the stock. Both end by holding the server's books to what buyers were told.

mod buyer;
mod lanes;
mod sale;
mod shop;
mod shoppers;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::Result;

use crate::flags;
use crate::http::Target;
use crate::report::Report;
use shop::Shop;
use shoppers::Shoppers;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Part {
    Sale,
    Lanes,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Run one of the two parts
    #[arg(long, value_enum)]
    pub only: Option<Part>,
    /// Connections for the hot item's buyers
    #[arg(long, default_value = "64", value_parser = flags::connections)]
    pub connections: usize,
    /// The share of buyers who send their request twice
    #[arg(long, default_value = "0.05", value_parser = flags::share)]
    pub duplicates: f64,
    /// Requests a second for ordinary items, throughout
    #[arg(long, default_value = "200", value_parser = flags::positive)]
    pub shopper_rate: f64,

    /// People who want one unit each
    #[arg(long, default_value = "100000", value_parser = flags::population, help_heading = "The sale")]
    pub buyers: usize,
    /// Units on sale
    #[arg(long, default_value = "1000", value_parser = flags::count, help_heading = "The sale")]
    pub units: usize,
    /// Buyers a second, timed from when each was due [default: flat out]
    #[arg(long, value_parser = flags::positive, help_heading = "The sale")]
    pub rate: Option<f64>,

    /// Requests a second offered to the throttled item
    #[arg(long, default_value = "5000", value_parser = flags::positive, help_heading = "The lanes")]
    pub offered: f64,
    /// How many of them it may start a second
    #[arg(long, default_value = "500", value_parser = flags::count, help_heading = "The lanes")]
    pub item_rate: usize,
    /// How many may wait in its queue
    #[arg(long, default_value = "1000", value_parser = flags::count, help_heading = "The lanes")]
    pub max_queue: usize,
    /// How long to measure, once quiet and once crowded
    #[arg(long, default_value = "10s", value_parser = flags::measured, help_heading = "The lanes")]
    pub duration: Duration,
    /// How long to run before measuring; the queue is also given time to fill
    #[arg(long, default_value = "2s", value_parser = flags::duration, help_heading = "The lanes")]
    pub warm_up: Duration,
    /// Fail if the crowd multiplies the normal lane's p99 by more than this
    #[arg(long, default_value = "3", value_parser = flags::positive, help_heading = "The lanes")]
    pub max_slowdown: f64,
}

pub async fn run(options: &Options, target: &Target) -> Result<Report> {
    let mut report = Report::new("Flash sale");
    report.setting("url", target);
    report.setting("connections", options.connections);
    report.setting("duplicates", options.duplicates);
    report.setting("shoppers", format!("{}/s", options.shopper_rate));

    target.ready().await?;
    let shop = Shop::new(target.clone());
    let mut shoppers = Shoppers::open(&shop, options).await?;
    // The lanes go first, so that their quiet system is not still digesting the sale.
    if options.only != Some(Part::Sale) {
        lanes::run(&shop, &mut shoppers, options, &mut report).await?;
    }
    if options.only != Some(Part::Lanes) {
        sale::run(&shop, &mut shoppers, options, &mut report).await?;
    }
    shoppers.audit(&shop, &mut report).await?;
    report.require_clean_calls();
    Ok(report)
}
