//! Orders: several held requests, sold all together or not at all.

use std::collections::HashSet;

use kidoku_model::cart::NewOrder;
use kidoku_model::{Json, Name, Refusal, Span, Uid, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, List, Nothing, positive, sized};

const HOLD: Span = Span::seconds(900);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutOrder {
    /// The buyer, who must hold every one of `requests`.
    user: User,
    /// The ids of that user's held requests, each once; at least one.
    requests: List<Uid>,
    /// Your own data, which is kept with the order.
    meta: Option<Json>,
    /// How long it stays reserved; 900 by default.
    hold_seconds: Option<Span>,
    /// Sells the lines at once, with no reservation in between.
    confirm: Option<bool>,
}

pub fn put(call: Call<'_, Nothing, PutOrder>) -> Result<Action, Refusal> {
    let (order, (services, options)): (Name, _) = (call.path_param("order")?, call.owned());
    let PutOrder { user, requests: List(lines), meta, hold_seconds, confirm } = call.body;
    if lines.is_empty() {
        return Err(Refusal::invalid("`requests` must name at least one request"));
    }
    let mut named = HashSet::new();
    if let Some(line) = lines.iter().find(|line| !named.insert(**line)) {
        return Err(Refusal::invalid(format!("`requests` names {line} twice")));
    }
    let new = NewOrder {
        user,
        lines,
        meta: sized("meta", meta)?,
        hold: positive("hold_seconds", hold_seconds)?.unwrap_or(HOLD),
        confirm: confirm.unwrap_or(false),
        patience: services.cluster.timeout.into(),
    };
    Action::run(async move { services.orders.place(&order, &new, &options).await })
}

pub fn get(call: Call<'_>) -> Result<Action, Refusal> {
    let (order, (services, options)): (Name, _) = (call.path_param("order")?, call.owned());
    Action::run(async move { services.orders.get(&order, &options).await })
}

fn finish(call: &Call<'_>, confirms: bool) -> Result<Action, Refusal> {
    let (order, (services, options)): (Name, _) = (call.path_param("order")?, call.owned());
    Action::run(async move { services.orders.finish(&order, confirms, &options).await })
}

pub fn confirm(call: Call<'_>) -> Result<Action, Refusal> {
    finish(&call, true)
}

pub fn cancel(call: Call<'_>) -> Result<Action, Refusal> {
    finish(&call, false)
}
