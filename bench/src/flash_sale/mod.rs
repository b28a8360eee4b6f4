//! `kidoku-bench run flash-sale`: buyers rush one item while others shop as usual.
//!
//! [`lanes`] asks whether a backlog on a hot item slows anybody else. [`sale`] asks whether a
//! rush sells exactly the stock, and [`baskets`] whether orders are sold whole. Each ends by checking that the server's counts of the item agree
//! with what buyers were told. Begin with [`run`], then `buyer.rs`.

mod baskets;
mod buyer;
mod lanes;
mod options;
mod sale;
mod shop;
mod shoppers;
#[cfg(test)]
mod tests;

use anyhow::Result;

pub use options::{Options, Part};

use crate::http::Target;
use crate::load::fill_report;
use crate::report::Report;
use shop::Shop;
use shoppers::Shoppers;

pub async fn run(options: &Options, target: &Target) -> Result<Report> {
    let mut report = Report::new("Flash sale");
    report.setting("url", target);
    report.setting("connections", options.connections);
    report.setting("duplicates", options.duplicates);
    report.setting("shoppers", format!("{}/s", options.shopper_rate));
    fill_report(report, async |report| measure(options, target, report).await).await
}

async fn measure(options: &Options, target: &Target, report: &mut Report) -> Result<()> {
    target.ready().await?;
    let shop = Shop::new(target.clone());
    let mut shoppers = Shoppers::open(&shop, options).await?;
    let includes = |part| options.only.is_none_or(|only| only == part);
    // The lanes go first, so that their quiet system is not still digesting the sale.
    if includes(Part::Lanes) {
        lanes::run(&shop, &mut shoppers, options, report).await?;
    }
    if includes(Part::Sale) {
        sale::run(&shop, &mut shoppers, options, report).await?;
    }
    if includes(Part::Baskets) {
        baskets::run(&shop, &mut shoppers, options, report).await?;
    }
    shoppers.audit(&shop, report).await?;
    report.require_clean_calls();
    Ok(())
}
