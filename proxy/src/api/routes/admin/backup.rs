//! Downloading a backup, and the steps of a restore.

use kidoku_model::{Refusal, sites};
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
    /// Which part of the restore this call is.
    step: RestoreStep,
    /// For `begin`: the last checksum of the file, by which an interrupted restore is known again.
    backup: Option<u64>,
    /// What `begin` returned, for the other steps.
    ticket: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RestoreStep {
    /// Refuses a cluster that is not empty. From here to `finish`, the cluster serves nothing.
    Begin,
    /// Takes the content of one frame of a backup.
    Frame,
    /// The same for a backup that followed the log, which also holds all that its facts set off.
    Replay,
    Finish,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Restoring {
    /// Names this restore, and is refused once it has finished.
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
    let ticketed = seal.read_cursor::<u64>(scope, "ticket", call.query.ticket.as_deref())?;
    let backup = match call.query.step {
        RestoreStep::Begin => call.query.backup.unwrap_or_default(),
        _ => ticketed
            .ok_or_else(|| Refusal::invalid("this step needs the `ticket` that `begin` returns"))?,
    };
    let ticket = seal.cursor(scope, &backup);
    let (services, step, frame) = (call.services.clone(), call.query.step, call.body.0);
    Action::run(async move {
        let restorer = admin::backup::Restorer { cluster: &services.cluster, backup };
        match step {
            RestoreStep::Begin => restorer.begin().await?,
            RestoreStep::Frame => restorer.import(&frame, sites::RestoreStep::Import).await?,
            RestoreStep::Replay => restorer.import(&frame, sites::RestoreStep::Replay).await?,
            RestoreStep::Finish => restorer.finish().await?,
        }
        Ok(HttpReply::ok(&Restoring { ticket }))
    })
}
