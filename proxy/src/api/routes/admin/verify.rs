//! Digests and verification.

use kidoku_model::Refusal;

use crate::admin;
use crate::api::action::Action;
use crate::api::input::Call;
use crate::http::HttpReply;

pub fn digest(call: Call<'_>) -> Result<Action, Refusal> {
    let (cluster, ready_by) = (call.services.cluster.clone(), call.options.deadline);
    Action::run(async move {
        let deadline = cluster.job_deadline(ready_by).await?;
        Ok(HttpReply::ok(&admin::verify::digest(&cluster, deadline).await?))
    })
}

pub fn verify(call: Call<'_>) -> Result<Action, Refusal> {
    let (cluster, ready_by) = (call.services.cluster.clone(), call.options.deadline);
    Action::run(async move {
        let deadline = cluster.job_deadline(ready_by).await?;
        Ok(HttpReply::ok(&admin::verify::verify(&cluster, deadline).await?))
    })
}
