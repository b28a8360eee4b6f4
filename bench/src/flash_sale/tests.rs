//! The sale against a shop that keeps its books, and against shops with the classic faults.

use std::collections::HashMap;

use clap::Parser;
use serde_json::{Value, json};

use super::{Options, run};
use crate::http::mock::{self, Request};
use crate::report::Report;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

#[derive(Default)]
struct Shop {
    /// Units handed out beyond the stock.
    oversells: u64,
    forgets_keys: bool,
    items: HashMap<String, Item>,
    requests: HashMap<String, Value>,
}

#[derive(Default)]
struct Item {
    stock: u64,
    held: u64,
    sold: u64,
    popular: bool,
}

impl Shop {
    fn answer(&mut self, request: Request) -> (u16, Value) {
        let parts: Vec<_> = request.path.split('/').skip(2).collect();
        match parts[..] {
            ["items", name] => {
                let item = self.items.entry(name.to_owned()).or_insert_with(|| Item {
                    stock: request.body["stock"].as_u64().unwrap(),
                    popular: request.body["popular"] == true,
                    ..Item::default()
                });
                let available = item.stock.saturating_sub(item.held + item.sold);
                (
                    200,
                    json!({"available": available, "held": item.held, "sold": item.sold, "oversold": 0, "queued": 0}),
                )
            }
            ["cart", "requests"] => {
                self.order(request.key.unwrap(), request.body["item"].as_str().unwrap())
            }
            ["cart", "requests", id, "checkout"] => {
                let item = self.items.get_mut(self.requests[id]["item"].as_str().unwrap()).unwrap();
                (item.held, item.sold) = (item.held - 1, item.sold + 1);
                (200, json!({}))
            }
            _ => (200, json!({})),
        }
    }

    fn order(&mut self, key: String, name: &str) -> (u16, Value) {
        let id = if self.forgets_keys { self.requests.len().to_string() } else { key };
        if let Some(request) = self.requests.get(&id) {
            return (200, request.clone());
        }
        let item = self.items.get_mut(name).unwrap();
        let lane = if item.popular { "hot" } else { "normal" };
        let mut request = json!({"id": id, "item": name, "lane": lane, "status": "succeeded"});
        if item.held < item.stock + self.oversells {
            item.held += 1;
        } else {
            (request["status"], request["reason"]) = (json!("failed"), json!("out_of_stock"));
        }
        self.requests.insert(id, request.clone());
        (201, request)
    }

    async fn hold_sale(mut self) -> Report {
        let flags = Flags::parse_from([
            "",
            "--only=sale",
            "--buyers=100",
            "--units=10",
            "--connections=4",
            "--duplicates=0.5",
        ]);
        run(&flags.options, &mock::serve(move |request| self.answer(request)).await).await.unwrap()
    }
}

#[tokio::test]
async fn selling_exactly_the_stock_passes() {
    let report = Shop::default().hold_sale().await;
    assert!(report.passed(), "{report}");
    assert_eq!(report.measurements[0].operations, 100);
}

#[tokio::test]
async fn one_unit_too_many_fails() {
    let report = Shop { oversells: 1, ..Shop::default() }.hold_sale().await;
    assert!(!report.passed());
    assert!(report.checks[0].detail.starts_with("11 succeeded"), "{report}");
}

#[tokio::test]
async fn a_duplicate_that_runs_again_is_a_wrong_answer() {
    let report = Shop { forgets_keys: true, ..Shop::default() }.hold_sale().await;
    assert!(!report.passed());
    assert!(report.measurements[0].wrong > 0, "{report}");
}

#[tokio::test]
async fn the_baskets_can_pass_alone() {
    let flags = Flags::parse_from(["", "--only=baskets", "--baskets=40", "--connections=1"]);
    // No basket gets a line, so the books of those items stay as they were.
    let mut shop = Shop::default();
    let target = mock::serve(move |request| match request.body["item"].as_str() {
        Some(item) if item.contains("basket") => (201, json!({"id": "0", "status": "failed"})),
        _ => shop.answer(request),
    });
    let report = run(&flags.options, &target.await).await.unwrap();
    assert!(report.passed(), "{report}");
}
