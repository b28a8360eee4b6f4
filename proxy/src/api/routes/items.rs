//! Items and their stock.

use kidoku_model::cart::{
    CartCommand, CartQuery, Delta, Early, Executor, ItemPatch, Lane, Popularity, Rate, Units,
    WhenSoldOut,
};
use kidoku_model::{Command, Json, Query, Refusal, Span, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::api::action::Action;
use crate::api::input::{Call, Limit, Nothing, positive, sized};
use crate::http::Scope;

/// Tells a null, which clears a field, from its absence.
fn nullable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutItem {
    /// All that was ever supplied.
    stock: Option<Units>,
    /// What the warehouse counts, in place of `stock`, which becomes this and what has shipped.
    on_hand: Option<Units>,
    /// Who runs its requests; `stock` at first.
    executor: Option<Executor>,
    /// Whether its requests use the `hot` lane; `auto` at first.
    popular: Option<Popularity>,
    /// Requests started a second. Null is on demand, and zero a pause.
    #[serde(default, deserialize_with = "nullable")]
    rate: Option<Option<Rate>>,
    /// With so many waiting, new requests get 429; 10,000 at first.
    max_queue: Option<Units>,
    /// Null is no limit.
    #[serde(default, deserialize_with = "nullable")]
    limit_per_user: Option<Option<Units>>,
    /// How long a new hold lasts; 3,600 at first.
    hold_seconds: Option<Span>,
    /// Null removes it.
    #[serde(default, deserialize_with = "nullable")]
    meta: Option<Option<Json>>,
    /// Before this, no request starts. Null opens the item.
    #[serde(default, deserialize_with = "nullable")]
    opens_at: Option<Option<Timestamp>>,
    /// What becomes of requests that come before `opens_at`; `in_order` at first.
    early: Option<Early>,
    /// How many of one user's requests may be queued. Null is no limit.
    #[serde(default, deserialize_with = "nullable")]
    max_queue_per_user: Option<Option<Units>>,
    /// What becomes of queued requests once nothing is available; `in_turn` at first.
    when_sold_out: Option<WhenSoldOut>,
}

pub fn put(mut call: Call<'_, Nothing, PutItem>) -> Result<Action, Refusal> {
    let PutItem {
        stock,
        on_hand,
        executor,
        popular,
        rate,
        max_queue,
        limit_per_user,
        hold_seconds,
        ..
    } = call.body;
    let PutItem { opens_at, early, max_queue_per_user, when_sold_out, .. } = call.body;
    if stock.is_some() && on_hand.is_some() {
        return Err(Refusal::invalid("give `stock` or `on_hand`, not both"));
    }
    let count = |units: Option<Units>| units.map(|units| units.0);
    let patch = ItemPatch {
        stock: count(stock),
        executor,
        popular,
        rate,
        max_queue: count(max_queue),
        limit_per_user: limit_per_user.map(count),
        hold: positive("hold_seconds", hold_seconds)?,
        on_hand: count(on_hand),
        meta: call.body.meta.take().map(|meta| sized("meta", meta)).transpose()?,
        opens_at,
        early,
        max_queue_per_user: max_queue_per_user.map(count),
        when_sold_out,
        only_if: call.options.only_if.clone(),
    };
    Ok(Action::Write(Command::Cart(CartCommand::PutItem(call.path_param("item")?, patch))))
}

pub fn delete(call: Call<'_>) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Cart(CartCommand::DeleteItem(call.path_param("item")?))))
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
pub struct Restock {
    /// Added to `stock`; may be negative.
    quantity: Delta,
}

pub fn restock(call: Call<'_, Nothing, Restock>) -> Result<Action, Refusal> {
    let (item, quantity, key) =
        (call.path_param("item")?, call.body.quantity.0, call.options.key.clone());
    Ok(Action::Write(Command::Cart(CartCommand::Restock { item, quantity, key })))
}
