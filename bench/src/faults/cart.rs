//! Cart traffic: shoppers in both sites compete for one scarce item after another.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Route};
use crate::http::Call;

pub const STOCK: u64 = 40;
/// Long enough for most items to sell out.
const SECONDS_PER_ITEM: u64 = 2;
/// No hold expires during a run, however long.
const HOLD_SECONDS: u64 = 31 * 86_400;

/// A cart request as it was last acknowledged. Each has a user of its own.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Order {
    pub id: String,
    pub user: String,
    pub item: String,
    pub quantity: u64,
    pub status: String,
    pub hold: Option<String>,
}

pub async fn shopper((number, mut client): (usize, Client<'_>)) -> Result<Vec<Order>> {
    let (mut orders, mut stocked) = (Vec::new(), String::new());
    while !client.history.is_over.get() {
        let item = format!("item-{}", client.history.elapsed().as_secs() / SECONDS_PER_ITEM);
        if item != stocked {
            let body = json!({"stock": STOCK, "hold_seconds": HOLD_SECONDS}).to_string();
            client
                .call_until_answered(Route::Roaming, Call::put(&format!("/v1/items/{item}"), &body))
                .await?;
            stocked = item;
        }
        let user = format!("shopper-{number}-{}", orders.len());
        orders.push(shop(&mut client, &user, &stocked).await?);
    }
    Ok(orders)
}

async fn shop(client: &mut Client<'_>, user: &str, item: &str) -> Result<Order> {
    let body = json!({"user": user, "item": item, "quantity": client.random.u8(1..=2)}).to_string();
    let headers = [("idempotency-key", "once"), ("prefer", "wait=5")];
    let call = Call::post("/v1/cart/requests", &body).headers(&headers);
    let order = loop {
        let order: Order = client.call_until_answered(Route::Roaming, call).await?.json()?;
        if order.status != "is_queuing" {
            break order;
        }
    };
    let next = match client.random.u8(..3) {
        0 if order.hold.is_some() => "checkout",
        1 if order.hold.is_some() => "release",
        _ => return Ok(order),
    };
    let path = format!("/v1/cart/requests/{}/{next}", order.id);
    client.call_until_answered(Route::Roaming, Call::post(&path, "")).await?.json()
}
