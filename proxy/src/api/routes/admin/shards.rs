//! Asking for more shards.

use kidoku_model::Refusal;
use schemars::JsonSchema;
use serde::Deserialize;

use super::status::local_status;
use crate::admin::growth::want_shards;
use crate::api::action::Action;
use crate::api::input::{Call, Nothing};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutShards {
    /// At least as many as there are, and at most 256.
    count: u64,
}

/// The splits follow by themselves.
pub fn set_count(call: Call<'_, Nothing, PutShards>) -> Result<Action, Refusal> {
    let ((services, options), count) = (call.owned(), call.body.count);
    Action::run(async move {
        want_shards(&services.cluster, count, options.deadline).await?;
        local_status(&services.cluster).await
    })
}
