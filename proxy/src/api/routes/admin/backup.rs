//! Backups out, and back in. Both go a chunk at a time, so memory stays flat at any size.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::try_join_all;
use kidoku_model::backup::BackupWriter;
use kidoku_model::codec::Codec;
use kidoku_model::entry::{Kind, Records};
use kidoku_model::protocol::{self, Admin, Answer};
use kidoku_model::{Change, Code, Damage, Refusal};
use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::Proxy;
use crate::api::input::{Call, Content};
use crate::api::route::Describe;
use crate::cluster::unexpected;
use crate::http::seal::Scope;
use crate::http::{Body, Served};
use crate::write::Action;

/// For one chunk, which may have to wait for an election or a busy disk.
const CHUNK_PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

pub fn download(call: Call<'_>) -> Result<Action, Refusal> {
    let (proxy, terms) = call.owned();
    Action::run(async move {
        proxy.check_ready(terms.deadline).await?;
        let (file, mut chunks) = mpsc::channel(2);
        tokio::spawn(async move {
            if let Err(refusal) = write_backup(&proxy, &file).await {
                tracing::warn!("a backup stopped: {refusal}");
                file.send(Err(io::Error::other(refusal))).await.ok();
            }
        });
        let chunks = futures_util::stream::poll_fn(move |context| chunks.poll_recv(context));
        Ok(Served::new("application/octet-stream", Body::Stream(chunks.boxed())))
    })
}

async fn write_backup(
    proxy: &Proxy,
    file: &mpsc::Sender<io::Result<Bytes>>,
) -> Result<(), Refusal> {
    let write = async |bytes: Vec<u8>| {
        file.send(Ok(bytes.into())).await.map_err(|_| Refusal::unavailable("its reader went away"))
    };
    let mut writer = BackupWriter::default();
    write(BackupWriter::header()).await?;
    for shard in proxy.cluster.ids() {
        let mut session = None;
        loop {
            let call = protocol::Call::Admin(Admin::Export { session });
            match proxy.cluster.call(shard, &call, false, Instant::now() + CHUNK_PATIENCE).await? {
                Answer::Export { facts: None, .. } => break,
                Answer::Export { session: next, facts } => {
                    write(writer.frame(facts.as_ref())).await?;
                    session = Some(next);
                }
                _ => return Err(unexpected()),
            }
        }
    }
    write(writer.frame(None)).await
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
    let (seal, scope) = (&call.proxy.seal, Scope("restore", ""));
    let has_begun =
        seal.read_cursor::<()>(scope, "ticket", call.query.ticket.as_deref())?.is_some();
    if !has_begun && !matches!(call.query.step, RestoreStep::Begin) {
        return Err(Refusal::invalid("this step needs the `ticket` that `begin` returns"));
    }
    let ticket = seal.cursor(scope, &());
    let (proxy, step, frame) = (call.proxy.clone(), call.query.step, call.body.0);
    Action::run(async move {
        let deadline = Instant::now() + CHUNK_PATIENCE;
        match step {
            RestoreStep::Begin => {
                let answers = proxy.cluster.administer(Admin::IsEmpty, deadline).await?;
                if !answers.iter().all(|answer| matches!(answer, Answer::IsEmpty(true))) {
                    return Err(Refusal::new(
                        Code::Conflict,
                        "the cluster is not empty; restore into a new one",
                    ));
                }
            }
            RestoreStep::Frame => import(&proxy, &frame, deadline).await?,
            RestoreStep::Finish => {
                proxy.cluster.administer(Admin::FinishRestore, deadline).await?;
                proxy.cluster.distrust_cache(deadline).await;
            }
        }
        Ok(Served::ok(&Restoring { ticket }))
    })
}

async fn import(proxy: &Arc<Proxy>, frame: &[u8], deadline: Instant) -> Result<(), Refusal> {
    let shares = share_out(proxy, frame)
        .map_err(|damage| Refusal::invalid(format!("not a frame of a backup: {damage}")))?;
    let shares = proxy.cluster.ids().zip(shares).filter(|(_, facts)| !facts.is_empty());
    let import = async |(shard, facts)| {
        proxy
            .cluster
            .call(shard, &protocol::Call::Admin(Admin::Import(facts)), true, deadline)
            .await
    };
    try_join_all(shares.map(import)).await.map(drop)
}

/// Sorts facts into this cluster's shards, which need not be as many as the backup's.
fn share_out(proxy: &Proxy, frame: &[u8]) -> Result<Vec<Records>, Damage> {
    let mut shares = vec![Records::default(); proxy.settings.shards.into()];
    for record in Records::decode(frame)?.iter() {
        let record = record?;
        let change = record.fact()?.change;
        match change.slot() {
            Some(slot) => shares[proxy.cluster.shard_of(slot).index()].copy(Kind::Imported, record),
            // Every shard's clock and epoch must pass those of the shards that its rows came from.
            None if matches!(change, Change::Nothing | Change::Home(_)) => {
                shares.iter_mut().for_each(|share| share.copy(Kind::Imported, record));
            }
            // One shard's watermark says nothing of another's requests, and has done its work.
            None => {}
        }
    }
    Ok(shares)
}
