//! Cutting the link, moving the cart home, and rehearsing both.

use kidoku_model::protocol::Admin;
use kidoku_model::{Origin, Refusal, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use super::status::local_status;
use crate::api::action::Action;
use crate::api::input::{Call, Nothing};
use crate::http::HttpReply;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutLink {
    /// `cut` to stop the link between the datacenters, or `up` to heal a cut made here.
    state: WantedLink,
    /// A cut heals by itself after this long. By default it lasts, also through restarts.
    for_seconds: Option<Span>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WantedLink {
    Cut,
    Up,
}

pub fn link(call: Call<'_, Nothing, PutLink>) -> Result<Action, Refusal> {
    call.services.cluster.datacenters.peer()?;
    let lasts = match call.body {
        PutLink { state: WantedLink::Cut, for_seconds } => for_seconds,
        PutLink { for_seconds: None, .. } => Some(Span::ZERO),
        PutLink { .. } => return Err(Refusal::invalid("`for_seconds` goes only with `cut`")),
    };
    let (services, options) = call.owned();
    Action::run(async move {
        services.cluster.admin_all(Admin::Cut(lasts), options.deadline).await?;
        local_status(&services.cluster).await
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Failover {
    /// The datacenter that is to be the cart home.
    to: String,
    /// Take over without the other datacenter. It has to be sent to the one that takes over.
    force: Option<bool>,
}

pub fn failover(call: Call<'_, Nothing, Failover>) -> Result<Action, Refusal> {
    let ((services, options), force) = (call.owned(), call.body.force.unwrap_or(false));
    let names = &services.cluster.datacenters.names;
    let to = names.iter().position(|name| *name == call.body.to).map(|index| Origin::BOTH[index]);
    let to =
        to.ok_or_else(|| Refusal::invalid(format!("`to` must be one of {}", names.join(", "))))?;
    if force && to != services.cluster.datacenters.local {
        return Err(Refusal::invalid(format!(
            "with `force`, send this to a proxy in {}",
            call.body.to
        )));
    }
    Action::run(async move {
        services.cluster.admin_all(Admin::Failover { to, force }, options.deadline).await?;
        services.cluster.invalidate_cache(options.deadline).await;
        local_status(&services.cluster).await
    })
}

pub fn drill(call: Call<'_>) -> Result<Action, Refusal> {
    let (services, deadline) = (call.services.clone(), call.options.deadline);
    Action::run(async move { Ok(HttpReply::ok(&services.drills.run(deadline).await?)) })
}
