//! Downloading a backup, and the steps of a restore.

use kidoku_model::Refusal;
use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};

use crate::admin;
use crate::api::action::Action;
use crate::api::input::{Call, Content, Describe};
use crate::http::{Body, HttpReply, Scope};

pub fn download(call: Call<'_>) -> Result<Action, Refusal> {
    let (cluster, deadline) = (call.services.cluster.clone(), call.options.deadline);
    Action::run(async move {
        cluster.check_ready(deadline).await?;
        Ok(HttpReply::new("application/octet-stream", Body::Stream(admin::backup::stream(cluster))))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreOptions {
    step: RestoreStep,
    /// What `begin` returned, for the other steps.
    ticket: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RestoreStep {
    /// Refuses a cluster that is not empty.
    Begin,
    /// Takes the content of one frame of a backup.
    Frame,
    Finish,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Restoring {
    /// Shows that the cluster was empty when this restore began.
    pub ticket: String,
}

pub struct Frame(Vec<u8>);

impl Content for Frame {
    fn parse(body: &[u8]) -> Result<Self, Refusal> {
        Ok(Self(body.to_vec()))
    }

    fn describe() -> Option<(&'static str, Describe)> {
        Some((
            "application/octet-stream",
            |_| json_schema!({ "type": "string", "format": "binary" }),
        ))
    }
}

pub fn restore(call: Call<'_, RestoreOptions, Frame>) -> Result<Action, Refusal> {
    let (seal, scope) = (&call.services.seal, Scope("restore", ""));
    let has_begun =
        seal.read_cursor::<()>(scope, "ticket", call.query.ticket.as_deref())?.is_some();
    if !has_begun && !matches!(call.query.step, RestoreStep::Begin) {
        return Err(Refusal::invalid("this step needs the `ticket` that `begin` returns"));
    }
    let ticket = seal.cursor(scope, &());
    let (services, step, frame) = (call.services.clone(), call.query.step, call.body.0);
    Action::run(async move {
        let cluster = &services.cluster;
        match step {
            RestoreStep::Begin => admin::backup::check_empty(cluster).await?,
            RestoreStep::Frame => admin::backup::import(cluster, &frame).await?,
            RestoreStep::Finish => admin::backup::finish_restore(cluster).await?,
        }
        Ok(HttpReply::ok(&Restoring { ticket }))
    })
}
