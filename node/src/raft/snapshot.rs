//! Rebuilding a replica: the leader streams raw rows, which become a new tree as they arrive.
//!
//! The facts that the other datacenter has not confirmed go along, as rows of their own. The new
//! replica has no log to ship them from, and its election should not cost a reseed.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::tables::{self, Class, Order, Row, Table};
use kidoku_model::{Damage, Origin, Tables};
use kidoku_net::{Receiver, Stream};
use openraft::raft::SnapshotResponse;
use openraft::type_config::alias::SnapshotMetaOf;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::applied_log::AppliedLog;
use super::log::Log;
use super::wire::{decode, encode};
use crate::halt::Halt;
use crate::raft_types::{ReplicaId, Types, Vote};
use crate::store::{ShardFolder, Tree, View};

const CHUNK_BYTES: usize = 256 << 10;
const STALL_TIMEOUT: Duration = Duration::from_secs(30);

pub type Failed = Box<dyn Error + Send + Sync>;
/// Keys and values. An empty chunk ends the stream.
type Chunk = Vec<(Vec<u8>, Vec<u8>)>;

pub enum Rows {
    Local(View),
    /// Received, and on disk beside the tree that they will replace.
    Staged(Tree),
}

impl Rows {
    pub fn into_tree(self, folder: &ShardFolder) -> Result<Tree, Damage> {
        match self {
            Self::Staged(tree) => Ok(tree),
            Self::Local(view) => stage(folder, all_rows(&view, std::iter::empty())),
        }
    }
}

/// Writes rows, which come in key order, to a new tree.
fn stage(
    folder: &ShardFolder,
    rows: impl Iterator<Item = Result<Row, Damage>>,
) -> Result<Tree, Damage> {
    let tree = folder.new_tree()?;
    let mut ingestion = tree.ingestion()?;
    for row in rows {
        let (key, value) = row?;
        ingestion.write(&key, Some(&value))?;
    }
    ingestion.finish()?;
    Ok(tree)
}

/// Every row in key order, but with `tail` in place of the view's own [`Table::Tail`].
fn all_rows<'a>(
    view: &'a View,
    tail: impl Iterator<Item = Result<Row, Damage>> + 'a,
) -> impl Iterator<Item = Result<Row, Damage>> {
    let mut tail = Some(tail);
    Table::ALL.iter().flat_map(move |&table| -> tables::Rows<'a> {
        match (table, table.class()) {
            (Table::Tail, _) => Box::new(tail.take().into_iter().flatten()),
            (Table::Applied, _) => Box::new(std::iter::once(Ok(view.applied().row()))),
            (_, Class::Private) => Box::new(std::iter::empty()),
            (_, Class::Replicated(_) | Class::Derived | Class::Local) => {
                view.scan(table.key().all(), Order::Ascending)
            }
        }
    })
}

fn unshipped<'a>(
    applied: AppliedLog<'a>,
    origin: Origin,
) -> impl Iterator<Item = Result<Row, Damage>> {
    let (mut sent, own) = (applied.view.state().link.confirmed, applied.view.state().held[origin]);
    std::iter::from_fn(move || {
        let frame = (sent < own).then(|| applied.frame_after(origin, sent))?.transpose()?;
        sent = frame.as_ref().map_or(own, |frame| frame.through);
        Some(frame.map(|frame| frame.into_tail_row()))
    })
}

/// The first frame of a snapshot's stream.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub shard: u16,
    pub to: ReplicaId,
    pub vote: Vote,
    pub meta: SnapshotMetaOf<Types>,
}

/// `ships` is this datacenter's origin, if there is another one.
pub async fn send(
    mut stream: Stream,
    header: Header,
    rows: Rows,
    log: Log,
    ships: Option<Origin>,
) -> Result<SnapshotResponse<Types>, Failed> {
    let Rows::Local(view) = rows else { return Err("only a live replica is a source".into()) };
    stream.sender.send(encode(&header)).await?;
    let (ready, mut chunks) = mpsc::channel(2);
    let reader = spawn_blocking(move || -> Result<(), Failed> {
        let tail = ships
            .into_iter()
            .flat_map(|origin| unshipped(AppliedLog { view: &view, log: &log }, origin));
        let (mut chunk, mut bytes) = (Chunk::new(), 0);
        for row in all_rows(&view, tail) {
            let (key, value) = row?;
            if bytes > CHUNK_BYTES {
                ready.blocking_send(std::mem::take(&mut chunk).to_bytes())?;
                bytes = 0;
            }
            bytes += key.len() + value.len();
            chunk.push((key.to_vec(), value.to_vec()));
        }
        ready.blocking_send(chunk.to_bytes())?;
        Ok(ready.blocking_send(Chunk::new().to_bytes())?)
    });
    while let Some(chunk) = chunks.recv().await {
        timeout(STALL_TIMEOUT, stream.sender.send(chunk)).await??;
    }
    reader.await??;
    Ok(decode(&stream.receiver.receive().await?)?)
}

/// Receives the rows that follow a [`Header`], calling `on_chunk` as they arrive.
pub async fn receive(
    receiver: &mut Receiver,
    folder: Arc<ShardFolder>,
    halt: &Halt,
    on_chunk: impl Fn(),
) -> Result<Rows, Failed> {
    let (arrived, mut chunks) = mpsc::channel::<Chunk>(2);
    let writer = spawn_blocking(move || {
        let rows = std::iter::from_fn(|| chunks.blocking_recv()).flatten();
        stage(&folder, rows.map(|(key, value)| Ok((key.into(), value.into()))))
    });
    loop {
        let chunk = Chunk::from_bytes(&timeout(STALL_TIMEOUT, receiver.receive()).await??)?;
        on_chunk();
        if chunk.is_empty() || arrived.send(chunk).await.is_err() {
            break;
        }
    }
    drop(arrived);
    let staged = writer.await?.inspect_err(|damage| drop(halt.because(damage)))?;
    Ok(Rows::Staged(staged))
}

#[cfg(test)]
mod tests {
    use kidoku_model::tables::Blob;

    use super::*;
    use crate::store::Store;

    #[test]
    fn a_snapshot_holds_every_table_in_key_order_with_a_tail_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Arc::new(lsm_tree::Cache::with_capacity_bytes(1 << 16));
        let store = Store::open(Tree::open(folder.path().to_owned(), cache).unwrap()).unwrap();
        let (tail, applied) = (Table::Tail as u8, Table::Applied as u8);
        let row = |table, number| (Blob::from([table, number]), Blob::from([0]));
        let tables = Table::ALL.iter().map(|table| *table as u8);
        let rows = tables.clone().filter(|table| *table != applied).map(|table| row(table, 0));
        let writes = rows.map(|(key, value)| (key, Some(value))).collect();
        store.commit(Default::default(), Some((writes, Default::default())));
        let view = store.view();
        let rows = all_rows(&view, [Ok(row(tail, 9))].into_iter());
        let keys: Vec<_> = rows.map(|row| row.unwrap().0.to_vec()).collect();
        let expected = tables.map(|table| match table {
            _ if table == tail => vec![tail, 9],
            _ if table == applied => vec![applied],
            _ => vec![table, 0],
        });
        assert_eq!(keys, expected.collect::<Vec<_>>());
    }
}
