//! Items and their stock.

use kidoku_model::cart::{
    CartCommand, CartQuery, Delta, Executor, ItemPatch, Lane, Popularity, Rate, Units,
};
use kidoku_model::{Command, Query, Refusal, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::api::action::Action;
use crate::api::input::{Call, Limit, Nothing, positive};
use crate::http::Scope;

/// Tells a null, which clears a field, from its absence.
fn nullable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"stock": 1000, "limit_per_user": 2}))]
pub struct PutItem {
    /// All that was ever supplied.
    stock: Option<Units>,
    executor: Option<Executor>,
    popular: Option<Popularity>,
    /// Requests started a second. Null is on demand, and zero a pause.
    #[serde(default, deserialize_with = "nullable")]
    rate: Option<Option<Rate>>,
    max_queue: Option<Units>,
    /// Null is no limit.
    #[serde(default, deserialize_with = "nullable")]
    limit_per_user: Option<Option<Units>>,
    hold_seconds: Option<Span>,
}

pub fn put(call: Call<'_, Nothing, PutItem>) -> Result<Action, Refusal> {
    let PutItem { stock, executor, popular, rate, max_queue, limit_per_user, hold_seconds } =
        call.body;
    let count = |units: Option<Units>| units.map(|units| units.0);
    let patch = ItemPatch {
        stock: count(stock),
        executor,
        popular,
        rate,
        max_queue: count(max_queue),
        limit_per_user: limit_per_user.map(count),
        hold: positive("hold_seconds", hold_seconds)?,
        only_if: call.options.only_if.clone(),
    };
    Ok(Action::Write(Command::Cart(CartCommand::PutItem(call.path_param("item")?, patch))))
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Read(Query::Cart(CartQuery::Item(call.path_param("item")?))))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemsOptions {
    #[serde(default)]
    limit: Limit,
    /// The `next` of the previous page.
    cursor: Option<String>,
    /// Only the items that are, or are not, in the hot lane now.
    popular: Option<bool>,
}

pub fn list(call: Call<'_, ItemsOptions>) -> Result<Action, Refusal> {
    let lane = call.query.popular.map(|popular| if popular { Lane::Hot } else { Lane::Normal });
    let after = call.cursor(Scope("items", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Cart(CartQuery::Items { lane, after, limit: call.query.limit.0 })))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"quantity": 50}))]
pub struct Restock {
    /// Added to `stock`; may be negative.
    quantity: Delta,
}

pub fn restock(call: Call<'_, Nothing, Restock>) -> Result<Action, Refusal> {
    let (item, quantity, key) =
        (call.path_param("item")?, call.body.quantity.0, call.options.key.clone());
    Ok(Action::Write(Command::Cart(CartCommand::Restock { item, quantity, key })))
}
