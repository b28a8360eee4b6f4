//! The leader's end of a snapshot.

use std::time::{Duration, Instant};

use kidoku_model::codec::ToBytes;
use kidoku_model::{Damage, Origin};
use kidoku_net::{Endpoint, Purpose, Stream};
use openraft::raft::SnapshotResponse;
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::{sleep, timeout};

use super::rows::{rows_after, unshipped};
use super::wire::{Chunk, Failed, Header, RESUME_WITHIN, Welcome};
use crate::halt::Halt;
use crate::raft::applied_log::AppliedLog;
use crate::raft::history::History;
use crate::raft::log::Log;
use crate::raft::wire::{decode, encode};
use crate::raft_types::Types;
use crate::store::View;

const CHUNK_BYTES: usize = 256 << 10;
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const REDIAL_AFTER: Duration = Duration::from_millis(100);

pub struct Outgoing<'a> {
    pub endpoint: &'a Endpoint,
    pub node: &'a str,
    pub header: Header,
    pub view: View,
    pub log: &'a Log,
    pub history: &'a History,
    /// This datacenter's origin, if there is another one.
    pub ships: Option<Origin>,
    pub halt: &'a Halt,
}

impl Outgoing<'_> {
    /// After a failure Raft starts over, with a newer view.
    pub async fn send(mut self) -> Result<SnapshotResponse<Types>, Failed> {
        let (shard, node) = (self.header.shard, self.node);
        let mut opened = self.open().await?;
        self.header.is_resumed = true;
        let began = Instant::now();
        while let (stream, Welcome::SendAfter(key)) = opened {
            match self.send_after(stream, key, began).await {
                Ok(response) => return Ok(response),
                Err(cause) => tracing::info!(shard, "the snapshot for {node} broke off: {cause}"),
            }
            opened = timeout(RESUME_WITHIN, self.reopen()).await?;
        }
        Err("the replica refused the snapshot".into())
    }

    async fn open(&self) -> Result<(Stream, Welcome), Failed> {
        let mut stream = self.endpoint.open(self.node, Purpose::Snapshot).await?;
        stream.sender.send(encode(&self.header)).await?;
        let welcome = decode(&timeout(STALL_TIMEOUT, stream.receiver.receive()).await??)?;
        Ok((stream, welcome))
    }

    async fn reopen(&self) -> (Stream, Welcome) {
        loop {
            sleep(REDIAL_AFTER).await;
            if let Ok(opened) = self.open().await {
                return opened;
            }
        }
    }

    async fn send_after(
        &self,
        mut stream: Stream,
        key: Vec<u8>,
        began: Instant,
    ) -> Result<SnapshotResponse<Types>, Failed> {
        let (ready, mut chunks) = mpsc::channel(2);
        let reader = self.read_after(key, ready);
        while let Some(chunk) = chunks.recv().await {
            self.log.pin_for_snapshot(began);
            timeout(STALL_TIMEOUT, stream.sender.send(chunk)).await??;
        }
        // No other read may ever come to the bad block, and every snapshot would stop at it.
        reader.await?.inspect_err(|damage| drop(self.halt.because(damage)))?;
        timeout(STALL_TIMEOUT, stream.sender.send(Chunk::new().to_bytes())).await??;
        let response = decode(&stream.receiver.receive().await?)?;
        self.log.pin_for_snapshot(began);
        Ok(response)
    }

    /// Reads chunks on another thread, for as long as they are taken.
    fn read_after(
        &self,
        key: Vec<u8>,
        ready: mpsc::Sender<Vec<u8>>,
    ) -> JoinHandle<Result<(), Damage>> {
        let (view, log, ships) = (self.view.clone(), self.history.clone(), self.ships);
        spawn_blocking(move || {
            let applied = AppliedLog { view: &view, log: &log };
            let tail = ships.into_iter().flat_map(|origin| unshipped(applied, origin));
            let mut rows = rows_after(&view, tail, &key);
            loop {
                let (mut chunk, mut bytes) = (Chunk::new(), 0);
                while bytes < CHUNK_BYTES
                    && let Some((key, value)) = rows.next().transpose()?
                {
                    bytes += key.len() + value.len();
                    chunk.push((key.to_vec(), value.to_vec()));
                }
                if chunk.is_empty() || ready.blocking_send(chunk.to_bytes()).is_err() {
                    return Ok(());
                }
            }
        })
    }
}
