//! Cart traffic: shoppers in both sites compete for one scarce item after another, by
//! itself or in an order with others.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Route};
use crate::http::Call;

pub const STOCK: u64 = 40;
/// Items on sale at once. The first is the scarce one, and baskets take one of each.
const BASKET: usize = 3;
/// Long enough for most items to sell out.
const SECONDS_PER_ITEM: u64 = 2;
/// No hold expires during a run, however long.
const HOLD_SECONDS: u64 = 31 * 86_400;

/// A cart request as it was last acknowledged. No user has two for one item.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Line {
    pub id: String,
    pub user: String,
    pub item: String,
    pub quantity: u64,
    pub status: String,
    pub hold: Option<String>,
}

/// An order as it was last acknowledged.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Order {
    pub order: String,
    pub status: String,
    pub requests: Vec<String>,
}

/// All that shoppers were told.
#[derive(Default)]
pub struct Purchases {
    pub lines: Vec<Line>,
    pub orders: Vec<Order>,
}

impl Purchases {
    pub fn join(mut self, other: Self) -> Self {
        self.lines.extend(other.lines);
        self.orders.extend(other.orders);
        self
    }
}

pub async fn shopper((number, mut client): (usize, Client<'_>)) -> Result<Purchases> {
    let (mut told, mut items) = (Purchases::default(), Vec::new());
    while !client.history.is_over.get() {
        let period = client.history.elapsed().as_secs() / SECONDS_PER_ITEM;
        let current = Vec::from_iter((0..BASKET).map(|n| format!("item-{period}-{n}")));
        if current != items {
            let body = json!({"stock": STOCK, "hold_seconds": HOLD_SECONDS}).to_string();
            for item in &current {
                let path = format!("/v1/items/{item}");
                client.call_until_answered(Route::Roaming, Call::put(&path, &body)).await?;
            }
            items = current;
        }
        let user = format!("shopper-{number}-{}", told.lines.len());
        match client.random.u8(..4) {
            0 => buy_basket(&mut client, &user, &items, &mut told).await?,
            _ => told.lines.push(buy_one(&mut client, &user, &items[0]).await?),
        }
    }
    Ok(told)
}

async fn request(client: &mut Client<'_>, user: &str, item: &str) -> Result<Line> {
    let body = json!({"user": user, "item": item, "quantity": client.random.u8(1..=2)}).to_string();
    let headers = [("idempotency-key", "once"), ("prefer", "wait=5")];
    let call = Call::post("/v1/cart/requests", &body).headers(&headers);
    loop {
        let line: Line = client.call_until_answered(Route::Roaming, call).await?.json()?;
        if line.status != "is_queuing" {
            return Ok(line);
        }
    }
}

async fn buy_one(client: &mut Client<'_>, user: &str, item: &str) -> Result<Line> {
    let line = request(client, user, item).await?;
    let next = match client.random.u8(..3) {
        0 if line.hold.is_some() => "checkout",
        1 if line.hold.is_some() => "release",
        _ => return Ok(line),
    };
    let path = format!("/v1/cart/requests/{}/{next}", line.id);
    client.call_until_answered(Route::Roaming, Call::post(&path, "")).await?.json()
}

/// Reserves what it gets of `items` as one order, named after the user, and confirms or cancels it.
async fn buy_basket(
    client: &mut Client<'_>,
    user: &str,
    items: &[String],
    told: &mut Purchases,
) -> Result<()> {
    let mut held = Vec::new();
    for item in items {
        let line = request(client, user, item).await?;
        if line.hold.is_some() { &mut held } else { &mut told.lines }.push(line);
    }
    if held.is_empty() {
        return Ok(());
    }
    let (path, ids) = (format!("/v1/orders/{user}"), Vec::from_iter(held.iter().map(|it| &it.id)));
    let body = json!({"user": user, "requests": ids, "hold_seconds": HOLD_SECONDS}).to_string();
    client.call_until_answered(Route::Roaming, Call::put(&path, &body)).await?;
    let (step, hold) = if client.random.bool() { ("confirm", "sold") } else { ("cancel", "held") };
    let path = format!("{path}/{step}");
    let answer = client.call_until_answered(Route::Roaming, Call::post(&path, "")).await?;
    told.orders.push(answer.json()?);
    told.lines.extend(held.into_iter().map(|line| Line { hold: Some(hold.to_owned()), ..line }));
    Ok(())
}
