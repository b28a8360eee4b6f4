//! Backups out, and back in. Both go a chunk at a time, so memory stays flat at any size.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::future::try_join_all;
use futures_util::stream::BoxStream;
use kidoku_model::codec::Stored;
use kidoku_model::export::BackupWriter;
use kidoku_model::protocol::{self, Admin, Answer};
use kidoku_model::sites::RestoreStep;
use kidoku_model::{Change, Code, Damage, Kind, Records, Refusal, ShardId};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::cluster::{Cluster, unexpected_answer};

/// For one chunk, which may have to wait for an election or a busy disk.
const CHUNK_TIMEOUT: Duration = Duration::from_secs(60);

/// The bytes of a backup. A failure ends them with an error, so that they cannot pass for whole.
pub fn stream(cluster: Arc<Cluster>) -> BoxStream<'static, io::Result<Bytes>> {
    let (file, mut chunks) = mpsc::channel(2);
    tokio::spawn(async move {
        if let Err(refusal) = write_backup(&cluster, &file).await {
            tracing::warn!("a backup stopped: {refusal}");
            file.send(Err(io::Error::other(refusal))).await.ok();
        }
    });
    futures_util::stream::poll_fn(move |context| chunks.poll_recv(context)).boxed()
}

async fn write_backup(
    cluster: &Cluster,
    file: &mpsc::Sender<io::Result<Bytes>>,
) -> Result<(), Refusal> {
    let write = async |bytes: Vec<u8>| {
        file.send(Ok(bytes.into())).await.map_err(|_| Refusal::unavailable("its reader went away"))
    };
    let mut writer = BackupWriter::default();
    write(BackupWriter::header()).await?;
    let mut waiting = Vec::from_iter(cluster.ids().rev());
    while let Some(shard) = waiting.pop() {
        let mut session = None;
        loop {
            let call = protocol::Call::Admin(Admin::Export { session });
            let answer = cluster.call(shard, &call, false, Instant::now() + CHUNK_TIMEOUT).await;
            // What was written of it does no harm, since facts may be repeated.
            if answer.as_ref().is_err_and(|refusal| refusal.is_split) {
                waiting.extend(shard.halves().into_iter().rev());
                break;
            }
            match answer? {
                Answer::Export { facts: None, .. } => break,
                Answer::Export { session: next, facts } => {
                    write(writer.frame(facts.as_ref())).await?;
                    session = Some(next);
                }
                _ => return Err(unexpected_answer()),
            }
        }
    }
    write(writer.frame(None)).await
}

/// One restore, which any proxy can take further. `backup` is the last checksum of its file.
pub struct Restorer<'a> {
    pub cluster: &'a Cluster,
    pub backup: u64,
}

impl Restorer<'_> {
    /// Refuses a cluster that is neither empty nor part way through this backup.
    pub async fn begin(&self) -> Result<(), Refusal> {
        self.everywhere(RestoreStep::Check).await?;
        self.change_stage(RestoreStep::Begin).await
    }

    /// Restores one frame of the backup, by `step`.
    pub async fn import(
        &self,
        frame: &[u8],
        step: fn(Records) -> RestoreStep,
    ) -> Result<(), Refusal> {
        let shares = split_by_shard(self.cluster, frame)
            .map_err(|damage| Refusal::invalid(format!("not a frame of a backup: {damage}")))?;
        let steps = shares.into_iter().map(|(shard, facts)| (shard, step(facts)));
        // The last step may have been cut short, and have reached only these shards.
        if self.had_finished(steps.collect()).await? {
            self.everywhere(RestoreStep::Check).await?;
        }
        Ok(())
    }

    pub async fn finish(&self) -> Result<(), Refusal> {
        self.change_stage(RestoreStep::Finish).await
    }

    async fn change_stage(&self, step: RestoreStep) -> Result<(), Refusal> {
        self.everywhere(step).await?;
        self.cluster.invalidate_cache(Instant::now() + CHUNK_TIMEOUT).await;
        Ok(())
    }

    /// Refused once every shard has finished, since the cluster is then in use.
    async fn everywhere(&self, step: RestoreStep) -> Result<(), Refusal> {
        let steps = self.cluster.ids().map(|shard| (shard, step.clone()));
        if self.had_finished(steps.collect()).await? {
            let detail = "the cluster is not empty: the restore of this backup has finished";
            return Err(Refusal::new(Code::Conflict, detail));
        }
        Ok(())
    }

    /// Takes the steps, and returns whether all of those shards had already finished.
    async fn had_finished(&self, steps: Vec<(ShardId, RestoreStep)>) -> Result<bool, Refusal> {
        let (backup, deadline) = (self.backup, Instant::now() + CHUNK_TIMEOUT);
        let take = async |(shard, step)| {
            let call = protocol::Call::Admin(Admin::Restore { backup, step });
            self.cluster.call(shard, &call, true, deadline).await
        };
        let answers = try_join_all(steps.into_iter().map(take)).await?;
        Ok(answers.iter().all(|answer| matches!(answer, Answer::Restored { had_finished: true })))
    }
}

/// Sorts facts into this cluster's shards, which need not be as many as the backup's.
fn split_by_shard(cluster: &Cluster, frame: &[u8]) -> Result<BTreeMap<ShardId, Records>, Damage> {
    let mut shares = BTreeMap::<_, Records>::new();
    for record in Records::decode(frame)?.iter() {
        let record = record?;
        let change = record.fact()?.change;
        match change.slot() {
            Some(slot) => {
                shares.entry(cluster.shard_of(slot)).or_default().copy(Kind::Imported, record)
            }
            // Every shard's clock and epoch must pass those of the shards that its rows came from.
            None if matches!(change, Change::Nothing | Change::Home(_)) => {
                cluster
                    .ids()
                    .for_each(|id| shares.entry(id).or_default().copy(Kind::Imported, record));
            }
            // One shard's watermark or record of an erasure says nothing of another's rows.
            None => {}
        }
    }
    Ok(shares)
}
