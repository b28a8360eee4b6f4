//! `/healthz` and `/readyz`, for load balancers. They need no key.

use kidoku_model::Refusal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::action::Action;
use crate::api::input::Call;
use crate::http::HttpReply;

#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// Always true: a proxy that is not well answers with an error.
    ok: bool,
}

pub fn alive(_: Call<'_>) -> Result<Action, Refusal> {
    Action::run(async { Ok(HttpReply::ok(&Health { ok: true })) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadyQuery {
    /// With `carts`, it is also 503 while a cart write sent here could not be decided.
    #[serde(rename = "for")]
    purpose: Option<Purpose>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Purpose {
    Carts,
}

pub fn ready(call: Call<'_, ReadyQuery>) -> Result<Action, Refusal> {
    let (services, purpose) = (call.services.clone(), call.query.purpose);
    Action::run(async move {
        match purpose {
            None => services.readiness.of_shards().await?,
            Some(Purpose::Carts) => services.readiness.for_carts().await?,
        }
        Ok(HttpReply::ok(&Health { ok: true }))
    })
}
