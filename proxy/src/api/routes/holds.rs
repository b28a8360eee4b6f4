//! What becomes of the stock that a request holds: it is changed, released or sold, then ships or comes back.

use kidoku_model::cart::{CartCommand, HoldMove, SaleMove, Units, Way};
use kidoku_model::{Command, Refusal, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use super::requests::request_id;
use crate::api::action::Action;
use crate::api::input::{Call, Nothing, positive};

fn move_hold<B>(call: &Call<'_, Nothing, B>, change: HoldMove) -> Result<Action, Refusal> {
    Ok(Action::Write(Command::Cart(CartCommand::Hold(request_id(call)?, change))))
}

fn move_sale<B>(
    call: &Call<'_, Nothing, B>,
    way: Way,
    quantity: Option<Units>,
) -> Result<Action, Refusal> {
    let change = SaleMove { way, quantity: positive("quantity", quantity.map(|units| units.0))? };
    Ok(Action::Write(Command::Cart(CartCommand::Sale(
        request_id(call)?,
        change,
        call.options.key.clone(),
    ))))
}

pub fn checkout(call: Call<'_>) -> Result<Action, Refusal> {
    move_hold(&call, HoldMove::Checkout)
}

pub fn release(call: Call<'_>) -> Result<Action, Refusal> {
    move_hold(&call, HoldMove::Release)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extension {
    /// From now; by default, the item's.
    hold_seconds: Option<Span>,
}

pub fn extend(call: Call<'_, Nothing, Extension>) -> Result<Action, Refusal> {
    move_hold(&call, HoldMove::Extend(positive("hold_seconds", call.body.hold_seconds)?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PatchRequest {
    /// At least one; to give up all of it, release it.
    quantity: Units,
}

pub fn change(call: Call<'_, Nothing, PatchRequest>) -> Result<Action, Refusal> {
    positive("quantity", Some(call.body.quantity.0))?;
    move_hold(&call, HoldMove::Change(call.body.quantity.0))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Shipment {
    /// By default, all that has neither shipped nor come back.
    quantity: Option<Units>,
}

pub fn ship(call: Call<'_, Nothing, Shipment>) -> Result<Action, Refusal> {
    move_sale(&call, Way::Ship, call.body.quantity)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Return {
    /// By default, all that is left.
    quantity: Option<Units>,
    /// With false, the units cannot be sold again, and leave `stock`.
    restock: Option<bool>,
    /// These units had left the building. Otherwise those that have not come back first.
    shipped: Option<bool>,
}

pub fn take_back(call: Call<'_, Nothing, Return>) -> Result<Action, Refusal> {
    let Return { quantity, restock, shipped } = call.body;
    let way =
        Way::Return { restocked: restock.unwrap_or(true), had_shipped: shipped.unwrap_or(false) };
    move_sale(&call, way, quantity)
}
