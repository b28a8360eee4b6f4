//! Backups out, and back in. Both go a chunk at a time, so memory stays flat at any size.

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
use kidoku_model::{Change, Code, Damage, Kind, Records, Refusal};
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
    for shard in cluster.ids() {
        let mut session = None;
        loop {
            let call = protocol::Call::Admin(Admin::Export { session });
            match cluster.call(shard, &call, false, Instant::now() + CHUNK_TIMEOUT).await? {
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

/// The first step of a restore.
pub async fn check_empty(cluster: &Cluster) -> Result<(), Refusal> {
    let answers = cluster.admin_all(Admin::IsEmpty, Instant::now() + CHUNK_TIMEOUT).await?;
    if !answers.iter().all(|answer| matches!(answer, Answer::IsEmpty(true))) {
        return Err(Refusal::new(
            Code::Conflict,
            "the cluster is not empty; restore into a new one",
        ));
    }
    Ok(())
}

pub async fn finish_restore(cluster: &Cluster) -> Result<(), Refusal> {
    let deadline = Instant::now() + CHUNK_TIMEOUT;
    cluster.admin_all(Admin::FinishRestore, deadline).await?;
    cluster.invalidate_cache(deadline).await;
    Ok(())
}

/// Restores one frame of a backup.
pub async fn import(cluster: &Cluster, frame: &[u8]) -> Result<(), Refusal> {
    let deadline = Instant::now() + CHUNK_TIMEOUT;
    let shares = split_by_shard(cluster, frame)
        .map_err(|damage| Refusal::invalid(format!("not a frame of a backup: {damage}")))?;
    let shares = cluster.ids().zip(shares).filter(|(_, facts)| !facts.is_empty());
    let import = async |(shard, facts)| {
        cluster.call(shard, &protocol::Call::Admin(Admin::Import(facts)), true, deadline).await
    };
    try_join_all(shares.map(import)).await.map(drop)
}

/// Sorts facts into this cluster's shards, which need not be as many as the backup's.
fn split_by_shard(cluster: &Cluster, frame: &[u8]) -> Result<Vec<Records>, Damage> {
    let mut shares = vec![Records::default(); cluster.shard_count()];
    for record in Records::decode(frame)?.iter() {
        let record = record?;
        let change = record.fact()?.change;
        match change.slot() {
            Some(slot) => shares[cluster.shard_of(slot).index()].copy(Kind::Imported, record),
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
