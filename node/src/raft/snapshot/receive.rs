//! The follower's end of a snapshot. The task that got a transfer's first stream sees it through,
//! and is handed the later ones.

use std::sync::Arc;

use kidoku_model::codec::FromBytes;
use kidoku_net::Stream;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use super::rows::{Rows, stage};
use super::wire::{Chunk, Failed, Header, RESUME_WITHIN, Welcome};
use crate::halt::Halt;
use crate::raft::wire::encode;
use crate::store::ShardFolder;

/// Tells the sender not to try this transfer again.
pub async fn refuse(mut stream: Stream) {
    stream.sender.send(encode(&Welcome::Refused)).await.ok();
}

/// A replica's latest transfer, and the way to its task. Replacing that ends the task.
#[derive(Default)]
pub struct Receiving(Mutex<Option<(u64, mpsc::Sender<Stream>)>>);

impl Receiving {
    /// Takes a stream whose header says that it resumes `transfer`.
    pub async fn resume(&self, transfer: u64, stream: Stream) {
        let latest = self.0.lock().clone().filter(|(latest, _)| *latest == transfer);
        let Some((_, task)) = latest else { return refuse(stream).await };
        if let Err(mpsc::error::SendError(stream)) = task.send(stream).await {
            refuse(stream).await;
        }
    }

    /// Receives a new transfer, calling `on_chunk` as it goes. Also returns the stream to answer on.
    pub async fn receive(
        &self,
        header: &Header,
        stream: Stream,
        folder: Arc<ShardFolder>,
        halt: &Halt,
        on_chunk: impl Fn(),
    ) -> Result<(Rows, Stream), Failed> {
        let (task, later) = mpsc::channel(1);
        *self.0.lock() = Some((header.transfer, task));
        let mut source = Source { shard: header.shard, stream, later, last_key: Vec::new() };
        source.welcome().await;

        let (arrived, mut chunks) = mpsc::channel::<Chunk>(2);
        let writer = spawn_blocking(move || {
            let rows = std::iter::from_fn(|| chunks.blocking_recv()).flatten();
            stage(&folder, rows.map(|(key, value)| Ok((key.into(), value.into()))))
        });
        loop {
            let chunk = source.next().await?;
            on_chunk();
            if chunk.is_empty() || arrived.send(chunk).await.is_err() {
                break;
            }
        }
        drop(arrived);
        let staged = writer.await?.inspect_err(|damage| drop(halt.because(damage)))?;
        Ok((Rows::Staged(staged), source.stream))
    }
}

/// The chunks of one transfer, over however many streams.
struct Source {
    shard: u16,
    stream: Stream,
    later: mpsc::Receiver<Stream>,
    last_key: Vec<u8>,
}

impl Source {
    /// If the stream has already broken, the sender opens another.
    async fn welcome(&mut self) {
        self.stream.sender.send(encode(&Welcome::SendAfter(self.last_key.clone()))).await.ok();
    }

    async fn next(&mut self) -> Result<Chunk, Failed> {
        let deadline = Instant::now() + RESUME_WITHIN;
        loop {
            // The sender may be the first to notice a break, so both are awaited at once.
            tokio::select! {
                Ok(frame) = self.stream.receiver.receive() => {
                    let chunk = Chunk::from_bytes(&frame)?;
                    if let Some((key, _)) = chunk.last() {
                        self.last_key.clone_from(key);
                    }
                    return Ok(chunk);
                }
                later = self.later.recv() => {
                    self.stream = later.ok_or("another has taken its place")?;
                    tracing::info!(shard = %self.shard, "resuming a snapshot");
                    self.welcome().await;
                }
                () = sleep_until(deadline) => return Err("its sender has gone quiet".into()),
            }
        }
    }
}
