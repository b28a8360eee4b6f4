//! `/healthz` and `/readyz`, for load balancers. They need no key.

use kidoku_model::Refusal;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use crate::admin::PROBE_TIMEOUT;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::http::HttpReply;

#[derive(Serialize, JsonSchema)]
pub struct Health {
    ok: bool,
}

pub fn alive(_: Call<'_>) -> Result<Action, Refusal> {
    Action::run(async { Ok(HttpReply::ok(&Health { ok: true })) })
}

pub fn ready(call: Call<'_>) -> Result<Action, Refusal> {
    let (cluster, deadline) =
        (call.services.cluster.clone(), call.options.deadline.min(Instant::now() + PROBE_TIMEOUT));
    Action::run(async move {
        cluster.check_ready(deadline).await.map(|()| HttpReply::ok(&Health { ok: true }))
    })
}
